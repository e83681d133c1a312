"""Rerun the experiment of Li, Wang, Zhang, Wu and Song (2013), and say which of its claims hold.

The paper does not say what its labels are, so a tenth of the rows are labelled in three ways: by
grouping that tenth (elm-anonymity's default), by salary, and by MDAV's groups of all the rows.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from scripts.claims import parse_with_draws, print_verdicts, with_error
from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.elm.learners import bagged, vote
from weka_ppdm.methods.anonymity.elm.seeds import UNLABELLED, grouped_sample, machine_inputs
from weka_ppdm.methods.anonymity.elm.steps import elm_groups
from weka_ppdm.methods.blocks import centres_of
from weka_ppdm.methods.mdav import mdav

QUASI = ("age", "fnlwgt", "education-num")
ROWS = (500, 1000)
KS = (3, 5, 10)
RATES = (0.1, 0.2, 0.3, 0.4, 0.5)
LABELS = ("grouped", "salary", "mdav")

# A value for each draw, by measure.
Measures = dict[str, Floats]


def loss(points: Floats, groups: Integers) -> float:
    return 100 * float(np.mean((points - centres_of(points, groups)[groups]) ** 2))


def one_draw(values: Floats, salary: Integers, k: int, seed: int) -> Iterator[tuple[str, float]]:
    """All runs share their rows and their random starts, so differences between them are paired."""
    points = (values - values.mean(axis=0)) / values.std(axis=0)
    start = time.process_time()
    groups = mdav(points, k)
    yield "mdav ms", 1000 * (time.process_time() - start)
    yield "mdav loss", loss(points, groups)
    random = np.random.default_rng([seed, 1])
    grouped = grouped_sample(points, k, random)
    seeds, inputs = grouped != UNLABELLED, machine_inputs(points)
    nearest = cdist(points, centres_of(points[seeds], grouped[seeds])).argmin(axis=1)
    for name, truth in zip(
        LABELS, (np.where(seeds, grouped, nearest), salary, groups), strict=True
    ):
        machines = bagged(inputs[seeds], truth[seeds], random)
        right = [machine.predict(inputs[~seeds]) == truth[~seeds] for machine in machines]
        yield f"{name} single", 100 * float(np.mean(right))
        yield f"{name} bagged", 100 * np.mean(vote(machines, inputs[~seeds])[0] == truth[~seeds])
        for rate in RATES:
            labels, start = np.where(seeds, truth, UNLABELLED), time.process_time()
            found = elm_groups(points, labels, k, rate, np.random.default_rng([seed, 2]))
            yield f"{name} {rate} ms", 1000 * (time.process_time() - start)
            yield f"{name} {rate} loss", loss(points, found)


def measured(adult: ppdm.Table, rows: int, k: int, seeds: Iterable[int]) -> Measures:
    values, salary = adult.to_numpy(QUASI), adult.columns[len(adult.header.names) - 1].astype(int)
    found = defaultdict(list)
    for seed in seeds:
        sample = np.random.default_rng(seed).choice(len(adult), rows, replace=False)
        for name, value in one_draw(values[sample], salary[sample], k, seed):
            found[name].append(value)
    measures = {name: np.array(draws) for name, draws in found.items()}
    for name in LABELS:
        first, last = (measures[f"{name} {rate} loss"] for rate in (RATES[0], RATES[-1]))
        measures[f"{name} gain"] = first - last
    return measures


def tabulate(
    title: str, settings: dict[tuple[int, int], Measures], columns: dict[str, str], digits: int
) -> None:
    lines = (
        [f"{rows:,} rows, k = {k}", *(with_error(of[name], digits) for name in columns.values())]
        for (rows, k), of in settings.items()
    )
    print_table([title, *columns], lines)


def report(settings: dict[tuple[int, int], Measures]) -> None:
    for title, unit, digits in ("Loss", "loss", 2), ("CPU time, ms", "ms", 1):
        rates = {f"{rate:.0%} labelled": f"grouped {rate} {unit}" for rate in RATES}
        tabulate(title, settings, {"MDAV": f"mdav {unit}", **rates}, digits)
    gains = {f"{name} labels": f"{name} gain" for name in LABELS}
    tabulate("Loss at 10% less loss at 50%", settings, gains, 2)
    learners = {
        f"{name}, {how}": f"{name} {how}" for name in LABELS for how in ("single", "bagged")
    }
    tabulate("Accuracy, %", settings, learners, 1)

    every, default = settings.values(), f"grouped {RATES[-1]}"
    losses = [[settings[rows, k][f"{default} loss"] for k in KS] for rows in ROWS]
    claims = {"Loss rises with k": [high - low for one in losses for low, high in pairwise(one)]}
    for name in LABELS:
        claims[f"More seeds lose less: {name} labels"] = [one[f"{name} gain"] for one in every]
    for name in LABELS:
        margins = [one[f"{name} single"] - 80 for one in every]
        claims[f"A learner is over 80% accurate: {name} labels"] = margins
    claims["The vote beats a single learner"] = [
        one[f"{name} bagged"] - one[f"{name} single"] for one in every for name in LABELS
    ]
    claims["The learners add under a tenth to the time"] = [
        1.1 * one[f"grouped {RATES[0]} ms"] - one[f"{default} ms"] for one in every
    ]
    claims["It loses less than MDAV (not the paper's claim)"] = [
        one["mdav loss"] - one[f"{default} loss"] for one in every
    ]
    print_verdicts(claims)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path, help="Adult without missing values, with salary last")
    given, seeds = parse_with_draws(parser, 50)
    adult = ppdm.read(given.adult)
    with threadpool_limits(1):
        measured(adult, ROWS[0], KS[0], [0])  # loads the compiled code before anything is timed
        report({(rows, k): measured(adult, rows, k, seeds) for rows, k in product(ROWS, KS)})


if __name__ == "__main__":
    main()
