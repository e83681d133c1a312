"""`weka-ppdm audit`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.evaluation.risk.audit import Design
from weka_ppdm.formats.io import check_output, write
from weka_ppdm.support.errors import UsageError
from weka_ppdm.workflows.audit import audit_file
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.spark import Spark


@flags.with_spark
@flags.with_reading
def audit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A release, or a raw file.")],
    quasi: Annotated[
        str, typer.Option(metavar="ATTRIBUTES", help="What an outsider could know of a person.")
    ],
    sensitive: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTES", help="What l and t are measured on.")
    ] = None,
    require_k: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Exit with 1 if k is less.")
    ] = None,
    require_l: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Exit with 1 if l is less.")
    ] = None,
    require_t: Annotated[
        float | None, typer.Option(metavar="X", help="Exit with 1 if t is more.")
    ] = None,
    person: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTE", help="Whose row it is, to count people and not rows."),
    ] = None,
    weight: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="How many people each row stands for.")
    ] = None,
    household: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="What the rows of a household share.")
    ] = None,
    sampling_fraction: Annotated[
        float | None,
        typer.Option(metavar="X", help="The share of people sampled, to estimate unique ones."),
    ] = None,
    blanks: Annotated[
        str,
        typer.Option(
            metavar="any|own", help="A blank is its own value, or more weakly, any value."
        ),
    ] = "own",
    risks: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write each row's risk, for the data's owner alone."),
    ] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
    *,
    reading: Reading,
    spark: Spark | None,
) -> int:
    """Count k, l, t and the risk of re-identification, in a file from any tool."""
    if require_t is not None and not 0 <= require_t <= 1:
        raise UsageError(f"--require-t must be from 0 to 1, not {require_t:g}.")
    if sensitive is None and (require_l is not None or require_t is not None):
        raise UsageError("--require-l and --require-t need --sensitive.")
    design = Design(
        person=None if person == "none" else person,
        weight=weight,
        household=household,
        blanks=blanks,
        sampling_fraction=sampling_fraction,
    )
    if risks is not None:
        if not design.is_survey:
            raise UsageError("--risks needs --weight or --household.")
        check_output(risks, force=force, inputs=[file, *reading.other_files])
    if spark is None:
        result = audit_file(Path(file), reading, quasi, sensitive, design=design)
    else:
        result = spark.audit(file, reading, quasi, sensitive, design)
    if risks is not None and result.row_risks is not None:
        write(result.row_risks, risks, force=force)
        console.say(f"Wrote each row's risk to {risks}. It is for the owner: do not publish it.")
    console.print_result(result, as_json)
    if unmet := result.unmet(require_k, require_l, require_t):
        console.error(f"{file} does not meet what was required. {' '.join(unmet)}")
    return 1 if unmet else 0
