"""Real rows that a release was not made from, or whose released rows can be set aside."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import pairing
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, Notice, PPDMError, listed

Rerun = Callable[[Table], Release]
# From training rows and test rows, a label for each of the latter.
Predictor = Callable[[Table, Table], Sequence[object]]

GIVE_TEST_ROWS = "Give real rows that the release was not made from, with evaluate --test"


@dataclass(frozen=True)
class TrainTest:
    """`release` stands for the rows of `original`, and none of it for a row of `test`."""

    original: Coded
    release: Coded
    test: Coded
    how: str
    # Whether the method never saw the test rows.
    independent: bool = True
    why_no_outsiders: str | None = None


@dataclass(frozen=True)
class ModelTest:
    """What a model that was learned from `original` says of `test`."""

    original: Coded
    test: Coded
    # For each test row, a place among the class's labels, or NaN for any other answer.
    predicted: Floats


def given(original: Coded, release: Coded, test: Table) -> TrainTest:
    rows = recoded(test, original)
    needed = [x for x, one in original.variables.items() if one.kind is not Kind.STRING]
    if absent := [
        x for x in dict.fromkeys([*needed, *release.variables]) if x not in rows.variables
    ]:
        raise DataError(
            f"The test rows lack {listed(absent)}, or have another type there. They need the "
            "original's attributes."
        )
    return TrainTest(original, release, rows, "The test rows were given.")


def paired(
    table: Table, original: Coded, release: Coded, sources: Integers, *, grouped: bool
) -> TrainTest:
    held = _held_out(table, original)
    # In the original's order, so that a shuffle alone changes no sample and no model.
    order = np.argsort(sources, kind="stable")
    kept = order[~held[sources[order]]]
    if not len(kept):
        raise NotMeasuredError("the release has too few rows to hold any out")
    return TrainTest(
        original.take(~held),
        release.take(kept),
        original.take(held),
        "A third of the rows were left out of both trainings, though the method had seen them.",
        independent=False,
        why_no_outsiders=f"every row has shaped its group. {GIVE_TEST_ROWS}" if grouped else None,
    )


def protected_again(
    table: Table, original: Coded, rerun: Rerun, fold: int = 2, folds: int = 3
) -> TrainTest:
    held = _held_out(table, original, fold, folds)
    try:
        # The owner has had the notices of the real run.
        with (
            warnings.catch_warnings(action="ignore", category=Notice),
            progress.step("Protecting two thirds of the rows again"),
        ):
            release = rerun(table.take(~held))
    except PPDMError as error:
        reason = str(error).rstrip(".")
        raise NotMeasuredError(f"two thirds of the rows cannot be protected: {reason}") from error
    training, grouped = original.take(~held), pairing.grouped(release.guarantees)
    return TrainTest(
        training,
        recoded(release.table, training, release.source_rows, grouped),
        original.take(held),
        "A third of the rows were held out, and the rest were protected again for this test.",
    )


def learned(
    table: Table, original: Coded, target: str, predictor: Predictor, fold: int = 2, folds: int = 3
) -> ModelTest:
    """The rows are parted as for `protected_again`."""
    held = _held_out(table, original, fold, folds)
    try:
        answers = predictor(table.take(~held), table.take(held))
    except DataError as error:
        raise NotMeasuredError(f"no model can be learned: {str(error).rstrip('.')}") from error
    places: dict[object, int] = {x: at for at, x in enumerate(original.variables[target].labels)}
    predicted = np.array([places.get(label, np.nan) for label in answers], float)
    return ModelTest(original.take(~held), original.take(held), predicted)


def _held_out(table: Table, original: Coded, fold: int = 2, folds: int = 3) -> Booleans:
    """Always the same part of the rows, with its share of each class."""
    if len(table) < folds:
        raise NotMeasuredError("the original has too few rows to hold any out")
    keys = [np.random.default_rng(0).random(len(table))]
    if (name := pairing.nominal_class(table.header)) is not None:
        keys.append(original.variables[name].values)
    held = np.zeros(len(table), bool)
    held[np.lexsort(keys)[fold::folds]] = True
    return held
