"""Measure the cloak's boxes beside farthest-first grouping, and time it on many users."""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Literal

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table
from weka_ppdm.data.columns import Floats

KS = (5, 10, 15, 20, 25)
MAP_AREA = 10_000**2
MOST_SHARE, MOST_SECONDS = 0.85, 5
USERS, TIMES, MOST_LARGE_SECONDS = 10_000, 100, 60


def baseline_area(paths: Floats, k: int) -> float:
    """Take the path that is farthest from the mean with its k - 1 nearest, and repeat.

    Its boxes are tight: it pays for no grid and no least size.
    """
    total, users = 0.0, len(paths)
    while len(paths):
        farthest = paths[((paths - paths.mean(axis=0)) ** 2).sum(axis=(1, 2)).argmax()]
        order = np.argsort(((paths - farthest) ** 2).sum(axis=(1, 2)))
        group, paths = np.split(paths[order], [k if len(paths) >= 2 * k else len(paths)])
        total += len(group) * np.ptp(group, axis=0).prod(axis=1).mean()
    return total / users


def cloaked(
    trips: ppdm.Table, k: int, algorithm: Literal["optimised", "paper", "classic"], seed: int
) -> tuple[float, int, float]:
    """The mean area of a box, the suppressed rows, and the seconds."""
    start = time.perf_counter()
    release = ppdm.TrajectoryCloak(k=k, algorithm=algorithm, seed=seed).protect(trips).table
    seconds = time.perf_counter() - start
    west, east, south, north = release.to_numpy("x_min,x_max,y_min,y_max").T
    return np.mean((east - west) * (north - south)), len(trips) - len(release), seconds


def wanderers(*, come_and_go: bool) -> ppdm.Table:
    random = np.random.default_rng(0)
    steps = random.normal(0, 20, (USERS, 1, 2)) + random.normal(0, 30, (USERS, TIMES, 2))
    paths = random.uniform(0, 10_000, (USERS, 1, 2)) + steps.cumsum(axis=1)
    users, times = np.divmod(np.arange(USERS * TIMES), TIMES)
    rows = np.column_stack([users, times, paths.reshape(-1, 2).round(1)])
    if come_and_go:
        first, last = np.sort(random.integers(0, TIMES, (2, USERS)), axis=0)
        rows = rows[(first[users] <= times) & (times <= last[users])]
    return ppdm.Table.from_numpy(rows, ["user", "time", "x", "y"])


def on_roads(trips: ppdm.Table, seed: int) -> dict[str, bool]:
    rows = trips.to_numpy()
    paths = rows[np.lexsort(rows.T[1::-1]), 2:].reshape(len(set(rows[:, 0])), -1, 2)
    cloaked(trips.take(slice(1000)), 2, "optimised", seed)  # compiles, the first time
    lines, small, best, quick = [], True, True, True
    for k in KS:
        baseline, (area, lost, seconds) = (
            baseline_area(paths, k),
            cloaked(trips, k, "optimised", seed),
        )
        classic, paper = cloaked(trips, k, "classic", seed)[0], cloaked(trips, k, "paper", seed)[0]
        shares = [100 * one / MAP_AREA for one in (classic, paper, baseline, area)]
        lines.append([k, *shares, area / baseline, lost, seconds])
        small &= area <= MOST_SHARE * baseline and not lost
        best &= area < min(classic, paper)
        quick &= seconds <= MOST_SECONDS
    areas = [f"{name}, %" for name in ("classic", "paper", "Baseline", "optimised")]
    print_table(["k", *areas, "Of the baseline", "Suppressed", "Seconds"], lines)
    return {
        f"At most {MOST_SHARE} of the baseline, with nothing suppressed": small,
        "Smaller than classic and paper": best,
        f"At most {MOST_SECONDS} s for each k": quick,
    }


def at_scale() -> dict[str, bool]:
    lines, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.arff"), Path(folder, "out.arff")
        for name, come_and_go in (("Always seen", False), ("Come and go", True)):
            ppdm.write(table := wanderers(come_and_go=come_and_go), source, force=True)
            cost = command_cost(
                [*WEKA_PPDM, "protect", "cloak", source, "-o", output, "--force"], 1
            )
            lost = 100 * (1 - len(ppdm.read(output)) / len(table))
            lines.append([name, len(table), lost, cost.seconds, round(cost.megabytes)])
            slowest = max(slowest, cost.seconds)
    print_table(["Users", "Rows", "Suppressed, %", "Command, s", "Peak MB"], lines)
    target = f"{USERS:,} users x {TIMES} times in {MOST_LARGE_SECONDS} s"
    return {target: slowest <= MOST_LARGE_SECONDS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "trips", type=Path, help="user, time, x and y, with every user at every time"
    )
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.simplefilter("ignore", ppdm.Notice)
    targets = on_roads(ppdm.read(given.trips), given.seed) | at_scale()
    print()
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'missed'}.")
    sys.exit(int(not all(targets.values())))


if __name__ == "__main__":
    main()
