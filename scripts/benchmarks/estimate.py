"""How often estimate's 95% intervals cover the truth, over seeded releases of Adult."""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table

# Between whole numbers, since noise cannot show on which side of an edge a value lay.
EDGES = [14.5 + 10 * step for step in range(9)]
BOUNDS = {"age": (17, 90), "hours-per-week": (1, 99)}
CLASS = "salary-class"


def checks(raw: ppdm.Table, release: ppdm.Table) -> Iterator[tuple[str, list[bool]]]:
    age, status, hours, salary = raw.to_numpy().T
    groups = [salary == 0, salary == 1]
    labels = range(len(raw.header.attributes[1].labels))
    asked = [
        ("Means", "age,hours-per-week", None, "mean", [age.mean(), hours.mean()]),
        ("Means by class", "age", CLASS, "mean", [age[x].mean() for x in groups]),
        ("Labels", "marital-status", None, "count", [(status == x).sum() for x in labels]),
        (
            "Labels by class",
            "marital-status",
            CLASS,
            "count",
            [(status[group] == x).sum() for group in groups for x in labels],
        ),
        ("Bins of age", "age", None, "count", np.histogram(age, EDGES)[0].tolist()),
        ("Bins of hours", "hours-per-week", None, "count", np.histogram(hours, EDGES)[0].tolist()),
    ]
    for title, attributes, by, statistic, truth in asked:
        bins = EDGES if attributes != "marital-status" else None
        results = ppdm.estimate(release, attributes, by=by, bins=bins).results
        known = [x for x in results if None not in x["group"].values()]
        each = zip((x for x in known if x["statistic"] == statistic), truth, strict=True)
        yield title, [one["low"] <= value <= one["high"] for one, value in each]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    given = parser.parse_args()
    warnings.simplefilter("ignore", ppdm.Notice)
    adult = ppdm.read(given.adult)
    raw = adult.keep(adult.header.find([*BOUNDS, "marital-status", CLASS]))
    hits: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(given.draws):
        local = ppdm.LocalDPNoise(epsilon=4, bounds=BOUNDS, labels="header", seed=seed)
        for method in (local, ppdm.AdditiveNoise(seed=seed)):
            for title, covered in checks(raw, method.protect(raw).table):
                hits[title][method.name] += covered
    rows = [[title, *(f"{np.mean(x):.1%}" for x in own.values())] for title, own in hits.items()]
    print_table(["Figures", "local-dp at epsilon 4", "noise"], rows)


if __name__ == "__main__":
    main()
