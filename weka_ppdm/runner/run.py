"""The runner: admit, charge, fit, apply, verify, shuffle, stamp. Every door calls it."""

import json
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Engine, Source
from weka_ppdm.privacy.counts import RowCounts
from weka_ppdm.privacy.ledger import LedgerFile, Statement, charged
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner import settings
from weka_ppdm.runner.pending import Pending, shuffled
from weka_ppdm.runner.scheme import Mechanism, Scheme
from weka_ppdm.runner.stamps import of_release
from weka_ppdm.support.errors import DataError, UsageError, listed, notify

Running = TypeVar("Running", bound=Scheme[Any], covariant=True)


@dataclass(frozen=True)
class Admission(Generic[Running]):
    """A scheme that fits a header, with its options resolved, and the attributes that it gets."""

    scheme: Running
    kept: list[int]
    header: Header


@dataclass(frozen=True)
class Runner(Generic[Running]):
    """A scheme, and what any door may ask of a run. A batch sends it to other processes."""

    scheme: Running
    drop: Selection | None = None
    shuffle: bool | None = None
    # Of an earlier run. Nothing is fitted, and the rows are later rows of that table.
    state: State | None = None
    ledger: LedgerFile | None = None

    def __post_init__(self) -> None:
        """Refuse what no table could make chargeable."""
        if self.ledger is None:
            return
        if not isinstance(scheme := self.scheme, Scheme):
            raise UsageError(f"protect takes a method first, not {type(scheme).__name__}.")
        if scheme.cost is None:
            raise UsageError(f"{scheme.name} is not differentially private, so it has no cost.")
        if _seed_of(scheme) is not None:
            raise UsageError("A seeded run is not private, so a ledger refuses it. Give no seed.")
        if self.state is not None and not scheme.cost.local:
            raise UsageError(
                f"Later rows of {scheme.name} are not private, so a ledger refuses a state."
            )
        self.ledger.cost_of(scheme.cost)

    def release(
        self: "Runner[Mechanism[Any]]",
        source: Source,
        earlier: tuple[Guarantee, ...] = (),
        *,
        name: str | None = None,
        randomness: Randomness | None = None,
    ) -> Pending:
        """`earlier` are the rows' own Guarantees, and `name` is what a ledger calls them."""
        method, source = self._admitted(source)
        receipt = self._charge(method, name or source.header.relation)
        with charged(receipt):
            later = self.state is not None
            randomness = randomness or randomness_for(method, source, self.state)
            state = self.state or _fitted(method, source, randomness)
            fit = method.fit_type(**state.arrays)
            rows = method.released(fit, source, randomness, later)
            rows = _verified(rows, method, source.header, later)
            rows, order_kept = self._ordered(rows, method, source, randomness)
            own = of_release(method, fit, source.header, rows, later, order_kept, randomness.seeded)
        # An earlier Guarantee tells of the rows without noise: their number, and what they expose.
        earlier = () if method.cost else tuple(one.followed_by(own) for one in earlier)
        return Pending(method, rows, (*earlier, own), state, receipt)

    def fit(self, source: Source) -> State:
        """Learn what later rows need, and release nothing."""
        scheme, source = self._admitted(source)
        with charged(self._charge(scheme, source.header.relation)):
            return _fitted(scheme, source, randomness_for(scheme, source, None))

    def check_engine(self, engine: Engine) -> None:
        if engine not in self.scheme.engines:
            raise UsageError(
                f"{self.scheme.name} needs all the rows on one machine, so it cannot run on Spark."
            )

    def kept(self, header: Header) -> list[int]:
        """The attributes that are not dropped. Later rows lose what the first ones did."""
        drop, state = self.drop, self.state
        names = header.names if drop is None else Table.empty(header).drop(drop).header.names
        if state is not None and set(state.header.names) < set(names):
            extra = [name for name in names if name not in state.header.positions]
            notify(f"Dropped {listed(extra)}, which the state's table did not have.")
            names = state.header.names
        return sorted(header.positions[name] for name in names)

    def admit(self, whole: Header) -> Admission[Running]:
        """Every refusal that follows from the header alone."""
        kept = self.kept(whole)
        header = whole.keep(kept)
        scheme = settings.resolved(self.scheme, whole, header)
        if self.state is not None:
            settings.check_state(scheme, self.state, header)
        scheme.check(header)
        return Admission(scheme, kept, header)

    def _admitted(self, source: Source) -> tuple[Running, Source]:
        self.check_engine(source.engine)
        admission = self.admit(source.header)
        return admission.scheme, source.keep(admission.kept)

    def _charge(self, scheme: Scheme[Any], name: str) -> Statement | None:
        if self.ledger is None or scheme.cost is None:
            return None
        action = f"protect {scheme.name} on {name}"
        return self.ledger.charge(scheme.cost, action, settings.parameters(scheme))

    def _ordered(
        self, rows: Source, method: Mechanism[Any], source: Source, randomness: Randomness
    ) -> tuple[Source, bool]:
        """The rows in the order of their release, and whether that is the input's."""
        first = self.state is None
        if first and not method.pairs_rows:
            return rows, False
        if method.reorders_rows if self.shuffle is None else self.shuffle:
            return shuffled(rows, randomness.keyed("shuffle")), False
        if first and (size := method.block_rows(source)):
            rows = rows.regroup(lambda chunk: chunk.row_numbers // size, "Restoring the order")
        return rows, True


def randomness_for(scheme: Scheme[Any], source: Source, state: State | None) -> Randomness:
    # Two runs that shared noise at different strengths could be solved for the rows.
    options = json.dumps([scheme.name, settings.parameters(scheme)], sort_keys=True)
    randomness = Randomness.create(_seed_of(scheme)).keyed(options)
    if state is None:
        ordered = isinstance(scheme, Mechanism) and scheme.pairs_rows
        return randomness.bound_to(source, scheme.covered(source.header), ordered=ordered)
    for name in sorted(state.arrays):
        randomness = randomness.keyed(state.arrays[name].tobytes())
    return randomness.keyed("later rows")


def _seed_of(scheme: Scheme[Any]) -> int | None:
    return getattr(scheme, "seed", None)


def _fitted(scheme: Scheme[Any], source: Source, randomness: Randomness) -> State:
    arrays, header = vars(scheme.learn(source, randomness)), scheme.state_header(source.header)
    state = State(scheme.name, settings.fitting_options(scheme), header, arrays, randomness.seeded)
    if isinstance(scheme, Mechanism) and (size := scheme.block_rows(source)):
        refusal = (
            f"On Spark, {scheme.name} keeps no state for more than {size:,} rows, since it would "
            "grow with them. Do without the state, or run it on one machine."
        )
        return replace(state, refusal=refusal)
    return state


def _verified(rows: Source, method: Mechanism[Any], header: Header, later: bool) -> Source:
    """The very rows that were counted, if they meet the method's privacy model."""
    model = method.privacy_model(header, later)
    rows = rows.stored("Protecting rows") if model.counted else rows
    if not model.holds(RowCounts(rows)):
        raise DataError(
            f"{method.name} did not reach its guarantee, so nothing is released. This is a "
            "fault in weka-ppdm: please report it."
        )
    return rows
