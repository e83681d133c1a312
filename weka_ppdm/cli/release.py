"""`weka-ppdm release`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags


def release(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, from weka-ppdm plan.")],
    source: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help="An export to use in place of the plan's."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="Write here, with the report beside it."
        ),
    ] = None,
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
) -> None:
    """Run a plan, audit the result, and write the release and its report, or nothing."""
    from weka_ppdm.workflows.plans import parsing, release
    from weka_ppdm.workflows.plans.plan import report_beside

    settings = parsing.read_plan(plan)
    if source is not None:
        settings = replace(settings, input=source)
    if output is not None:
        settings = replace(settings, output=output, report=report_beside(output))
    made = release.release(settings, force=force, formula_guard=not no_formula_guard)
    print(*filter(None, [*made.guarantees, made.audit]), sep="\n\n")
    console.say(f"Wrote {settings.output}, and {settings.report}, which is for you alone.")
