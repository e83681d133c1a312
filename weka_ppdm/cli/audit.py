"""`weka-ppdm audit`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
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
    if spark is None:
        result = audit_file(Path(file), reading, quasi, sensitive)
    else:
        result = spark.audit(file, reading, quasi, sensitive)
    console.print_result(result, as_json)
    if unmet := result.unmet(require_k, require_l, require_t):
        console.error(f"{file} does not meet what was required. {' '.join(unmet)}")
    return 1 if unmet else 0
