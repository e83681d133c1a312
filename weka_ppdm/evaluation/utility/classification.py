"""WEKA's classifiers, trained on either table and tested on the same real rows."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.holdout import TrainTest
from weka_ppdm.evaluation.alignment.neighbours import Cloud
from weka_ppdm.evaluation.alignment.variables import Coded, Variable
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
        found = [self._judge(split, number) for number, split in enumerate(folds)]
        mean = partial(fmean, weights=[one.test_rows for one in found])
        accuracies = {
            name: Accuracy(
                original=mean([one.accuracies[name].original for one in found]),
                release=mean([one.accuracies[name].release for one in found]),
            )
            for name in self._schemes
        }
        majority, rows = mean([x.majority for x in found]), sum(x.test_rows for x in found)
        pooled = replace(found[0], accuracies=accuracies, majority=majority, test_rows=rows)
        return pooled if len(found) > 1 else found[0]

    def _judge(self, split: TrainTest, fold: int) -> Classification:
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

        if labelled := [
            x for x, one in release.variables.items() if _is_labelled(one) and x != target
        ]:
            test = test.sample(_MOST_LABELLED_TESTS)
        key, trials = (names, fold, len(test)), [_as_released(release, test, original, labelled)]
        trials += [] if key in self._baselines else [(original, test)]
        after, *before = _accuracies(trials, target, list(self._schemes.values()))
        baseline = self._baselines[key] = before[0] if before else self._baselines[key]
        commonest = np.bincount(original.variables[target].codes(), original.weights).argmax()
        return Classification(
            attribute=target,
            accuracies={
                name: Accuracy(original=old, release=new)
                for name, old, new in zip(self._schemes, baseline, after, strict=True)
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
