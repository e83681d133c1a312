"""`weka-ppdm compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.columns import Columns
from weka_ppdm.errors import UsageError, notify, printable, quoted
from weka_ppdm.evaluation.result import OWNER_ONLY
from weka_ppdm.formats.io import check_output, write
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table
from weka_ppdm.workflows import compare as workflow
from weka_ppdm.workflows.compare import MEASURES, Contender, Outcome, Spread
from weka_ppdm.workflows.inputs import find_inputs
from weka_ppdm.workflows.reading import Reading


@flags.with_reading
def compare(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=flags.INPUTS_HELP)],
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
    no_formula_guard: flags.NoFormulaGuard = False,
    *,
    reading: Reading,
) -> None:
    """Compare methods over files and numbers of clusters, as mean +- standard deviation."""
    contenders, cluster_counts = list(map(Contender.parse, methods)), _counts(clusters)
    paths = [one.path for one in find_inputs(files)]
    if csv_path:
        check_output(csv_path, force=force, inputs=[*paths, *reading.other_files])
    tables = {path: reading.with_class(class_attribute).read(path) for path in paths}
    outcomes = workflow.compare(
        tables, contenders, cluster_counts, repeats=repeats, seed=seed, restarts=restarts
    )
    notify(OWNER_ONLY)
    measures = [name for name in MEASURES if any(one.spread(name) for one in outcomes)]
    console.print_table(
        [
            ["file", "k", "method", *measures],
            *([*_setting(one), *(_shown(one.spread(m)) for m in measures)] for one in outcomes),
        ]
    )
    if csv_path:
        write(_as_table(outcomes), csv_path, force=force, formula_guard=not no_formula_guard)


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


def _as_table(outcomes: Sequence[Outcome]) -> Table:
    cells: dict[str, list[object]] = {
        "file": [printable(str(one.file)) for one in outcomes],
        "k": [one.clusters for one in outcomes],
        "method": [one.method for one in outcomes],
        "repeats": [len(one.evaluations) for one in outcomes],
    }
    for measure in MEASURES:
        spreads = [one.spread(measure) for one in outcomes]
        cells[measure] = [spread and spread.mean for spread in spreads]
        cells[f"{measure}_sd"] = [spread and spread.deviation for spread in spreads]
    attributes = tuple(
        Attribute(name, Kind.STRING if name in ("file", "method") else Kind.NUMERIC)
        for name in cells
    )
    columns = [np.array(cells[x.name], object if x.holds_objects else float) for x in attributes]
    return Table(Header("comparison", attributes), Columns.of(columns))
