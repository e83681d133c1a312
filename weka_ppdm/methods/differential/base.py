"""What the differentially private methods share: nothing leaves them that was not paid for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Floats
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.method import Method, Model, Promise
from weka_ppdm.privacy import public, ranges
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

LABELS_HELP = (
    "Public labels, for attributes whose own were read from the rows. Any other value counts "
    "as missing."
)


class Neighbours(StrEnum):
    """The tables that a release cannot tell apart."""

    ADD_REMOVE = "add-remove"
    REPLACE = "replace-one"


@dataclass(frozen=True, kw_only=True)
class PrivateMethod(Method[Model]):
    neighbours: ClassVar[Neighbours]
    _usable: ClassVar[tuple[Kind, ...]] = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
    # An earlier Guarantee tells of the rows without noise: their number, and what they expose.
    _inherits_guarantees = False
    _keeps_weights = False
    engines = tuple(Engine)

    epsilon: float = option(
        "The privacy budget. Smaller is more private.", default=1.0, at_least=1e-3, at_most=1e6
    )
    bounds: public.Bounds | None = public.bounds_option(
        "Public bounds, which must not be read from the data. Values outside them are clipped."
    )
    attributes: Selection | None = option(
        "The attributes to use. The others are left out of the release.",
        default=None,
        selects=(Kind.NUMERIC, Kind.NOMINAL, Kind.DATE, Kind.STRING),
    )

    def _given_labels(self, header: Header) -> dict[str, tuple[str, ...]]:
        return public.labels_for(getattr(self, "labels", None), header)

    def _default_attributes(self, header: Header) -> list[int]:
        return list(range(len(header.attributes)))

    def _covered(self, header: Header) -> list[int]:
        if self.attributes is None:
            covered = self._default_attributes(header)
        else:
            covered = header.find(self.attributes)
        if not covered:
            raise DataError(f"There is no {self._usable[0]} attribute for {self.name} to use.")
        labelled = self._given_labels(header)
        for attribute in (header.attributes[index] for index in covered):
            if attribute.name not in labelled:
                self._check_public(attribute)
        return covered

    def _check_public(self, attribute: Attribute) -> None:
        name = quoted(attribute.name)
        if attribute.kind not in self._usable:
            raise UsageError(
                f"{self.name} cannot protect {name}, which is {attribute.kind}, and passes nothing "
                "through. Drop it, or select the other attributes."
            )
        if attribute.labels_inferred:
            raise UsageError(
                f"The labels of {name} were read from the rows, so they are not public. Give them "
                f"with labels ({public.LABELS_FORM}), or drop the attribute."
            )

    def _state_header(self, header: Header) -> Header:
        """The attributes that are used, with public labels only."""
        labelled, used = self._given_labels(header), header.keep(self._covered(header))
        attributes = tuple(
            Attribute(one.name, Kind.NOMINAL, labelled[one.name], weight=one.weight)
            if one.name in labelled
            else one
            for one in used.attributes
        )
        return replace(used, attributes=attributes)

    def _output_header(self, header: Header) -> Header:
        return super()._output_header(self._state_header(header))

    def _values(self, chunk: Chunk) -> Floats:
        """The attributes that are used x rows, with indices into the public labels."""
        header = chunk.table.header
        labelled, columns = self._given_labels(header), []
        for index in self._covered(header):
            attribute, column = header.attributes[index], chunk.table.columns[index]
            if attribute.name in labelled:
                codes = {label: code for code, label in enumerate(labelled[attribute.name])}
                if attribute.kind is Kind.STRING:
                    column = np.array([codes.get(text, np.nan) for text in column], dtype=float)
                else:
                    recoded = np.array(
                        [*(codes.get(one, np.nan) for one in attribute.labels), np.nan]
                    )
                    column = recoded[np.nan_to_num(column, nan=-1).astype(int)]
            columns.append(column)
        return np.array(columns, dtype=float)

    def _bounded(self, header: Header) -> list[int]:
        return [one for one in self._covered(header) if header.attributes[one].kind in ORDERED]

    def _with_dates_cut(self, header: Header, columns: Sequence[Floats]) -> Table:
        """Drawn dates are finer than most patterns, and a wider one would change the header."""
        columns = list(columns)
        for index in header.of_kind(Kind.DATE):
            columns[index] = DatePattern(header.attributes[index].date_pattern).cut(columns[index])
        return Table(header, Columns.of(columns))

    def _notify_clipped(self, source: Source, bounds: Floats) -> None:
        columns = self._bounded(source.header)

        def count(chunk: Chunk) -> Any:
            values = chunk.table.stack(columns)
            return ((values < bounds[0, :, None]) | (values > bounds[1, :, None])).any(axis=0).sum()

        if clipped := source.total(count, "Checking bounds"):
            notify(f"{clipped:,} rows were clipped to the bounds. This count is not private.")

    def _caveats(self) -> list[str]:
        return [
            "Epsilon counts rows: a person with several rows is promised less. It promises nothing "
            "through an earlier step that was fitted on the rows, where one can change them all. "
            "Each further release of these rows adds its own epsilon.",
            "The header (names, types, labels, date patterns and attribute weights) and the bounds "
            "that were given are taken to be public. Row weights are ignored.",
        ]


@dataclass(frozen=True, eq=False)
class Box:
    # Low and high x the numeric and date attributes.
    bounds: Floats
    estimated: Booleans


Boxed = TypeVar("Boxed", bound=Box)


@dataclass(frozen=True, kw_only=True)
class CentralMethod(PrivateMethod[Boxed]):
    """Sees all the rows, and releases only what follows from noisy statistics."""

    neighbours = Neighbours.ADD_REMOVE
    # WEKA saves the input's header with a model, and there a header holds every string and table.
    accepts = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)

    bounds_share: float = option(
        "The share of epsilon that estimates bounds, if any were not given.",
        default=0.2,
        at_least=0.01,
        at_most=0.9,
    )

    def _box(self, source: Source, randomness: Randomness) -> tuple[Box, Budget]:
        """The bounds, and the budget that is left after them."""
        columns = self._bounded(source.header)
        given = public.bounds_for(self.bounds, source.header, columns)
        budget = Budget.of(self.epsilon, randomness.keyed("budget"))
        bounds, rest = ranges.completed(given, source, columns, budget, self.bounds_share)
        self._notify_clipped(source, bounds)
        return Box(bounds, np.isnan(given[0])), rest

    def _promise(self, model: Boxed, header: Header, *, later: bool) -> Promise:
        if later:
            caveat = "These are later rows, for testing. They are not protected: do not publish."
            return Promise("none", (), (caveat,))
        caveats = self._caveats()
        names = np.array(header.names_at(self._bounded(header)), dtype=object)[model.estimated]
        if len(names):
            share = f"{self.bounds_share:.0%} of epsilon"
            caveats.append(f"{share} went on estimating the bounds of {listed(list(names))}.")
        promised = f"{self.epsilon!r}-differential privacy (pure), for one added or removed row"
        return Promise(promised, header.names_at(self._covered(header)), tuple(caveats))
