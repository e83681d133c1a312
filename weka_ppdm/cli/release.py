"""`weka-ppdm release`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.support.errors import printable


def release(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, from weka-ppdm plan.")],
    source: Annotated[
        Path | None,
        typer.Option(
            "--input",
            metavar="FILE",
            help="An export to use in place of the plan's. For several tables, a folder.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write here, with the report beside it. For several tables, a folder.",
        ),
    ] = None,
    previous: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="OLD_RELEASE",
            help="A file or folder that was handed over. k must hold on both releases together.",
        ),
    ] = None,
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
) -> None:
    """Run a plan, audit the result, and write the release and its report, or nothing."""
    from weka_ppdm.workflows.plans import parsing, release

    settings = parsing.read_plan(plan)
    settings = settings.reading_from(source) if source else settings
    settings = settings.writing_to(output) if output else settings
    is_first = not (settings.state and settings.state.exists())
    made = release.release(
        settings, force=force, formula_guard=not no_formula_guard, earlier=previous or ()
    )
    for path, guarantees in made.promises.items():
        print(*[printable(f"{path}:")] * bool(settings.linked), *guarantees, sep="\n\n", end="\n\n")
    print(made.audit or "", end="\n" * bool(made.audit))
    handed = ", ".join(map(str, filter(None, [*made.promises, settings.copy])))
    console.say(f"Wrote {handed}, and {settings.report}, which is for you alone.")
    if is_first and settings.places_people and settings.state:
        secrets = " and ".join(map(str, filter(None, [settings.key, settings.state])))
        console.say(f"The next release needs {secrets}. Back up, and keep secret.")
