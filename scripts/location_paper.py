"""Rerun the experiment of Qi et al. (2018), and say which of its claims hold.

At each time, each user who reached k asks for the road nodes within a radius. The server sees only
a box, so it must answer with all the nodes within that radius of the box.
"""

import argparse
import math
import time
import warnings
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from scripts.claims import parse_with_draws, print_verdicts, with_error
from weka_ppdm.data.columns import Floats

KS = (5, 10, 15, 20, 25)
ALGORITHMS = ("classic", "paper", "optimised")
EDGES = ("x_min", "y_min", "x_max", "y_max")
TITLES = {
    "answer": "Nodes in an answer",
    "success": "Users who reach k, %",
    "cloaking": "CPU time to cloak, ms",
    "answering": "CPU time for 1,000 answers, ms",
}
# By measure, algorithm and k: a value for each draw.
Results = dict[tuple[str, str, int], Floats]


class Server:
    def __init__(self, nodes: Floats, radius: float) -> None:
        self.index, self.radius = KDTree(nodes), radius

    def answer(self, box: Floats) -> Floats:
        """The nodes within the radius of a box, which is x_min, y_min, x_max and y_max."""
        low, high = box[:2], box[2:]
        reach = math.dist(low, high) / 2 + self.radius
        near = self.index.data[self.index.query_ball_point((low + high) / 2, reach)]
        return np.asarray(near[np.hypot(*(near - near.clip(low, high)).T) <= self.radius])


def one_draw(trips: ppdm.Table, server: Server, **options: Any) -> dict[str, float]:
    start = time.process_time()
    release = ppdm.TrajectoryCloak(**options).protect(trips)
    cloaking = time.process_time() - start
    edges = np.hstack([release.table.to_numpy(name) for name in EDGES])
    boxes, askers = np.unique(edges, axis=0, return_counts=True)
    start = time.process_time()
    sizes = [len(server.answer(box)) for box in boxes]
    answering = time.process_time() - start
    before, after = (
        set(one.columns[one.header.positions["user"]]) for one in (trips, release.table)
    )
    return {
        "answer": float(np.average(sizes, weights=askers)),
        "success": 100 * len(after) / len(before),
        "cloaking": 1e3 * cloaking,
        "answering": 1e6 * answering / len(boxes),
    }


def measured(trips: ppdm.Table, server: Server, epsilon: float, seeds: range) -> Results:
    results = {}
    for algorithm in ALGORITHMS:
        options = {"algorithm": algorithm} | (
            {} if algorithm == "optimised" else {"epsilon": epsilon}
        )
        one_draw(trips, server, k=KS[0], **options)  # loads the code before anything is timed
        for k in KS:
            draws = [one_draw(trips, server, k=k, seed=seed, **options) for seed in seeds]
            for measure in TITLES:
                results[measure, algorithm, k] = np.array([draw[measure] for draw in draws])
    return results


def report(results: Results) -> None:
    for measure, title in TITLES.items():
        rows = (
            [f"k = {k}", *(with_error(results[measure, one, k], 1) for one in ALGORITHMS)]
            for k in KS
        )
        print_table([title, *ALGORITHMS], rows)

    def excess(measure: str, one: str, other: str) -> list[Floats]:
        return [results[measure, one, k] - results[measure, other, k] for k in KS]

    def straying(algorithm: str, k: int) -> Floats:
        sizes = results["answer", algorithm, k]
        return np.asarray(np.abs(sizes - sizes.mean()))

    claims = {
        "paper's answers are smaller than classic's": excess("answer", "classic", "paper"),
        "More users reach k with paper": excess("success", "paper", "classic"),
        "paper's answers vary less from run to run": [
            straying("classic", k) - straying("paper", k) for k in KS
        ],
        "paper takes longer to cloak": excess("cloaking", "paper", "classic"),
        "An answer takes longer as k rises": [
            results["answering", algorithm, high] - results["answering", algorithm, low]
            for algorithm, (low, high) in product(ALGORITHMS[:2], pairwise(KS))
        ],
        "optimised's answers are smaller than both (not the paper's claim)": (
            excess("answer", "classic", "optimised") + excess("answer", "paper", "optimised")
        ),
    }
    print_verdicts(claims)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds trips.arff and the nodes, OL.cnode")
    parser.add_argument("--radius", type=float, default=200, help="of a query, in map units")
    parser.add_argument("--epsilon", type=float, default=1)
    given, seeds = parse_with_draws(parser, 10)
    for name in ("trips.arff", "OL.cnode"):
        if not (given.folder / name).is_file():
            parser.error(f"there is no file {given.folder / name}")
    trips = ppdm.read(given.folder / "trips.arff")
    server = Server(np.loadtxt(given.folder / "OL.cnode", usecols=(1, 2)), given.radius)
    exact = np.mean([len(server.answer(box)) for box in np.tile(trips.to_numpy("x,y"), 2)])
    print(f"Without a cloak, an answer has {exact:.1f} nodes.")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ppdm.Notice):
        report(measured(trips, server, given.epsilon, seeds))


if __name__ == "__main__":
    main()
