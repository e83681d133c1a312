"""`weka-ppdm evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm import evaluation
from weka_ppdm.cli import flags
from weka_ppdm.workflows.reading import Reading


@flags.with_reading
def evaluate(
    original: Annotated[Path, typer.Argument(metavar="ORIGINAL", help="The raw file.")],
    release: Annotated[Path, typer.Argument(metavar="RELEASE", help="Its protected form.")],
    clusters: Annotated[int, typer.Option(min=1, metavar="K", help="SimpleKMeans's k.")],
    aligned: Annotated[
        bool,
        typer.Option(
            "--aligned", help="Row i of RELEASE is row i of ORIGINAL, though no Guarantee says so."
        ),
    ] = False,
    attributes: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTES", help="Judge these. By default, the protected ones."),
    ] = None,
    class_attribute: flags.Class = None,
    restarts: flags.Restarts = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print the measures as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Show what a protection cost, and what it still gives away."""
    table = reading.with_class(class_attribute).read(original)
    result = evaluation.evaluate(
        table,
        reading.read_release(release, table.header),
        clusters,
        aligned=aligned,
        attributes=attributes,
        restarts=restarts,
    )
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
