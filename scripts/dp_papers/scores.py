"""Run each algorithm on a data set, and score its centres against plain k-means."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scripts.clustering_data import DataSet, f_measure
from weka_ppdm.data.columns import Floats
from weka_ppdm.evaluation.utility.centres import assigned

READINGS = ("lloyd", "subsets", "plusplus", "grid", "outliers")
SCHEDULES = ("uniform", "halving")
# auto has a schedule of its own.
AUTO = ("auto", "uniform")
VARIANTS = (AUTO, *((name, schedule) for name in READINGS for schedule in SCHEDULES))

Variant = tuple[str, str]


class Scores(NamedTuple):
    """Each is data sets x epsilons x draws."""

    f_measure: Floats
    # Over the NICV of plain k-means.
    log_nicv: Floats


def measured(
    sets: Sequence[DataSet], epsilons: Sequence[float], seeds: Sequence[int]
) -> dict[Variant, Scores]:
    scores = np.array([_measured(data, epsilons, seeds) for data in sets])
    return {
        variant: Scores(*np.moveaxis(scores[:, index], -1, 0))
        for index, variant in enumerate(VARIANTS)
    }


def _measured(data: DataSet, epsilons: Sequence[float], seeds: Sequence[int]) -> Floats:
    points = data.points()
    plain, plain_nicv = assigned(points, data.plain_centres())

    def score(algorithm: str, schedule: str, epsilon: float, seed: int) -> tuple[float, float]:
        centres = data.private_centres(
            algorithm=algorithm, schedule=schedule, epsilon=epsilon, seed=seed
        )
        members, nicv = assigned(points, centres)
        return f_measure(plain, members), np.log(nicv / plain_nicv)

    return np.array(
        [
            [[score(*one, epsilon, seed) for seed in seeds] for epsilon in epsilons]
            for one in VARIANTS
        ]
    )
