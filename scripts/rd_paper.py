"""Rerun the experiment of Wang and Bai (2011), and say whether its claim holds.

The claim: with noise of variance 0.2, k-means is more accurate after RD than after geometric
perturbation in most of six settings.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.evaluation.frontier import Spread, Trial
from weka_ppdm.workflows.compare import compare, contenders

FILES = ("iris", "yeast", "glass")
CLUSTERS = (2, 3)
METHODS = ("rd", "geometric", "noise", "guarded-rd")
VARIANCE = 0.2


def spread(outcome: Trial, measure: str) -> Spread:
    found = outcome.spread(measure)
    assert found is not None
    return found


def winner(rd: Trial, geometric: Trial) -> str:
    """A difference within two standard errors is a tie."""
    ours, theirs = spread(rd, "agreement"), spread(geometric, "agreement")
    error = math.hypot(ours.deviation or 0, theirs.deviation or 0) / math.sqrt(len(rd.evaluations))
    if abs(ours.mean - theirs.mean) <= 2 * error:
        return "tie"
    return "rd" if ours.mean > theirs.mean else "geometric"


def report(outcomes: list[Trial]) -> None:
    rows = []
    winners: Counter[str] = Counter()
    for start in range(0, len(outcomes), len(METHODS)):
        row = outcomes[start : start + len(METHODS)]
        cells = [
            f"{spread(o, 'agreement').mean:.3f} / {spread(o, 'linkage').mean:.3f}" for o in row
        ]
        winners[better := winner(row[0], row[1])] += 1
        rows.append([f"{row[0].file.stem}, k = {row[0].clusters}", *cells, better])
    print_table(["Agreement / linkage", *METHODS, "rd or geometric?"], rows)
    verdict = "holds" if winners["rd"] > winners.total() / 2 else "does not hold"
    print(
        f"\nThe claim that RD beats geometric perturbation in most settings {verdict}: "
        f"{winners['rd']} better, {winners['geometric']} worse, {winners['tie']} tied."
    )


def draw_iris(iris: ppdm.Table, seed: int, path: Path) -> None:
    panels = {
        "Original": iris,
        "rd": ppdm.RDPerturbation(clusters=3, variance=VARIANCE, seed=seed).protect(iris).table,
        "guarded-rd": ppdm.GuardedRD(clusters=3, seed=seed).protect(iris).table,
    }
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.4), sharex=True, sharey=True, layout="tight")
    for panel, (title, table) in zip(axes, panels.items(), strict=True):
        values = table.to_numpy()
        for code, label in enumerate(iris.header.attributes[-1].labels):
            rows = values[values[:, -1] == code]
            panel.scatter(rows[:, 0], rows[:, 2], s=14, marker="os^"[code % 3], label=label)
        panel.set(title=title, xlabel=iris.header.names[0])
    axes[0].set(ylabel=iris.header.names[2])
    axes[0].legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds iris.arff, yeast.arff and glass.arff")
    parser.add_argument("--plot", type=Path, default=Path("iris-rd.png"))
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    paths = [given.folder / f"{name}.arff" for name in FILES]
    tables = {path: ppdm.read(path) for path in paths}
    settings = [*(f"{name} --variance {VARIANCE}" for name in METHODS[:-1]), METHODS[-1]]
    report(compare(tables, contenders(*settings), CLUSTERS, repeats=given.draws, seed=given.seed))
    draw_iris(tables[paths[0]], given.seed, given.plot)


if __name__ == "__main__":
    main()
