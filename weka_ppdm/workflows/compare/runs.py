"""Run methods over files, numbers of clusters and repeats."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from weka_ppdm.data.table import Table
from weka_ppdm.evaluation import Evaluation, Evaluator
from weka_ppdm.evaluation.frontier import Trial
from weka_ppdm.support import progress
from weka_ppdm.support.errors import notify
from weka_ppdm.workflows.compare.contenders import Contender
from weka_ppdm.workflows.reading import naming


def compare(
    tables: Mapping[Path, Table],
    contenders: Sequence[Contender],
    cluster_counts: Sequence[int],
    *,
    repeats: int,
    seed: int | None = None,
    restarts: int = 10,
) -> list[Trial]:
    """With a `seed`, the repeats use it and the numbers after it."""
    outcomes = []
    runs = len(tables) * len(cluster_counts) * len(contenders) * repeats
    with progress.step("Comparing", runs) as advance:

        def run(table: Table, one: Contender, evaluator: Evaluator, repeat: int) -> Evaluation:
            method = one.method(clusters, seed, repeat)
            with progress.reported_to(None):
                # Methods are ranked fairly only if none of them has seen the test rows.
                evaluation = evaluator.evaluate(
                    method.protect(table), rerun=method.protect, always_rerun=True
                )
            for part in ("clusters", "classification", "membership"):
                if why := evaluation.not_measured.get(part):
                    notify(f"Not measured for {one.declaration.name}: {part}, since {why}.")
            advance(1)
            return evaluation

        for path, table in tables.items():
            for clusters in cluster_counts:
                with naming(path):
                    evaluator = Evaluator(table, clusters, restarts=restarts)
                    for one in contenders:
                        made = [run(table, one, evaluator, repeat) for repeat in range(repeats)]
                        outcomes.append(
                            Trial(path, one.label, clusters, made, one.sweep, one.swept)
                        )
    return outcomes
