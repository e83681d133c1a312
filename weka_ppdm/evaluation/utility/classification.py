"""WEKA's classifiers, trained on either table and tested on the same real rows."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.holdout import TrainTest
from weka_ppdm.evaluation.alignment.variables import Coded
from weka_ppdm.evaluation.figures import Accuracy, Classification, NotMeasuredError
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.instances import to_instances
from weka_ppdm.support import progress
from weka_ppdm.support.cores import core_count
from weka_ppdm.support.errors import listed, quoted

CLASSIFIERS = {
    "J48": "weka.classifiers.trees.J48",
    "NaiveBayes": "weka.classifiers.bayes.NaiveBayes",
}
MOST_ROWS = 50_000
MOST_VALUES = 1_000_000
# J48 sorts each number at every node.
MOST_NUMBERS = 120_000
LEAST_SAMPLE = 1_000
MOST_LABELS = 1_000
LEAST_TEST_ROWS = 5


class Classifiers:
    """Judges releases of one table, and trains on the original only once."""

    def __init__(self, target: str | None) -> None:
        self._target = target
        self._baselines: dict[tuple[str, ...], list[float]] = {}

    def target_in(self, release: Coded) -> str:
        if self._target is None:
            raise NotMeasuredError("the original has no nominal class. Name one with --class")
        if self._target not in release.variables:
            raise NotMeasuredError(f"the release does not have the class, {quoted(self._target)}")
        if len(release.variables[self._target].labels) > MOST_LABELS:
            raise NotMeasuredError(f"the class has more than {MOST_LABELS:,} labels")
        return self._target

    def judge(self, split: TrainTest) -> Classification:
        target = self.target_in(split.release)
        usable = [
            name
            for name, one in split.original.variables.items()
            if one.kind is not Kind.STRING or name in split.release.variables
        ]
        unwieldy = [x for x in usable if len(split.original.variables[x].labels) > MOST_LABELS]
        names = tuple(name for name in usable if name not in unwieldy)
        numbers = max(1, sum(split.original.variables[name].ordered for name in names))
        affordable = min(MOST_VALUES // len(names), MOST_NUMBERS // numbers)
        size = min(MOST_ROWS, max(LEAST_SAMPLE, affordable))
        test = _with_class(split.test, target, "test rows", LEAST_TEST_ROWS).sample(size)
        original = _with_class(split.original, target, "original rows").sample(size).keep(names)
        release = _with_class(split.release, target, "released rows").sample(size)
        release = release.keep(name for name in names if name in release.variables)

        trainings = [release] if names in self._baselines else [release, original]
        after, *before = _accuracies(trainings, test, target)
        baseline = self._baselines[names] = before[0] if before else self._baselines[names]
        commonest = np.bincount(original.variables[target].codes(), original.weights).argmax()
        return Classification(
            attribute=target,
            accuracies={
                name: Accuracy(original=old, release=new)
                for name, old, new in zip(CLASSIFIERS, baseline, after, strict=True)
            },
            majority=float(np.mean(test.variables[target].values == commonest)),
            test_rows=len(test),
            original_rows=len(original),
            release_rows=len(release),
            how=_how(split, release, unwieldy),
            independent=split.independent,
        )


def _with_class(rows: Coded, target: str, role: str, least: int = 1) -> Coded:
    classes = rows.variables[target]
    if (known := classes.values < len(classes.labels)).sum() < least:
        count = f"fewer than {least}" if least > 1 else "no"
        raise NotMeasuredError(f"{count} {role} have one of the original's classes")
    return rows.take(known)


def _how(split: TrainTest, release: Coded, unwieldy: Sequence[str]) -> str:
    sentences = [split.how, "The models met the test rows raw."]
    if any(one.generalised for one in release.variables.values()):
        sentences.append("For training, each range or set was spread evenly over its values.")
    if unwieldy:
        sentences.append(f"With over {MOST_LABELS:,} labels, {listed(unwieldy)} went unused.")
    return " ".join(sentences)


def _accuracies(trainings: Sequence[Coded], test: Coded, target: str) -> list[list[float]]:
    """For each training set, each classifier's."""
    truth, accuracies = test.variables[target].values, []
    with (
        progress.step("Training J48 and NaiveBayes", len(trainings) * len(CLASSIFIERS)) as advance,
        runtime.plain_errors("train its classifiers"),
    ):
        runs = []
        for training in trainings:
            data = [_instances(rows, target) for rows in (training, test.keep(training.variables))]
            run = runtime.java_class("weka.ppdm.ClassifierRun")
            runs += [run(runtime.java_class(name)(), *data) for name in CLASSIFIERS.values()]
        with closing(runtime.run(runs, min(len(trainings), core_count()))) as results:
            for predictions in results:
                accuracies.append(float(np.mean(np.array(predictions) == truth)))
                advance(1)
    return list(np.reshape(accuracies, (len(trainings), -1)).tolist())


def _instances(rows: Coded, target: str) -> Any:
    """Dates are numbers here, and a label that the original lacks is missing."""
    attributes, columns = [], []
    for name, one in rows.variables.items():
        if one.ordered:
            attributes.append(Attribute(name))
            columns.append(one.values)
        else:
            # J48 and NaiveBayes refuse a class of one label.
            labels = tuple(map(str, range(max(2, len(one.labels)))))
            attributes.append(Attribute(name, Kind.NOMINAL, labels))
            columns.append(np.where(one.values < len(one.labels), one.values, np.nan))
    header = Header("rows", tuple(attributes), list(rows.variables).index(target))
    return to_instances(Table(header, Columns.of(columns), rows.weights)).jobject
