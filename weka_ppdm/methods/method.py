"""The steps that all methods share, and those that each defines."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.options import check_options, option, option_named, options_of
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.engines.spark import is_dataframe
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.pending import Pending, shuffled
from weka_ppdm.runner.traits import Citation, Later, RowRelation, SchemeKind
from weka_ppdm.support.errors import DataError, UsageError, listed, notify

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease

# A method's own dataclass of arrays. A State is that, with what is needed to store and check it.
Model = TypeVar("Model")


_SHUFFLED = (RowRelation.ANONYMISED, RowRelation.CLOAKED)


@dataclass(frozen=True)
class Promise:
    """The part of a Guarantee that only the method knows."""

    model: str
    protected: tuple[str, ...]
    caveats: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Method(ABC, Generic[Model]):
    """A frozen set of options. A subclass's docstring is its help text everywhere."""

    name: ClassVar[str]
    citation: ClassVar[Citation | None] = None
    role: ClassVar[SchemeKind] = SchemeKind.FILTER
    row_relation: ClassVar[RowRelation]
    later_rows: ClassVar[Later]
    # The kinds of attribute that a table may have, whether or not they are protected.
    accepts: ClassVar[tuple[Kind, ...]] = tuple(Kind)
    engines: ClassVar[tuple[Engine, ...]] = (Engine.LOCAL,)
    _model_type: ClassVar[type]
    _inherits_guarantees: ClassVar[bool] = True
    _keeps_weights: ClassVar[bool] = True

    seed: int | None = option(
        "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.",
        default=None,
        secret=True,
        per_run=True,
    )

    def __post_init__(self) -> None:
        check_options(self)

    @overload
    def protect(
        self,
        table: Table,
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> Release: ...
    @overload
    def protect(
        self,
        table: "DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "SparkRelease": ...
    def protect(
        self,
        table: "Table | DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "Release | SparkRelease":
        """Fit the method on `table`, which may be a Spark DataFrame, and protect its rows.

        `drop` leaves attributes out of the release. Given the `state` of an earlier release,
        nothing is fitted, and the rows are treated as later rows of that table.
        """
        if is_dataframe(table):
            from weka_ppdm.runner import spark

            return spark.protect(self, table, drop, shuffle, state)
        table = require_table(table, "protect")
        source = LocalSource.of(table)
        return self._release(source, table.guarantees, drop, shuffle, state).whole()

    def fit(self, table: "Table | DataFrame") -> State:
        """Learn from `table` what later rows need, and release nothing."""
        if is_dataframe(table):
            from weka_ppdm.runner import spark

            return spark.fit(self, table)
        table = require_table(table, "fit")
        return self._fit_on(LocalSource.of(table))

    # What a method defines.

    @abstractmethod
    def _covered(self, header: Header) -> list[int]:
        """The attributes that the method protects. Refuses a header that it cannot work on."""

    def _output_header(self, header: Header) -> Header:
        # WEKA's filters add their options to the name, with any seed or value in them.
        relation = header.relation.partition("-weka.filters.")[0]
        return replace(header, relation=f"{relation}-{self.name}")

    def _announced_header(self, header: Header) -> Header | None:
        """The release's header before any row is seen, or None if it follows from the rows."""
        return self._output_header(header)

    def _fitted_header(self, model: Model, header: Header) -> Header:
        """The release's header, where its labels follow from the rows."""
        return self._output_header(header)

    def _later_header(self, model: Model, header: Header) -> Header:
        return self._fitted_header(model, header)

    def _state_header(self, header: Header) -> Header:
        """What a state records of its table, and demands of later rows."""
        return header

    @abstractmethod
    def _fit(self, source: Source, randomness: Randomness) -> Model: ...

    @abstractmethod
    def _apply(self, model: Model, chunk: Chunk, randomness: RowRandomness) -> Table:
        """Protect some rows. Each row's result must not depend on which others are with it."""

    def _apply_later(self, model: Model, chunk: Chunk, randomness: RowRandomness) -> Table:
        return self._apply(model, chunk, randomness)

    def _first_rows(self, model: Model, source: Source, randomness: Randomness) -> Source:
        """The release of the fitted rows. A method that suppresses or invents rows defines it."""
        return self._applied(model, source, randomness)

    def _in_order(self, rows: Source) -> Source:
        """The first rows in the input's order, where `_first_rows` gives them in another."""
        return rows

    def _holds(self, rows: Source, header: Header) -> bool:
        """Whether a release of first rows keeps the promise. `header` is the input's."""
        return True

    @abstractmethod
    def _promise(self, model: Model, header: Header, *, later: bool) -> Promise: ...

    # The shared steps.

    @classmethod
    def _from_text(cls, texts: Mapping[str, str], state: State | None = None) -> Self:
        """The method that typed options describe. A state supplies those that were left out."""
        values = cls._options_in(state) if state is not None and state.method == cls.name else {}
        for word, text in texts.items():
            declared = option_named(cls, word)
            values[declared.name] = declared.parse(text)
        for declared in options_of(cls).values():
            if declared.required and declared.name not in values:
                raise UsageError(f"{cls.name} needs {declared.flag}: {declared.help}")
        return cls(**values)

    @classmethod
    def _options_in(cls, state: State) -> dict[str, Any]:
        if unknown := [name for name in state.options if name not in options_of(cls)]:
            raise DataError(
                f"The state has the option {listed(unknown)}, which {cls.name} lacks. Upgrade "
                "weka-ppdm, or fit it again."
            )
        return dict(state.options)

    def _fit_on(self, source: Source) -> State:
        method = self._selecting_by_name(source.header, source.header)
        return method._fitted(source, method._randomness(source, None))

    def _release(
        self,
        source: Source,
        earlier: tuple[Guarantee, ...],
        drop: Selection | None,
        shuffle: bool | None,
        state: State | None,
    ) -> Pending:
        """`protect`, on any engine."""
        self._check_engine(source.engine)
        kept = source.keep(self._kept(source.header, drop, state))
        method = self._selecting_by_name(source.header, kept.header)
        pending = method._protect(kept, shuffle=shuffle, state=state)
        (own,) = pending.guarantees
        earlier = earlier if self._inherits_guarantees else ()
        return replace(pending, guarantees=(*(one._followed_by(own) for one in earlier), own))

    def _protect(
        self,
        source: Source,
        *,
        shuffle: bool | None,
        state: State | None,
        randomness: Randomness | None = None,
    ) -> Pending:
        later = state is not None
        if state is not None:
            self._check_state(state, source.header)
        randomness = randomness or self._randomness(source, state)
        state = state or self._fitted(source, randomness)
        model: Model = self._model_type(**state.arrays)
        new = self.row_relation is RowRelation.NEW and not later
        if later:
            rows = self._applied(model, source, randomness, later=True)
        else:
            rows = self._first_rows(model, source, randomness)
            self._verify(rows, source.header)
        if shuffle is None:
            shuffle = self.row_relation in _SHUFFLED
        if shuffle and not new:
            rows = shuffled(rows, randomness.keyed("shuffle"))
        elif not later:
            rows = self._in_order(rows)
        promise = self._promise(model, source.header, later=later)
        order_kept = not (shuffle or new)
        guarantee = self._guarantee(promise, rows, order_kept=order_kept, seeded=randomness.seeded)
        return Pending(rows, (guarantee,), state, new)

    def _verify(self, rows: Source, header: Header) -> None:
        if not self._holds(rows, header):
            raise DataError(
                f"{self.name} did not reach its guarantee, so nothing is released. This is a "
                "fault in weka-ppdm: please report it."
            )

    @classmethod
    def _check_engine(cls, engine: Engine) -> None:
        if engine not in cls.engines:
            raise UsageError(
                f"{cls.name} needs all the rows on one machine, so it cannot run on Spark."
            )

    def _applied(
        self, model: Model, source: Source, randomness: Randomness, *, later: bool = False
    ) -> Source:
        apply = self._apply_later if later else self._apply
        covered = self._covered(source.header)
        header = (self._later_header if later else self._fitted_header)(model, source.header)

        def protect_chunk(chunk: Chunk) -> Table:
            rows = apply(model, chunk, randomness.keyed("apply").for_rows(chunk, covered))
            return replace(rows, header=header)

        return source.map(protect_chunk, header)

    def _fitted(self, source: Source, randomness: Randomness) -> State:
        model = self._fit(source, randomness)
        return State(
            self.name, self._fitting_options(), self._state_header(source.header), vars(model)
        )

    def _randomness(self, source: Source, state: State | None) -> Randomness:
        # Two runs that shared noise at different strengths could be solved for the rows.
        settings = json.dumps([self.name, self._parameters()], sort_keys=True)
        randomness = Randomness.create(self.seed).keyed(settings)
        if state is None:
            ordered = self.row_relation is not RowRelation.NEW
            return randomness.bound_to(source, self._covered(source.header), ordered=ordered)
        for name in sorted(state.arrays):
            randomness = randomness.keyed(state.arrays[name].tobytes())
        return randomness.keyed("later rows")

    def _guarantee(
        self, promise: Promise, rows: Source, *, order_kept: bool, seeded: bool
    ) -> Guarantee:
        caveats = list(promise.caveats)
        if rows.weighted and self._keeps_weights:
            caveats.append("Row weights are left as they were, and can single a row out.")
        if order_kept and self.row_relation in _SHUFFLED:
            caveats.append("The rows' order was kept, and it can give people away: shuffle them.")
        covered = set(promise.protected)
        return Guarantee(
            method=self.name,
            model=promise.model,
            parameters=self._parameters(),
            protected=promise.protected,
            unchanged=tuple(name for name in rows.header.names if name not in covered),
            rows=rows.row_count,
            order_kept=order_kept,
            seeded=seeded,
            caveats=tuple(caveats),
        )

    def _fitting_options(self) -> dict[str, Any]:
        options = options_of(type(self)).values()
        return {one.name: getattr(self, one.name) for one in options if not one.per_run}

    def _parameters(self) -> dict[str, Any]:
        options = options_of(type(self))
        return {
            options[name].flag: value
            for name, value in self._fitting_options().items()
            if not options[name].selects and value is not None
        }

    def _selecting_by_name(self, header: Header, kept: Header) -> Self:
        """Turn positions into names: they count the input's attributes, whatever is dropped."""
        named: dict[str, Any] = {}
        for name, declared in options_of(type(self)).items():
            if declared.selects and (selection := getattr(self, name)) is not None:
                chosen = header.names_at(header.find(selection, declared.selects))
                named[name] = tuple(one for one in chosen if one in kept.positions)
        return replace(self, **named)

    def _kept(self, header: Header, drop: Selection | None, state: State | None) -> list[int]:
        """The attributes that are not dropped. Later rows lose what the first ones did."""
        names = header.names if drop is None else Table.empty(header).drop(drop).header.names
        if state is not None and set(state.header.names) < set(names):
            extra = [name for name in names if name not in state.header.positions]
            notify(f"Dropped {listed(extra)}, which the state's table did not have.")
            names = state.header.names
        return sorted(header.positions[name] for name in names)

    def _check_state(self, state: State, header: Header) -> None:
        if state.method != self.name:
            raise UsageError(f"The state was fitted by {state.method}, not by {self.name}.")
        state._check_kept()
        if set(state.arrays) != {array.name for array in fields(self._model_type)}:
            raise DataError("The state is damaged. Fit it again.")
        if difference := state.header.difference(self._state_header(header)):
            raise DataError(f"The rows do not fit the state's table: {difference}.")
        fitted = replace(self, **self._options_in(state))._selecting_by_name(header, header)
        ours = self._selecting_by_name(header, header)._fitting_options()
        for name, value in fitted._fitting_options().items():
            if ours[name] != value:
                raise UsageError(f"The state was fitted with {name} = {value}, not {ours[name]}.")
