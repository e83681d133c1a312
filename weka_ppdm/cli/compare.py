"""`weka-ppdm compare`."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.errors import UsageError, quoted
from weka_ppdm.files import check_writable, whole_file
from weka_ppdm.workflows import compare as workflow
from weka_ppdm.workflows.compare import MEASURES, Contender, Outcome, Spread
from weka_ppdm.workflows.protect import read_with_class


def compare(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The raw files.")],
    methods: Annotated[
        list[str],
        typer.Option(
            "--method",
            metavar="METHOD",
            help='A method with its options, such as "rd --variance 0.2". Give it once for each.',
        ),
    ],
    clusters: Annotated[
        str,
        typer.Option(metavar="K,K...", help="SimpleKMeans's k, which is also the methods' own."),
    ],
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Draws of each setting.")] = 10,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Repeat the run exactly.")] = None,
    class_attribute: flags.Class = None,
    restarts: flags.Restarts = 10,
    csv_path: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also write the table as CSV.")
    ] = None,
    force: flags.Force = False,
) -> None:
    """Compare methods over files and numbers of clusters, as mean +- standard deviation."""
    contenders, cluster_counts = list(map(Contender.parse, methods)), _counts(clusters)
    if csv_path:
        check_writable(csv_path, force=force, inputs=files)
    tables = {path: read_with_class(path, class_attribute) for path in files}
    outcomes = workflow.compare(
        tables, contenders, cluster_counts, repeats=repeats, seed=seed, restarts=restarts
    )
    console.print_table(
        [
            ["file", "k", "method", *MEASURES],
            *([*_setting(one), *(_shown(one.spread(m)) for m in MEASURES)] for one in outcomes),
        ]
    )
    if csv_path:
        with whole_file(csv_path, force=force) as stream:
            stream.write(_as_csv(outcomes).encode(errors="backslashreplace"))


def _counts(text: str) -> list[int]:
    words = [word.strip() for word in text.split(",")]
    if not all(word.isdecimal() and int(word) for word in words):
        raise UsageError(f"--clusters takes whole numbers from 1, such as 2,3, not {quoted(text)}.")
    return list(map(int, words))


def _setting(outcome: Outcome) -> list[str]:
    return [str(outcome.file), str(outcome.clusters), outcome.method]


def _shown(spread: Spread | None) -> str:
    if spread is None:
        return "-"
    return f"{spread.mean:.3f}" + (
        "" if spread.deviation is None else f" +- {spread.deviation:.3f}"
    )


def _as_csv(outcomes: Sequence[Outcome]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = [name for measure in MEASURES for name in (measure, f"{measure}_sd")]
    writer.writerow(["file", "k", "method", "repeats", *columns])
    for outcome in outcomes:
        # A spreadsheet would run a name such as "=1+1" as a formula.
        setting = ["'" * cell.startswith(tuple("=+-@\t\r")) + cell for cell in _setting(outcome)]
        spreads = map(outcome.spread, MEASURES)
        figures = [x for one in spreads for x in ((one.mean, one.deviation) if one else ("", ""))]
        writer.writerow([*setting, len(outcome.evaluations), *figures])
    return text.getvalue()
