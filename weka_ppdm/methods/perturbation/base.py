"""What all perturbations share: they move each row's numeric values, and nothing else."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.data.guarantee import HEURISTIC
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.methods.method import Method, Promise
from weka_ppdm.methods.perturbation.survey import Survey, survey, values_of
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.traits import Later, RowRelation
from weka_ppdm.support.errors import DataError, UsageError, listed

# For the methods that hold a matrix of attributes x attributes.
MOST_MIXED_ATTRIBUTES = 2_000


@dataclass(frozen=True, eq=False)
class Fitted:
    # Which of the selected attributes are moved. Every other array is over those alone.
    moved: Booleans


Model = TypeVar("Model", bound=Fitted)


@dataclass(frozen=True, kw_only=True)
class Perturbation(Method[Model]):
    row_relation = RowRelation.PERTURBED
    later_rows = Later.FRESH_NOISE
    engines = tuple(Engine)
    _mixes_attributes: ClassVar[bool] = False
    _moves_without_noise: ClassVar[bool] = False
    _remedy: ClassVar[str] = "Raise the variance, or use scale."

    attributes: Selection | None = option(
        "The numeric attributes to protect. By default all are, a numeric class included.",
        default=None,
        selects=(Kind.NUMERIC,),
    )
    train_only: bool = option(
        "Add no noise to later rows, such as a test set's. Those rows are then not protected.",
        default=False,
        per_run=True,
    )

    @abstractmethod
    def _learn(self, source: Source, survey: Survey, randomness: Randomness) -> Model: ...

    @abstractmethod
    def _move(self, model: Model, values: Floats, randomness: RowRandomness) -> Floats:
        """New values for attributes x rows. What it gives for a missing value is ignored."""

    @abstractmethod
    def _caveats(self, model: Model, names: tuple[str, ...]) -> list[str]: ...

    def _move_without_noise(self, model: Model, values: Floats) -> Floats:
        return values

    def _covered(self, header: Header) -> list[int]:
        if self.attributes is None:
            covered = header.of_kind(Kind.NUMERIC)
            if not covered:
                raise DataError(
                    f"There is no numeric attribute, and {self.name} protects no other."
                )
        elif not (covered := header.find(self.attributes, [Kind.NUMERIC])):
            raise UsageError("No numeric attribute is selected. Choose other attributes.")
        if self._mixes_attributes and len(covered) > MOST_MIXED_ATTRIBUTES:
            raise DataError(
                f"{self.name} takes at most {MOST_MIXED_ATTRIBUTES:,} attributes, not "
                f"{len(covered):,}. Select fewer, or use rd or noise."
            )
        return covered

    def _moved_columns(self, moved: Booleans, header: Header) -> list[int]:
        return list(compress(self._covered(header), moved))

    def _fit(self, source: Source, randomness: Randomness) -> Model:
        found = survey(source, self._covered(source.header), randomness)
        if np.isnan(found.low).all():
            raise DataError("Every selected value is missing, so there is nothing to protect.")
        return self._learn(source, found, randomness)

    def _apply(self, model: Model, chunk: Chunk, randomness: RowRandomness) -> Table:
        columns = self._moved_columns(model.moved, chunk.table.header)
        before = values_of(chunk, columns)
        missing = np.isnan(before)
        after = np.where(missing, np.nan, self._move(model, before, randomness))
        as_it_was = ((after == before) | missing).all(axis=0) & ~missing.all(axis=0)
        if as_it_was.any():
            row = chunk.row_numbers[as_it_was.argmax()] + 1
            raise DataError(f"Row {row} would come out as it went in. {self._remedy}")
        return chunk.table.with_columns(dict(zip(columns, after, strict=True)))

    def _apply_later(self, model: Model, chunk: Chunk, randomness: RowRandomness) -> Table:
        if not self.train_only:
            return self._apply(model, chunk, randomness)
        columns = self._moved_columns(model.moved, chunk.table.header)
        before = values_of(chunk, columns)
        after = np.where(np.isnan(before), np.nan, self._move_without_noise(model, before))
        return chunk.table.with_columns(dict(zip(columns, after, strict=True)))

    def _promise(self, model: Model, header: Header, *, later: bool) -> Promise:
        names = header.names_at(self._moved_columns(model.moved, header))
        if later and self.train_only:
            caveat = "These rows got no noise (train-only). They are not protected: do not publish."
            return Promise("none", names if self._moves_without_noise else (), (caveat,))
        caveats = (
            "There is no formal privacy model: nothing bounds what a reader can learn of a row.",
            *self._caveats(model, names),
            "Missing values stay missing, and several releases of the same rows can be averaged.",
        )
        if later:
            caveats += (
                "These rows were treated with a fit to other rows, which the above is about.",
            )
        return Promise(HEURISTIC, names, caveats)


def exposed(caveat: str, names: tuple[str, ...], concerned: Booleans) -> list[str]:
    """The caveat with the attributes that it concerns in place of {}, if there are any."""
    chosen = list(compress(names, concerned))
    return [caveat.format(listed(chosen, len(chosen)))] if chosen else []
