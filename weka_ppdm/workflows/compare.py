"""Run methods over files, numbers of clusters and repeats, and summarise each setting."""

import shlex
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weka_ppdm import progress
from weka_ppdm.errors import UsageError, quoted
from weka_ppdm.evaluation import Evaluation, Evaluator
from weka_ppdm.methods.method import Method
from weka_ppdm.parameters import option_named, options_of
from weka_ppdm.registry import method_named
from weka_ppdm.table import Table
from weka_ppdm.workflows.reading import naming

MEASURES = (
    "agreement",
    "adjusted_rand",
    "accuracy_after",
    "centre_agreement",
    "nicv_ratio",
    "linkage",
    "reconstruction",
)


@dataclass(frozen=True)
class Contender:
    """A method as it was typed, such as "rd --variance 0.2"."""

    label: str
    declaration: type[Method[Any]]
    texts: Mapping[str, str]

    @classmethod
    def parse(cls, typed: str) -> "Contender":
        try:
            name, *words = shlex.split(typed)
        except ValueError:
            raise UsageError(
                f"{quoted(typed)} is not a method with its options, such as 'rd --variance 0.2'."
            ) from None
        declaration = method_named(name)
        texts = dict(_options(declaration, iter(words)))
        declaration._from_text(texts)
        return cls(typed, declaration, texts)

    def method(self, clusters: int, seed: int | None, repeat: int) -> Method[Any]:
        texts = dict(self.texts)
        if "clusters" in options_of(self.declaration):
            texts.setdefault("clusters", str(clusters))
        if (first_seed := texts.get("seed", seed)) is not None:
            texts["seed"] = str(int(first_seed) + repeat)
        return self.declaration._from_text(texts)


@dataclass(frozen=True)
class Spread:
    mean: float
    # The sample standard deviation over the repeats. One repeat has none.
    deviation: float | None


@dataclass(frozen=True)
class Outcome:
    file: Path
    method: str
    clusters: int
    evaluations: Sequence[Evaluation]

    def spread(self, measure: str) -> Spread | None:
        values = [getattr(evaluation, measure) for evaluation in self.evaluations]
        if None in values:
            return None
        deviation = statistics.stdev(values) if len(values) > 1 else None
        return Spread(statistics.fmean(values), deviation)


def compare(
    tables: Mapping[Path, Table],
    contenders: Sequence[Contender],
    cluster_counts: Sequence[int],
    *,
    repeats: int,
    seed: int | None = None,
    restarts: int = 10,
) -> list[Outcome]:
    """With a `seed`, the repeats use it and the numbers after it."""
    outcomes = []
    runs = len(tables) * len(cluster_counts) * len(contenders) * repeats
    with progress.step("Comparing", runs) as advance:

        def run(table: Table, method: Method[Any], evaluator: Evaluator) -> Evaluation:
            with progress.reported_to(None):
                evaluation = evaluator.evaluate(method.protect(table))
            advance(1)
            return evaluation

        for path, table in tables.items():
            for clusters in cluster_counts:
                with naming(path):
                    evaluator = Evaluator(table, clusters, restarts=restarts)
                    for one in contenders:
                        methods = [one.method(clusters, seed, repeat) for repeat in range(repeats)]
                        evaluations = [run(table, method, evaluator) for method in methods]
                        outcomes.append(Outcome(path, one.label, clusters, evaluations))
    return outcomes


def _options(declaration: type[Method[Any]], words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if not word.startswith("--"):
            raise UsageError(f"Expected an option of {declaration.name}, not {quoted(word)}.")
        flag, equals, value = word.removeprefix("--").partition("=")
        declared = option_named(declaration, flag)
        text = value if equals else "true" if declared.value_type is bool else next(words, None)
        if text is None:
            raise UsageError(f"--{declared.flag} needs a value: {declared.expects}.")
        yield declared.name, text
