"""`weka-ppdm query`: ask a question, or start or show a ledger."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.data.options import options_of
from weka_ppdm.data.table import Table
from weka_ppdm.methods.differential.queries.query import Query
from weka_ppdm.privacy.ledger import ADD_REMOVE, RELATIONS, Statement, cost_text, unit_text
from weka_ppdm.privacy.selection import USUAL_DELTA
from weka_ppdm.support.errors import Notice, UsageError, notify
from weka_ppdm.workflows.queries.ledger import Ledger, receipt
from weka_ppdm.workflows.reading import Reading

# Two are arguments, and --delta serves a new ledger too.
_DECLARED_HERE = ("statistic", "attributes", "delta")
_FLAGS = [one for name, one in options_of(Query).items() if name not in _DECLARED_HERE]


@flags.with_reading
@flags.with_options("question", _FLAGS, dict)
def query(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="The raw file.")] = None,
    statistic: Annotated[
        str | None,
        typer.Argument(
            metavar="STATISTIC", help="count, sum, mean, median, quantile, histogram or kmeans."
        ),
    ] = None,
    attributes: Annotated[
        str | None, typer.Argument(metavar="ATTRIBUTES", help="What the statistic is of.")
    ] = None,
    *,
    ledger: Annotated[Path, typer.Option(metavar="FILE", help="The data set's ledger.")],
    question: dict[str, Any],
    budget: Annotated[
        float | None,
        typer.Option(metavar="X", help="Start the ledger with this much epsilon, for good."),
    ] = None,
    delta: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="With --budget, the new ledger's delta, for good, or else 0. With a query, what "
            f"it spends to select labels that come from the rows, or else {USUAL_DELTA:g}.",
        ),
    ] = None,
    neighbours: Annotated[
        str | None,
        typer.Option(
            metavar="|".join(RELATIONS),
            help="What a new ledger hides. local-dp needs replace-one, where all else costs "
            f"twice.  [default: {ADD_REMOVE}]",
        ),
    ] = None,
    as_json: flags.Json = False,
    reading: Reading,
) -> None:
    """Answer a question with differential privacy, and charge it to a ledger.

    Sums, means, quantiles and centres clip values to --bounds.

    Without FILE, show what the ledger has left and its history, or start it with --budget.
    """
    if budget is None and neighbours is not None:
        raise UsageError("--neighbours goes with --budget. A ledger's cannot be changed.")
    if budget is None and delta is not None and file is None:
        raise UsageError("--delta goes with --budget or a query. A ledger's cannot be changed.")
    if file is None and not question:
        if budget is not None:
            Ledger.create(ledger, budget, neighbours=neighbours or ADD_REMOVE, delta=delta or 0)
            console.say(f"Started the ledger {ledger}.")
        _show(Ledger(ledger).statement(), as_json)
        return
    if budget is not None:
        # In a command that is run again and again, it would give a mistyped name a fresh budget.
        raise UsageError(
            "Start a ledger once, on its own: query --ledger FILE --budget EPSILON. Then ask "
            "without --budget."
        )
    if file is None or statistic is None or "epsilon" not in question:
        raise UsageError(
            "A query needs FILE, STATISTIC and --epsilon, as in: FILE count --epsilon 1"
        )
    asked = Query(statistic=statistic, attributes=attributes, delta=delta, **question)  # type: ignore[arg-type]
    account = Ledger(ledger)
    answer = account.answer(asked, _read_quietly(reading, file), str(file))
    if as_json:
        console.print_json(answer.to_dict())
    else:
        paid = receipt(answer.cost, answer.left, answer.delta, answer.delta_left)
        print(answer, answer.guarantee, paid, sep="\n\n")


def _read_quietly(reading: Reading, file: Path) -> Table:
    """A reader's notices may count rows or quote them, and would end up beside the answer."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        table = reading.with_rows_apart().read(file)
    if any(issubclass(one.category, Notice) for one in caught):
        notify(f"Reading {file} gave notices, which are not private. weka-ppdm info shows them.")
    return table


def _show(statement: Statement, as_json: bool) -> None:
    if as_json:
        console.print_json(statement.to_dict())
        return
    counts = unit_text(statement.unit) if statement.history else "nothing yet"
    if statement.unit is not None and statement.neighbours != ADD_REMOVE:
        counts += ": the values in their rows, but not their number"
    console.print_table(
        [
            ("Budget:", cost_text(statement.budget, statement.delta_budget)),
            ("Left:", cost_text(statement.left, statement.delta_left)),
            ("Neighbours:", statement.neighbours),
            ("Counts:", counts),
        ]
    )
    if statement.history:
        print()
        charges = [
            (f"{one.time:%Y-%m-%d %H:%M:%S}", cost_text(one.cost, one.delta), one.purpose)
            for one in statement.history
        ]
        console.print_table([("time (UTC)", "cost", "purpose"), *charges])
