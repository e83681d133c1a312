"""`weka-ppdm plan`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.support import files
from weka_ppdm.support.errors import UsageError
from weka_ppdm.workflows.reading import Reading


@flags.with_reading
def plan(
    sources: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="The raw export, in one or more tables.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PLAN", help="The TOML file to write.")
    ] = Path("plan.toml"),
    hierarchies: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write the hierarchies there, for you to edit."),
    ] = None,
    class_attribute: flags.Class = None,
    force: flags.Force = False,
    *,
    reading: Reading,
) -> None:
    """Propose what to drop and what to protect, as a plan that you can edit and release."""
    from weka_ppdm.workflows.plans.proposal import draft, write_draft

    if reading.other_files:
        raise UsageError("A plan keeps its own types, so give --types in place of --header-from.")
    files.check_writable(output, force=force, inputs=sources)
    made = draft(sources, reading.with_class(class_attribute), output, hierarchies)
    write_draft(made, output, hierarchies, force=force)
    rows = [
        (f"{export.name}.{name}" if len(sources) > 1 else name, one.role, one.reason)
        for export in made.exports
        for name, one in export.proposals.items()
    ]
    console.print_table([("attribute", "role", "why"), *rows])
    console.say(
        f"Wrote {output}. Check its roles, then run: weka-ppdm release {shlex.quote(str(output))}"
    )
