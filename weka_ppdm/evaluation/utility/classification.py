"""WEKA's classifiers, trained on either table and tested on the same real rows."""

from collections.abc import Container, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.holdout import ModelTest, TrainTest
from weka_ppdm.evaluation.alignment.neighbours import Cloud
from weka_ppdm.evaluation.alignment.variables import Coded, Variable, sampled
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
CHOSEN = "classifier"
MODEL = "model"
_MOST_LABELLED_TESTS = 3_000
MOST_ROWS = 50_000
MOST_VALUES = 1_000_000
# J48 sorts each number at every node.
MOST_NUMBERS = 120_000
LEAST_SAMPLE = 1_000
MOST_LABELS = 1_000
LEAST_TEST_ROWS = 5


class Classifiers:
    """Judges releases of one table, and trains on the original only once."""

    def __init__(self, target: str | None, chosen: str | None = None) -> None:
        """`chosen` is a further classifier, with its options as on WEKA's command line."""
        self._target = target
        self._schemes = CLASSIFIERS | ({CHOSEN: chosen} if chosen else {})
        self._baselines: dict[tuple[object, ...], list[float]] = {}
        if chosen:
            _classifier(chosen)

    def target_in(self, release: Coded) -> str:
        if self._target is None:
            raise NotMeasuredError("the original has no nominal class. Name one with --class")
        if self._target not in release.variables:
            raise NotMeasuredError(f"the release does not have the class, {quoted(self._target)}")
        if len(release.variables[self._target].labels) > MOST_LABELS:
            raise NotMeasuredError(f"the class has more than {MOST_LABELS:,} labels")
        return self._target

    def judge(self, folds: Sequence[TrainTest]) -> Classification:
        """Over the test rows of all the folds."""
        return _pooled([self._judge(split, number) for number, split in enumerate(folds)])

    def judge_model(self, target: str, folds: Sequence[ModelTest]) -> Classification:
        """On the rows that `judge` tests on. The classifiers, on raw rows, are the reference."""
        return _pooled([self._judge_model(target, x, number) for number, x in enumerate(folds)])

    def _judge_model(self, target: str, split: ModelTest, fold: int) -> Classification:
        names, _, size = _affordable(split.original, ())
        test = _with_class(split.test, target, "test rows", LEAST_TEST_ROWS).sample(size)
        original = _with_class(split.original, target, "original rows").sample(size).keep(names)
        if (key := (names, fold, len(test))) not in self._baselines:
            [self._baselines[key]] = _accuracies(
                [(original, test)], target, [*self._schemes.values()]
            )
        raw = dict(zip(self._schemes, self._baselines[key], strict=True))
        known = split.predicted[_has_class(split.test, target)]
        right = known[sampled(len(known), size)] == test.variables[target].values
        reference = CHOSEN if CHOSEN in raw else "J48"
        return Classification(
            attribute=target,
            accuracies={MODEL: Accuracy(original=raw[reference], release=float(right.mean()))},
            majority=_majority(original, test, target),
            test_rows=len(test),
            original_rows=len(original),
            release_rows=0,
            how="The model was learned without the test rows, and met them raw.",
            independent=True,
        )

    def _judge(self, split: TrainTest, fold: int) -> Classification:
        target = self.target_in(split.release)
        names, unwieldy, size = _affordable(split.original, split.release.variables)
        test = _with_class(split.test, target, "test rows", LEAST_TEST_ROWS).sample(size)
        original = _with_class(split.original, target, "original rows").sample(size).keep(names)
        release = _with_class(split.release, target, "released rows").sample(size)
        release = release.keep(name for name in names if name in release.variables)

        if labelled := [
            x for x, one in release.variables.items() if _is_labelled(one) and x != target
        ]:
            test = test.sample(_MOST_LABELLED_TESTS)
        key, trials = (names, fold, len(test)), [_as_released(release, test, original, labelled)]
        trials += [] if key in self._baselines else [(original, test)]
        after, *before = _accuracies(trials, target, list(self._schemes.values()))
        baseline = self._baselines[key] = before[0] if before else self._baselines[key]
        return Classification(
            attribute=target,
            accuracies={
                name: Accuracy(original=old, release=new)
                for name, old, new in zip(self._schemes, baseline, after, strict=True)
            },
            majority=_majority(original, test, target),
            test_rows=len(test),
            original_rows=len(original),
            release_rows=len(release),
            how=_how(split, release, unwieldy),
            independent=split.independent,
        )


def _pooled(found: Sequence[Classification]) -> Classification:
    mean = partial(fmean, weights=[one.test_rows for one in found])
    accuracies = {
        name: Accuracy(
            original=mean([one.accuracies[name].original for one in found]),
            release=mean([one.accuracies[name].release for one in found]),
        )
        for name in found[0].accuracies
    }
    majority, rows = mean([x.majority for x in found]), sum(x.test_rows for x in found)
    pooled = replace(found[0], accuracies=accuracies, majority=majority, test_rows=rows)
    return pooled if len(found) > 1 else found[0]


def _affordable(
    original: Coded, released: Container[str]
) -> tuple[tuple[str, ...], list[str], int]:
    """The attributes to train on, those that have too many labels, and the most rows."""
    variables = original.variables
    usable = [x for x, one in variables.items() if one.kind is not Kind.STRING or x in released]
    unwieldy = [x for x in usable if len(variables[x].labels) > MOST_LABELS]
    names = tuple(name for name in usable if name not in unwieldy)
    numbers = max(1, sum(variables[name].ordered for name in names))
    affordable = min(MOST_VALUES // len(names), MOST_NUMBERS // numbers)
    return names, unwieldy, min(MOST_ROWS, max(LEAST_SAMPLE, affordable))


def _majority(original: Coded, test: Coded, target: str) -> float:
    commonest = np.bincount(original.variables[target].codes(), original.weights).argmax()
    return float(np.mean(test.variables[target].values == commonest))


def _has_class(rows: Coded, target: str) -> Booleans:
    classes = rows.variables[target]
    return classes.values < len(classes.labels)


def _with_class(rows: Coded, target: str, role: str, least: int = 1) -> Coded:
    if (known := _has_class(rows, target)).sum() < least:
        count = f"fewer than {least}" if least > 1 else "no"
        raise NotMeasuredError(f"{count} {role} have one of the original's classes")
    return rows.take(known)


def _is_labelled(one: Variable) -> bool:
    return one.generalised and one.shown is not None


def _as_released(
    release: Coded, test: Coded, real: Coded, labelled: Sequence[str]
) -> tuple[Coded, Coded]:
    """A learner sees a range or a set as a label like any other, and so must its test rows."""
    if not labelled:
        return release, test
    middles = {
        x: one if one.middles is None else replace(one, values=one.middles)
        for x, one in release.keep(labelled).variables.items()
    }
    real = real.keep(labelled)
    nearest = Cloud.of(Coded(middles, release.weights), real).nearest_rows(Cloud.of(test, real))
    trained, tested = dict(release.variables), dict(test.variables)
    for name in labelled:
        shown = trained[name].shown
        assert shown is not None
        labels = tuple(map(str, range(int(np.nanmax(shown)) + 1)))
        trained[name] = Variable(Kind.NOMINAL, labels, shown)
        tested[name] = trained[name].take(nearest)
    return Coded(trained, release.weights), Coded(tested, test.weights)


def _how(split: TrainTest, release: Coded, unwieldy: Sequence[str]) -> str:
    sentences = [split.how, "The models met the test rows raw."]
    if any(map(_is_labelled, release.variables.values())):
        sentences[1] = (
            "The release's models learnt its ranges and sets as labels, and each test row got "
            "those of the nearest released row."
        )
    if unwieldy:
        sentences.append(f"With over {MOST_LABELS:,} labels, {listed(unwieldy)} went unused.")
    return " ".join(sentences)


def _classifier(command: str) -> Any:
    """The short form of a class, such as .IBk or IBk, will do."""
    if command in CLASSIFIERS.values():
        # WEKA's search by name reads every class that it has.
        return runtime.java_class(command)()
    with runtime.plain_errors(f"set up the classifier {quoted(command)}"):
        name, *options = runtime.java_class("weka.core.Utils").splitOptions(command) or [""]
        return runtime.java_class("weka.classifiers.AbstractClassifier").forName(name, options)


def _accuracies(
    trials: Sequence[tuple[Coded, Coded]], target: str, schemes: Sequence[str]
) -> list[list[float]]:
    """For each pair of training and test rows, each classifier's."""
    truth, accuracies = trials[0][1].variables[target].values, []
    with (
        progress.step("Training the classifiers", len(trials) * len(schemes)) as advance,
        runtime.plain_errors("train its classifiers"),
    ):
        runs = []
        for training, test in trials:
            data = [_instances(rows, target) for rows in (training, test.keep(training.variables))]
            run = runtime.java_class("weka.ppdm.ClassifierRun")
            runs += [run(_classifier(scheme), *data) for scheme in schemes]
        with closing(runtime.run(runs, min(len(trials), core_count()))) as results:
            for predictions in results:
                accuracies.append(float(np.mean(np.array(predictions) == truth)))
                advance(1)
    return list(np.reshape(accuracies, (len(trials), -1)).tolist())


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
