"""`weka-ppdm compare`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.frontier import (
    MEASURES,
    RISKS,
    UTILITIES,
    Axes,
    Frontier,
    Measure,
    Spread,
    Trial,
    frontiers,
)
from weka_ppdm.evaluation.result import OWNER_ONLY
from weka_ppdm.evaluation.utility.classification import MODEL
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import check_output, write_parts
from weka_ppdm.support.errors import UsageError, counted, notify, printable, quoted
from weka_ppdm.support.files import check_writable, whole_file
from weka_ppdm.support.readers import OWNER
from weka_ppdm.workflows import compare as workflow
from weka_ppdm.workflows.batches.inputs import find_inputs
from weka_ppdm.workflows.reading import Reading

_MARKS = {True: "yes", False: "no", None: "-"}


def _axis(measures: Sequence[Measure], default: str) -> Any:
    names = ", ".join(one.name for one in measures)
    return typer.Option(metavar="MEASURE", help=f"An axis of the frontier: {names}. {default}")


_UTILITY = _axis(UTILITIES, "By default j48, if every setting has it.")
_RISK = _axis(RISKS, "By default membership.")


@flags.with_reading
def compare(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help=flags.INPUTS_HELP)],
    methods: Annotated[
        list[str],
        typer.Option(
            "--method",
            metavar="METHOD",
            help='A method with its options, such as "rd --variance 0.2". Give it once for each. '
            'A list, as in "noise --variance 0.1,0.2,0.5", is swept. A private learner, such as '
            "dp-bayes, is tested on the same rows.",
        ),
    ],
    clusters: Annotated[
        str | None,
        typer.Option(
            metavar="N,N,...",
            help="SimpleKMeans's k, which is also the methods' own. By default it is chosen from "
            "the data.",
        ),
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Draws of each setting.")] = 10,
    classifier: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help='A further WEKA classifier, such as ".IBk -K 3".'),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(
            min=2, max=100, metavar="N", help="Cross-validate. By default a third is held out."
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Repeat the run exactly.")] = None,
    utility: Annotated[str | None, _UTILITY] = None,
    risk: Annotated[str | None, _RISK] = None,
    class_attribute: flags.Class = None,
    restarts: flags.Restarts = 10,
    csv_path: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also write the table as CSV.")
    ] = None,
    html: flags.Html = None,
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
    *,
    reading: Reading,
) -> int:
    """Compare methods and their settings, and mark the frontier of utility against risk."""
    settings = workflow.contenders(*methods)
    cluster_counts, axes = None if clusters is None else _counts(clusters), Axes(utility, risk)
    paths = [one.path for one in find_inputs(files)]
    used = [*paths, *reading.other_files]
    if csv_path:
        check_output(csv_path, force=force, inputs=used)
        used.append(csv_path)
    if html:
        check_writable(html, force=force, inputs=[*used, *map(sidecar.path_beside, used)])
    tables = {path: reading.with_class(class_attribute).read(path) for path in paths}
    refusals: list[str] = []

    def refused(message: str) -> None:
        console.error(message)
        refusals.append(message)

    outcomes = workflow.compare(
        tables,
        settings,
        cluster_counts,
        repeats=repeats,
        seed=seed,
        restarts=restarts,
        classifier=classifier,
        folds=folds,
        refused=refused,
    )
    if not outcomes:
        return 1
    found = frontiers(outcomes, axes)
    notify(OWNER_ONLY)
    _print(found, outcomes)
    with ExitStack() as together:
        if html:
            from weka_ppdm.evaluation.report import comparison_report

            stream = together.enter_context(whole_file(html, force=force, secret=True))
            stream.write(comparison_report(found, refusals).encode())
        if csv_path:
            figures = Parts.of(_as_table(found)).with_origin(Origin(readers=OWNER))
            write_parts(figures, csv_path, force=force, formula_guard=not no_formula_guard)
    for path in filter(None, [csv_path, html]):
        console.say(f"Wrote {path}, which is for you alone.")
    if refusals:
        console.say(f"The table lacks {counted(len(refusals), 'setting')} that failed.")
    return 1 if refusals else 0


def _counts(text: str) -> list[int]:
    words = [word.strip() for word in text.split(",")]
    if not all(word.isdecimal() and int(word) for word in words):
        raise UsageError(f"--clusters takes whole numbers from 1, such as 2,3, not {quoted(text)}.")
    return list(dict.fromkeys(map(int, words)))


def _print(frontiers: Sequence[Frontier], outcomes: Sequence[Trial]) -> None:
    """The axes come first, since a terminal may wrap the rest."""
    weighed = [one for one in frontiers if one.has_releases]
    axes = [one.name for frontier in weighed for one in (frontier.utility, frontier.risk)]
    measured = [name for name in MEASURES if any(one.spread(name) for one in outcomes)]
    models = [MODEL] * any(one.of_model for one in outcomes)
    measures = list(dict.fromkeys([*models, *axes, *measured]))
    rows = [["file", "k", "method", "frontier", *measures]]
    for frontier in frontiers:
        for place in frontier.places:
            setting = [str(frontier.file), str(frontier.clusters), place.outcome.method]
            figures = [_shown(place.outcome.spread(name)) for name in measures]
            rows.append([*setting, _MARKS[place.on_frontier], *figures])
    console.print_wide_table(rows, keys=3)
    for file, one in {one.file: one for one in frontiers}.items():
        if baseline := one.baseline:
            print(
                f"\n{printable(str(file))}: {baseline.classifier} scores {baseline.raw:.3f} when "
                f"it is trained on raw rows, and the commonest class {baseline.majority:.3f}."
            )
    for one in frontiers:
        for caution in one.cautions:
            notify(f"{one.file}: {caution}")
    for one in weighed:
        notify(f"The frontier of {one.file} weighs {one.utility.name} against {one.risk.name}.")


def _shown(spread: Spread | None) -> str:
    if spread is None:
        return "-"
    return f"{spread.mean:.3f}" + (
        "" if spread.deviation is None else f" +- {spread.deviation:.3f}"
    )


def _as_table(frontiers: Sequence[Frontier]) -> Table:
    places = [(frontier, place) for frontier in frontiers for place in frontier.places]
    outcomes = [place.outcome for _, place in places]
    cells: dict[str, list[object]] = {
        "file": [printable(str(one.file)) for one in outcomes],
        "k": [one.clusters for one in outcomes],
        "method": [one.method for one in outcomes],
        "repeats": [len(one.evaluations) for one in outcomes],
        "frontier": [None if x.on_frontier is None else _MARKS[x.on_frontier] for _, x in places],
        "utility_axis": [frontier.utility.name for frontier, _ in places],
        "risk_axis": [frontier.risk.name for frontier, _ in places],
    }
    texts = set(cells) - {"k", "repeats"}
    for flag in dict.fromkeys(flag for one in outcomes for flag in one.swept):
        values = [one.swept.get(flag) for one in outcomes]
        try:
            cells[f"option_{flag}"] = [value and float(value) for value in values]
        except ValueError:
            cells[f"option_{flag}"] = list(values)
            texts.add(f"option_{flag}")
    for measure in MEASURES:
        spreads = [one.spread(measure) for one in outcomes]
        cells[measure] = [spread and spread.mean for spread in spreads]
        cells[f"{measure}_sd"] = [spread and spread.deviation for spread in spreads]
    for measure in (one.name for one in UTILITIES if one.raw_path):
        cells[f"{measure}_raw"] = [frontier.raw(measure) for frontier, _ in places]
    cells["majority"] = [(x := frontier.baseline) and x.majority for frontier, _ in places]
    attributes = tuple(
        Attribute(name, Kind.STRING if name in texts else Kind.NUMERIC) for name in cells
    )
    columns = [np.array(cells[x.name], object if x.holds_objects else float) for x in attributes]
    return Table(Header("comparison", attributes), Columns.of(columns))
