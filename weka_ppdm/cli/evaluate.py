"""`weka-ppdm evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.evaluation import evaluator
from weka_ppdm.formats import sidecar
from weka_ppdm.jvm import runtime
from weka_ppdm.support import files
from weka_ppdm.support.errors import UsageError
from weka_ppdm.workflows.reading import Reading


@flags.with_reading
def evaluate(
    original: Annotated[Path, typer.Argument(metavar="ORIGINAL", help="The raw file.")],
    release: Annotated[Path, typer.Argument(metavar="RELEASE", help="Its protected form.")],
    clusters: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="SimpleKMeans's k. By default it is RELEASE's own, or is chosen from the data.",
        ),
    ] = None,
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
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Real rows that RELEASE was not made from, to test on."),
    ] = None,
    class_attribute: flags.Class = None,
    restarts: flags.Restarts = 10,
    as_json: flags.Json = False,
    html: flags.Html = None,
    force: flags.Force = False,
    *,
    reading: Reading,
) -> None:
    """Show what a protection cost, and what it still gives away."""
    if test and any(files.same_file(test, one) for one in (original, release)):
        raise UsageError(f"--test needs real rows that the release was not made from, not {test}.")
    if html:
        inputs = [original, release, *filter(None, [test]), *reading.other_files]
        files.check_writable(html, force=force, inputs=[*inputs, *map(sidecar.path_beside, inputs)])
    runtime.expect_short_work()
    table = reading.with_class(class_attribute).read(original)
    released = reading.read_release(release, table.header)
    result = evaluator.evaluate(
        table,
        released,
        clusters,
        aligned=aligned,
        attributes=attributes,
        restarts=restarts,
        test=reading.read(test) if test else None,
    )
    if html:
        from weka_ppdm.evaluation.report import release_report

        page = release_report(
            original=original.name,
            release=release.name,
            guarantees=list(released.guarantees),
            evaluation=result,
        )
        with files.whole_file(html, force=force, secret=True) as stream:
            stream.write(page.encode())
        console.say(f"Wrote {html}, which is for you alone.")
    console.print_result(result, as_json)
