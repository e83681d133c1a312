"""What the worker answers to each operation.

`header` has no rows yet, and its reply has no attributes if they follow from the first rows.
`first` fits, and `later` protects with the state. `predict` gives a model's answer for each row,
which is no release and has no Guarantee.
"""

import warnings
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import PLAIN_KINDS, TEXTS, Attribute, Header, Kind
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.geometric import GeometricPerturbation
from weka_ppdm.methods.registry import SCHEMES, named
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.roles.identifiers import suspects
from weka_ppdm.runner.pending import Pending
from weka_ppdm.runner.run import Runner, randomness_for
from weka_ppdm.runner.scheme import Later, Scheme
from weka_ppdm.runner.settings import from_text
from weka_ppdm.support.errors import DataError, Notice, listed, notify, quoted
from weka_ppdm.worker.messages import Reply, Request

_STATE = "The model's state"


def answer(request: Request) -> Reply:
    declaration = named(request.scheme, SCHEMES)
    if request.operation == "predict":
        return Reply(_predicted(_model(declaration, request.state), request.table))
    state = _state(request.state) if request.operation == "later" else None
    scheme = from_text(declaration, request.options, state)
    if state is None:
        _check_strings(scheme, request)
    if isinstance(scheme, Method):
        if state and scheme.cost and scheme.named_person:
            # WEKA needs every later row back, so none can be capped, and epsilon counts rows.
            scheme = replace(scheme, person="none")
        return _filtered(scheme if state else scheme.for_mining(), state, request)
    assert isinstance(scheme, Learner)
    return _built(scheme.fit(request.table), request.table.header)


def _check_strings(scheme: Scheme[Any], request: Request) -> None:
    """Capabilities can let in a key that is a string only by letting in all strings."""
    if scheme.named_person is None or Kind.STRING in scheme.accepts:
        return
    header = request.table.header
    key = header.find_one(scheme.named_person)
    if others := header.names_at([at for at in header.of_kind(Kind.STRING) if at != key]):
        raise DataError(
            f"Remove {listed(others)} first. WEKA would save their strings beside the model."
        )
    if header.attributes[key].kind in TEXTS and request.operation != "header":
        notify(
            "A model file that WEKA saves also holds the input's header, which lists every "
            f"{quoted(header.names[key])}. Do not publish that file. With a numeric key, it lists "
            "none."
        )


def _filtered(method: Method[Any], state: State | None, request: Request) -> Reply:
    header = request.table.header
    # WEKA pairs later rows with its input by their order, and refuses a class with other labels.
    tested = method.later_rows is not Later.REFUSED and header.class_index is not None
    fixed = [header.names[header.class_index or 0]] * tested
    runner = Runner(method, state=state, shuffle=False if state else None, fixed_labels=fixed)
    if request.operation == "header":
        return Reply(Table.empty(_announced(method, header, fixed) or Header("", ())))
    source = LocalSource.of(request.table, first_row=request.first_row)
    randomness = Randomness(request.key, seeded=True) if request.key else None
    pending = runner.release(source, randomness=randomness)
    released, guarantee = pending.whole().table, str(pending.guarantees[-1])
    copied = state is not None and len(released) == 1 and _is_copied(method, released)
    if len(released.columns) < len(header.names) and method.cost is None:
        announced = _announced(method, header, fixed)
        # A blanked row number must stay blank.
        released, copied = _padded(released, announced), copied and announced is None
    if state is not None:
        return Reply(
            released, guarantee, fields={"raw": _map(pending, released.header)} if copied else {}
        )
    # A seed can be guessed from its key, so there is none where later rows draw no noise.
    later = randomness_for(pending.method, source, pending.state)
    key = later.key if later.seeded and method.pairs_rows else b""
    return Reply(released, guarantee, pending.state.to_bytes(), key)


def _is_copied(method: Method[Any], released: Table) -> bool:
    """Whether later rows pass unprotected, in a way that RawRows.java can repeat by itself."""
    plain = len(released.header.of_kind(*PLAIN_KINDS)) == len(released.columns)
    raw = method.passes_later_rows or getattr(method, "later", None) == "pass"
    return raw and plain and released.columns.sparse is None


def _map(pending: Pending, header: Header) -> str:
    """The rotation that raw test rows get, if any."""
    method, state = pending.method, pending.state
    if not isinstance(method, GeometricPerturbation):
        return ""
    places = header.find(state.header.names_at(method.covered(state.header)))
    lines = np.column_stack([places, state.mean, state.units, state.translation, state.rotation])
    return "\n".join(" ".join(map(repr, line)) for line in lines.tolist())


def _announced(method: Method[Any], whole: Header, fixed: list[str]) -> Header | None:
    """The release's header, if it is sure before any row is seen."""
    # The first rows will give the same notices.
    with warnings.catch_warnings(action="ignore", category=Notice):
        runner = Runner(method)
        method, header = runner.foreseen(whole)
    counted = method.privacy_model(header, later=False).counted
    free = header.names_at(header.of_kind(Kind.NOMINAL) if counted else method.doubted(header))
    settled = {*(method.keep or ()), runner.key_in(whole)}
    unsure = set(suspects(whole)) - settled or set(free) - set(fixed)
    selecting = method.selects_labels and any(x.labels_inferred for x in header.attributes)
    if unsure or selecting or method.makes_labels:
        return None
    output, secret = method.output_header(header), runner.secret_key(method, whole, header)
    return output.keep([at for at, name in enumerate(output.names) if name not in secret])


def _padded(released: Table, announced: Header | None) -> Table:
    """Only rows show a row number under an innocent name. WEKA has its header, so it is blanked."""
    if announced is None:
        return released
    columns = dict(zip(released.header.names, released.columns, strict=True))
    blank = np.full(len(released), np.nan)
    padded = Columns.of([columns.get(name, blank) for name in announced.names])
    return Table(announced, padded, released.weights)


def _built(model: Model, header: Header) -> Reply:
    """One row: the model's text, and its graph."""
    # A loaded model that does not fit the rows is refused now, and not at the first test row.
    _predicted(model, Table.empty(header))
    shown = Header("model", (Attribute("text", Kind.STRING), Attribute("graph", Kind.STRING)))
    texts = str(model), model.learner.graph(model.fitted, model.header)
    row = Table(shown, Columns.of([np.array([text], object) for text in texts]))
    return Reply(row, str(model.guarantee), model.to_bytes())


def _predicted(model: Model, table: Table) -> Table:
    """Each row's cluster, its number or date, or its chance of each label of its own class."""
    header, target = table.header, model.target
    if model.learner.is_clusterer():
        clusters = Columns.of([model.likeliest(table).astype(float)])
        return Table(Header("clusters", (target,)), clusters)
    theirs = None if header.class_index is None else header.attributes[header.class_index]
    if theirs is None or theirs.name != target.name:
        raise DataError(f"The model predicts {quoted(target.name)}. Make that the class.")
    if theirs.kind is not target.kind:
        raise DataError(f"The class {quoted(target.name)} is {theirs.kind}, not {target.kind}.")
    if target.kind is Kind.NOMINAL:
        return _chances(model, table, theirs.labels)
    return Table(Header("values", (_for_values(theirs),)), Columns.of([model.values(table)]))


def _chances(model: Model, table: Table, labels: tuple[str, ...]) -> Table:
    """A column for each of `labels`, in their order."""
    lacking = [label for label in model.classes if label not in labels]
    # Where labels are selected, one may pool the rare ones, and WEKA's class cannot have that.
    if lacking and not model.learner.selects_labels:
        raise DataError(
            f"The model can predict {listed(lacking, 3)}, which the class "
            f"{quoted(model.target.name)} lacks here. Add that to its labels."
        )
    chances = dict(zip(model.classes, model.probabilities(table).T, strict=True))
    columns = np.array([chances.get(label, np.zeros(len(table))) for label in labels])
    if lacking:
        # To WEKA, a row of zeros is unclassified.
        totals = columns.sum(axis=0)
        columns /= np.where(totals > 0, totals, 1)
    return Table(Header("chances", tuple(map(Attribute, labels))), Columns.of(list(columns)))


def _for_values(target: Attribute) -> Attribute:
    """A date goes back to WEKA's zone. Without hours, it may fall in one that the clocks skip."""
    if target.kind is Kind.DATE and not DatePattern(target.date_pattern).has_zone:
        return Attribute(target.name, Kind.DATE, date_pattern="yyyy")
    return Attribute(target.name)


# Test rows may come one at a time, each with the same state.


@lru_cache(maxsize=4)
def _model(learner: type[Learner[Any]], stored: bytes) -> Model:
    return learner.opened(stored, _STATE)


@lru_cache(maxsize=4)
def _state(stored: bytes) -> State:
    return State.from_bytes(stored, _STATE)
