"""What all perturbations share: each row stays one row, and only chosen attributes change."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.models import Heuristic, PrivacyModel
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.survey import Survey, survey, values_of
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Later, train_only_option
from weka_ppdm.support.errors import DataError, UsageError, listed

# For the methods that hold a matrix of attributes x attributes.
MOST_MIXED_ATTRIBUTES = 2_000


@dataclass(frozen=True, eq=False)
class Fitted:
    # Which of the selected attributes are moved. Every other array is over those alone.
    moved: Booleans


Moved = TypeVar("Moved", bound=Fitted)


@dataclass(frozen=True, kw_only=True)
class Perturbation(Method[Moved]):
    later_rows = Later.FRESH_NOISE
    engines = tuple(Engine)
    mixes_attributes: ClassVar[bool] = False
    moves: ClassVar[tuple[Kind, ...]] = (Kind.NUMERIC,)

    attributes: Selection | None = option(
        "The numeric attributes to protect. By default all are, a numeric class included.",
        default=None,
        selects=(Kind.NUMERIC,),
    )
    train_only: bool = train_only_option()

    @abstractmethod
    def exposures(self, fit: Moved, names: tuple[str, ...]) -> Iterable[str]: ...

    @property
    def passes_later_rows(self) -> bool:
        return self.train_only

    def covered(self, header: Header) -> list[int]:
        kinds = " or ".join(self.moves)
        if self.attributes is None:
            covered = header.of_kind(*self.moves)
            if not covered:
                raise DataError(
                    f"There is no {kinds} attribute, and {self.name} protects no other."
                )
        elif not (covered := header.find(self.attributes, self.moves)):
            raise UsageError(f"No {kinds} attribute is selected. Choose other attributes.")
        if self.mixes_attributes and len(covered) > MOST_MIXED_ATTRIBUTES:
            raise DataError(
                f"{self.name} takes at most {MOST_MIXED_ATTRIBUTES:,} attributes, not "
                f"{len(covered):,}. Select fewer, or use rd or noise."
            )
        return covered

    def moved_columns(self, moved: Booleans, header: Header) -> list[int]:
        return list(compress(self.covered(header), moved))

    def surveyed(self, source: Source, columns: Sequence[int], randomness: Randomness) -> Survey:
        found = survey(source, columns, randomness)
        if np.isnan(found.low).all():
            raise DataError("Every selected value is missing, so there is nothing to protect.")
        return found

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Heuristic()

    def protected(self, fit: Moved, header: Header, later: bool) -> tuple[str, ...]:
        return header.names_at(self.moved_columns(fit.moved, header))

    def caveats(self, fit: Moved, header: Header, later: bool) -> Iterator[str]:
        yield "There is no formal privacy model: nothing bounds what a reader can learn of a row."
        yield from self.exposures(fit, self.protected(fit, header, later))
        yield "Several releases of the same rows can be averaged."
        if later:
            yield "These rows were treated with a fit to other rows, which the above is about."


@dataclass(frozen=True, kw_only=True)
class Displacing(Perturbation[Moved]):
    """One that moves each number from where it was. A missing one stays missing."""

    @abstractmethod
    def learn_from(self, source: Source, survey: Survey, randomness: Randomness) -> Moved: ...

    @abstractmethod
    def move(self, fit: Moved, values: Floats, randomness: RowRandomness) -> Floats:
        """New values for attributes x rows. What it gives for a missing value is ignored."""

    def learn(self, source: Source, randomness: Randomness) -> Moved:
        found = self.surveyed(source, self.covered(source.header), randomness)
        return self.learn_from(source, found, randomness)

    def apply(self, fit: Moved, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        columns = self.moved_columns(fit.moved, chunk.table.header)
        before = values_of(chunk, columns)
        missing = np.isnan(before)
        after = np.where(missing, np.nan, self.move(fit, before, randomness))
        as_it_was = ((after == before) | missing).all(axis=0) & ~missing.all(axis=0)
        if as_it_was.any():
            row = chunk.row_numbers[as_it_was.argmax()] + 1
            raise DataError(
                f"Row {row} would come out as it went in. Raise the variance, or use scale."
            )
        return chunk.table.with_columns(dict(zip(columns, after, strict=True)))

    def caveats(self, fit: Moved, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        yield "Missing values stay missing."


def exposed(caveat: str, names: tuple[str, ...], concerned: Booleans) -> list[str]:
    """The caveat with the attributes that it concerns in place of {}, if there are any."""
    chosen = list(compress(names, concerned))
    return [caveat.format(listed(chosen, len(chosen)))] if chosen else []
