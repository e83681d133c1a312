"""Methods side by side: as they are typed, with lists to sweep, and run over files and repeats."""

import math
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from weka_ppdm.data.options import Option, option_named, options_of
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.evaluation.frontier import Trial
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.utility.cluster_figures import clusters_for
from weka_ppdm.methods.differential.learners.base import PrivateLearner
from weka_ppdm.methods.learner import Learner
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import SCHEMES, named
from weka_ppdm.privacy.public import DATA
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.runner.settings import from_text
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted
from weka_ppdm.workflows.holdout import notify_held_out
from weka_ppdm.workflows.reading import naming

MOST_SETTINGS = 200
_COMPARED = tuple(one for one in SCHEMES if issubclass(one, Method | PrivateLearner))


@dataclass(frozen=True)
class Contender:
    """One setting of a method, such as "rd --variance 0.2"."""

    label: str
    declaration: type[Scheme[Any]]
    texts: Mapping[str, str]
    # What was typed, which the settings of one sweep share, and this one's value of each list.
    sweep: str
    swept: Mapping[str, str] = field(default_factory=dict)

    def method(self, clusters: int, seed: int | None, repeat: int) -> Scheme[Any]:
        texts = dict(self.texts)
        if "clusters" in options_of(self.declaration):
            texts.setdefault("clusters", str(clusters))
        if (first_seed := texts.get("seed", seed)) is not None:
            texts["seed"] = str(int(first_seed) + repeat)
        return from_text(self.declaration, texts)

    def trial(self, file: Path, clusters: int, evaluations: Sequence[Evaluation]) -> Trial:
        scheme = self.method(clusters, None, 0)
        return Trial(
            *(file, self.label, clusters, evaluations, self.sweep, self.swept),
            name=scheme.name,
            epsilon=scheme.cost.epsilon if scheme.cost else None,
            of_model=not isinstance(scheme, Method),
            peeks_at_bounds=getattr(scheme, "bounds", None) == DATA,
        )


def contenders(*typed: str) -> list[Contender]:
    """Every setting of each method. Lists, as in "noise --variance 0.1,0.2", form a grid."""
    return [setting for one in typed for setting in _settings(one)]


def _settings(typed: str) -> Iterator[Contender]:
    try:
        name, *words = shlex.split(typed)
    except ValueError:
        raise UsageError(
            f"{quoted(typed)} is not a method with its options, such as 'rd --variance 0.2'."
        ) from None
    declaration = named(name, _COMPARED)
    options, lists = options_of(declaration), _lists(declaration, iter(words))
    if (count := math.prod(map(len, lists.values()))) > MOST_SETTINGS:
        raise UsageError(
            f"{quoted(typed)} has {count:,} settings, over the limit of {MOST_SETTINGS}. "
            "List fewer values."
        )
    for values in product(*lists.values()):
        texts = dict(zip(lists, values, strict=True))
        from_text(declaration, texts)
        swept = {options[key].flag: text for key, text in texts.items() if len(lists[key]) > 1}
        spelt = [word for key, text in texts.items() for word in _spelt(options[key], text)]
        label = shlex.join([name, *spelt]) if swept else typed
        yield Contender(label, declaration, texts, typed, swept)


def _lists(declaration: type[Scheme[Any]], words: Iterator[str]) -> dict[str, list[str]]:
    lists = {}
    repeated: dict[str, list[str]] = {}
    for word in words:
        if not word.startswith("--"):
            raise UsageError(
                f"Expected an option of {declaration.name}, not {quoted(word)}. Write a list of "
                "values without spaces, as in 0.1,0.2."
            )
        flag, equals, value = word.removeprefix("--").partition("=")
        declared = option_named(declaration, flag)
        text = value if equals else "true" if declared.value_type is bool else next(words, None)
        if text is None:
            raise UsageError(f"--{declared.flag} needs a value: {declared.expects}.")
        if declared.repeats:
            repeated.setdefault(declared.name, []).append(text)
            text = declared.checked(repeated[declared.name])
        elif declared.name in lists:
            raise UsageError(
                f"--{declared.flag} is given twice. To sweep it, list its values: a,b."
            )
        values = map(str.strip, text.split(",")) if _is_scalar(declared) else [text]
        lists[declared.name] = list(dict.fromkeys(values))
    return lists


def _is_scalar(declared: Option) -> bool:
    """Attributes, bounds, labels and paths have commas of their own."""
    if declared.selects or declared.canonical:
        return False
    return bool(declared.choices) or declared.value_type in (bool, int, float)


def _spelt(declared: Option, text: str) -> list[str]:
    if declared.value_type is not bool:
        return [f"--{declared.flag}", text]
    return [f"--{declared.flag}" if declared.parse(text) else f"--{declared.flag}=false"]


def compare(
    tables: Mapping[Path, Table],
    contenders: Sequence[Contender],
    cluster_counts: Sequence[int] | None,
    *,
    repeats: int,
    seed: int | None = None,
    restarts: int = 10,
    classifier: str | None = None,
    folds: int | None = None,
    refused: Callable[[str], None] | None = None,
) -> list[Trial]:
    """With a `seed`, the repeats use it and the numbers after it.

    `refused` hears of each setting that cannot protect a table, and the others then go on.
    """
    trials = []
    runs = len(tables) * len(cluster_counts or [0]) * len(contenders) * repeats
    with progress.step("Comparing", runs) as advance:

        def run(table: Table, one: Contender, evaluator: Evaluator, repeat: int) -> Evaluation:
            with progress.reported_to(None):
                evaluation = _evaluated(one.method(clusters, seed, repeat), table, evaluator)
            for part in ("clusters", "classification", "membership"):
                if why := evaluation.not_measured.get(part):
                    notify(f"Not measured for {one.declaration.name}: {part}, since {why}.")
            advance(1)
            return evaluation

        for path, table in tables.items():
            # One k for all the methods, or they would not be judged alike.
            for clusters in cluster_counts or [clusters_for(table)]:
                with naming(path):
                    evaluator = Evaluator(
                        table,
                        clusters,
                        restarts=restarts,
                        other_clusters=False,
                        classifier=classifier,
                        folds=folds,
                    )
                for one in contenders:
                    try:
                        with naming(f"{path}, {one.label}"):
                            made = [run(table, one, evaluator, at) for at in range(repeats)]
                    except DataError as error:
                        if refused is None:
                            raise
                        refused(str(error))
                        continue
                    trial = one.trial(path, clusters, made)
                    trials.append(replace(trial, has_chosen_classifier=bool(classifier)))
    return trials


def _evaluated(scheme: Scheme[Any], table: Table, evaluator: Evaluator) -> Evaluation:
    notify_held_out(scheme)
    if isinstance(scheme, Method):
        # Methods are ranked fairly only if none of them has seen the test rows.
        return evaluator.evaluate(scheme.protect(table), rerun=scheme.protect, always_rerun=True)
    assert isinstance(scheme, Learner)
    return evaluator.evaluate_learner(lambda training, test: scheme.fit(training).predict(test))
