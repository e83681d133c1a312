"""What the worker answers to each operation.

`header` has no rows yet, and its reply has no attributes if they follow from the first rows.
`first` fits, and `later` protects with the state. `predict` gives a model's answer for each row,
which is no release and has no Guarantee.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import SCHEMES, named
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.run import Runner, randomness_for
from weka_ppdm.runner.scheme import Mechanism
from weka_ppdm.runner.settings import from_text
from weka_ppdm.support.errors import DataError, listed, notify, quoted

_STATE = "The model's state"


@dataclass(frozen=True)
class Request:
    operation: str
    scheme: str
    options: dict[str, str]
    state: bytes
    # Stands in for the seed after the first batch, so that a saved model need not hold the seed.
    key: bytes
    first_row: int
    table: Table


@dataclass(frozen=True)
class Reply:
    table: Table
    guarantee: str = ""
    state: bytes = b""
    key: bytes = b""


def answer(request: Request) -> Reply:
    declaration = named(request.scheme, SCHEMES)
    if request.operation == "predict":
        return Reply(_predicted(_model(declaration, request.state), request.table))
    state = _state(request.state) if request.operation == "later" else None
    scheme = from_text(declaration, request.options, state)
    if isinstance(scheme, Method):
        # WEKA pairs a filter's output with its input, so the order stays.
        return _filtered(Runner(scheme, shuffle=False, state=state), request)
    assert isinstance(scheme, Learner)
    return _built(scheme.fit(request.table), request.table.header)


def _filtered(runner: Runner[Any], request: Request) -> Reply:
    table = request.table
    if request.operation == "header":
        admission = runner.admit(table.header)
        method, header = admission.scheme, admission.header
        known = not method.labels_follow_rows(header)
        return Reply(Table.empty(method.output_header(header) if known else Header("", ())))
    source = LocalSource.of(table, first_row=request.first_row)
    randomness = Randomness(request.key, seeded=True) if request.key else None
    pending = runner.release(source, randomness=randomness)
    released, guarantee = pending.whole().table, str(pending.guarantees[-1])
    if runner.state is not None:
        return Reply(released, guarantee)
    _notify_unvouched_labels(pending.method, table.header)
    # A seed can be guessed from its key, so there is none where later rows draw no noise.
    later = randomness_for(pending.method, source, pending.state)
    key = later.key if later.seeded and pending.method.pairs_rows else b""
    return Reply(released, guarantee, pending.state.to_bytes(), key)


def _notify_unvouched_labels(method: Mechanism[Any], header: Header) -> None:
    """Our own readers mark labels that came from the rows. WEKA's do not."""
    nominal = [index for index in method.covered(header) if header.attributes[index].labels]
    given = method.given_labels(header)
    if method.cost and (names := [name for name in header.names_at(nominal) if name not in given]):
        notify(
            f"The labels of {listed(names)} are released as they are. If WEKA read them from the "
            "rows, as it does from a CSV file, they are not private: give public ones with -labels."
        )


def _built(model: Model, header: Header) -> Reply:
    """One row: the model's text, and its graph."""
    # A loaded model that does not fit the rows is refused now, and not at the first test row.
    _predicted(model, Table.empty(header))
    shown = Header("model", (Attribute("text", Kind.STRING), Attribute("graph", Kind.STRING)))
    texts = str(model), model.learner.graph(model.fitted, model.header)
    row = Table(shown, Columns.of([np.array([text], object) for text in texts]))
    return Reply(row, str(model.guarantee), model.to_bytes())


def _predicted(model: Model, table: Table) -> Table:
    """Each row's cluster, or a column for each label of the rows' own class, in their order."""
    header, target = table.header, model.target
    if model.learner.weka_package == "weka.clusterers":
        clusters = Columns.of([model.likeliest(table).astype(float)])
        return Table(Header("clusters", (target,)), clusters)
    theirs = None if header.class_index is None else header.attributes[header.class_index]
    if theirs is None or theirs.name != target.name:
        raise DataError(f"The model predicts {quoted(target.name)}. Make that the class.")
    if lacking := [label for label in target.labels if label not in theirs.labels]:
        raise DataError(
            f"The model can predict {listed(lacking, 3)}, which the class {quoted(target.name)} "
            "lacks here. Add that to its labels."
        )
    chances = dict(zip(target.labels, model.probabilities(table).T, strict=True))
    columns = [chances.get(label, np.zeros(len(table))) for label in theirs.labels]
    return Table(Header("chances", tuple(map(Attribute, theirs.labels))), Columns.of(columns))


# Test rows may come one at a time, each with the same state.


@lru_cache(maxsize=4)
def _model(learner: type[Learner[Any]], stored: bytes) -> Model:
    return learner.opened(stored, _STATE)


@lru_cache(maxsize=4)
def _state(stored: bytes) -> State:
    return State.from_bytes(stored, _STATE)
