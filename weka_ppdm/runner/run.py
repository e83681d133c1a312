"""The runner: admit, charge, fit, apply, verify, shuffle, stamp. Every door calls it."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.privacy import labels, units
from weka_ppdm.privacy.counts import RowCounts
from weka_ppdm.privacy.ledger import LedgerFile, Statement, charged
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner import settings
from weka_ppdm.runner.admission import Admission, Admitted, Running
from weka_ppdm.runner.pending import Pending, shuffled
from weka_ppdm.runner.scheme import Mechanism, Scheme, Treatment
from weka_ppdm.runner.stamps import of_release
from weka_ppdm.support.errors import DataError, UsageError


@dataclass(frozen=True)
class Runner(Admission[Running]):
    """A scheme, and what any door may ask of a run. A batch sends it to other processes."""

    shuffle: bool | None = None
    ledger: LedgerFile | None = None
    # Attributes whose labels the door cannot let change, as WEKA cannot those of a class.
    fixed_labels: Collection[str] = ()

    def __post_init__(self) -> None:
        """Refuse what no table could make chargeable."""
        if self.ledger is None:
            return
        if not isinstance(scheme := self.scheme, Scheme):
            raise UsageError(f"protect takes a method first, not {type(scheme).__name__}.")
        if scheme.cost is None:
            raise UsageError(f"{scheme.name} is not differentially private, so it has no cost.")
        if scheme.is_experiment or getattr(scheme, "train_only", False):
            raise UsageError("An experiment is not private, so a ledger refuses it.")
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
        self.check_engine(source.engine)
        covered_before = {name for one in earlier for name in one.protected}
        admitted = self.admitted(source, covered_before, self.fixed_labels)
        method, source, later = admitted.scheme, admitted.source, self.state is not None
        receipt = self._charge("protect", method, name or source.header.relation)
        with charged(receipt):
            randomness = randomness or randomness_for(method, source, self.state)
            state = self.state or _fitted(method, source, randomness)
            fit = method.restored(state)
            method = method.settled(fit)
            if later and method.passes_later_rows:
                rows = method.passed(fit, source)
            else:
                rows = _released(replace(admitted, scheme=method), fit, randomness, later)
                rows = self._verified(rows, method, source)
            rows, state = self._trimmed(rows, admitted, state)
            rows, order_kept = self._ordered(rows, method, source, randomness)
            seeded = randomness.seeded or state.seeded
            own = of_release(method, fit, source.header, rows, later, order_kept, seeded)
        # An earlier Guarantee tells of the rows without noise: their number, and what they expose.
        earlier = () if method.cost else tuple(one.followed_by(own) for one in earlier)
        # Codes may number the labels that the rows had, which no noise covers.
        origin = source.header.origin
        codes = {} if method.cost else origin.codes
        rows = rows.with_origin(Origin(readers=origin.readers, codes=codes))
        return Pending(method, rows, (*earlier, own), state, receipt)

    def fit(self, source: Source, earlier: tuple[Guarantee, ...] = ()) -> State:
        """Learn what later rows need, and release nothing."""
        return self.paid_fit(source, source.header.relation, earlier)[0]

    def paid_fit(
        self, source: Source, name: str, earlier: tuple[Guarantee, ...] = ()
    ) -> tuple[State, Statement | None]:
        """With the ledger's statement after the charge. `name` is what it calls the rows."""
        self.check_engine(source.engine)
        admitted = self.admitted(source, (), self.fixed_labels)
        scheme = admitted.scheme
        source = scheme.training_rows(admitted.source, earlier)
        with charged(receipt := self._charge("learn", scheme, name)):
            state = _fitted(scheme, source, randomness_for(scheme, source, None))
        return replace(state, withheld=tuple(sorted(admitted.withheld))), receipt

    def check_engine(self, engine: Engine) -> None:
        if engine not in self.scheme.engines:
            raise UsageError(
                f"{self.scheme.name} needs all the rows on one machine, so it cannot run on Spark."
            )

    def _charge(self, verb: str, scheme: Scheme[Any], name: str) -> Statement | None:
        if self.ledger is None or scheme.cost is None:
            return None
        action = f"{verb} {scheme.name} on {name}"
        return self.ledger.charge(scheme.cost, action, settings.parameters(scheme))

    def _verified(self, rows: Source, method: Mechanism[Any], source: Source) -> Source:
        """The very rows that were counted, if they meet the method's privacy model."""
        model = method.privacy_model(source.header, self.state is not None)
        rows = rows.stored("Protecting rows") if model.counted else rows
        if not model.holds(RowCounts(rows)):
            raise DataError(
                f"{method.name} did not reach its guarantee, so nothing is released. This is a "
                "fault in weka-ppdm: please report it."
            )
        return labels.as_used(rows, source, self.fixed_labels) if model.counted else rows

    def _trimmed(self, rows: Source, admitted: Admitted[Any], state: State) -> tuple[Source, State]:
        """Without what is withheld. The state records the header, which later rows get too."""
        if self.state is None:
            # Where the state lists no labels, later rows may bring their own.
            open_ended = state.header.names_at(state.header.of_kind(Kind.STRING))
            nominal = (x for x in rows.header.attributes if x.kind is Kind.NOMINAL)
            shown = {x.name: x.labels for x in nominal if x.name not in open_ended}
            state = replace(state, withheld=tuple(sorted(admitted.withheld)), labels=shown)
        else:
            rows = labels.as_released(rows, state.labels)
        kept = [at for at, name in enumerate(rows.header.names) if name not in state.withheld]
        return rows.keep(kept), state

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


def _released(
    admitted: Admitted[Mechanism[Any]], fit: Any, randomness: Randomness, later: bool
) -> Source:
    """A heuristic gives a person's equal values one noise, or their mean would give them away."""
    method, source, keyed = admitted.scheme, admitted.source, admitted.keyed
    if method.is_formal or (key := method.named_person) is None or keyed is None:
        return method.released(fit, source, randomness, later)
    seen = keyed.header.find(source.header.names)
    names = method.protected(fit, source.header, later)

    def alike(treatment: Treatment, header: Header) -> Source:
        def treat(chunk: Chunk) -> Table:
            return treatment(Chunk(chunk.table.keep(seen), chunk.row_numbers))

        return units.treated_alike(keyed, key, names, treat, header)

    return method.released_alike(fit, source, randomness, later, alike)


def randomness_for(scheme: Scheme[Any], source: Source, state: State | None) -> Randomness:
    # Two runs that shared noise at different strengths could be solved for the rows.
    options = json.dumps([scheme.name, settings.parameters(scheme)], sort_keys=True)
    randomness = Randomness.create(_seed_of(scheme)).keyed(options)
    if state is None:
        ordered = isinstance(scheme, Mechanism) and scheme.pairs_rows
        return randomness.bound_to(source, scheme.covered(source.header), ordered=ordered)
    for name in sorted(state.arrays) if randomness.seeded else ():
        randomness = randomness.keyed(state.arrays[name].tobytes())
    return randomness.keyed("later rows")


def _seed_of(scheme: Scheme[Any]) -> int | None:
    return getattr(scheme, "seed", None)


def _fitted(scheme: Scheme[Any], source: Source, randomness: Randomness) -> State:
    fit, header = scheme.learn(source, randomness), scheme.state_header(source.header)
    # What a reader noticed of the raw rows is covered by no Guarantee, and a pickle would hold it.
    header = replace(header, origin=Origin(readers=header.origin.readers))
    options = settings.fitting_options(scheme.settled(fit))
    if scheme.named_person is not None:
        # A model's Guarantee names it, and later rows have it unless their run says otherwise.
        options["person"] = scheme.named_person
    state = State(scheme.name, options, header, vars(fit), randomness.seeded)
    if isinstance(scheme, Mechanism) and (size := scheme.block_rows(source)):
        refusal = (
            f"On Spark, {scheme.name} keeps no state for more than {size:,} rows, since it would "
            "grow with them. Do without the state, or run it on one machine."
        )
        return replace(state, refusal=refusal)
    return state
