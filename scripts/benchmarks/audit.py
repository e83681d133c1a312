"""audit's survey risks beside sdcMicro's, its population uniques, and its cost on a stream."""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.mondrian import QUASI
from scripts.benchmarks.suppress import KEYS
from scripts.benchmarks.timing import print_table
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.evaluation.risk.audit import audit_source

SURVEY_KEYS = "urbrur,roof,walls,water,electcon,relat,sex"
# Our column, and sdcMicro's.
RISKS = {"risk": "risk", "household_risk": "hier_risk"}
FRACTIONS, SAMPLES = (0.01, 0.05, 0.2, 0.5), 10
PART_ROWS = 100_000
# Attribute 1 has two values, 2 to 8 have twenty, 9 never repeats, and 10 has up to a million.
AUDITS = [(3_000_000, "1-9", "10"), (10_000_000, "1", "10"), (10_000_000, "9", "2")]


def risk_differences(folder: Path) -> Iterator[list[object]]:
    survey, theirs = (ppdm.read(folder / f"households{x}.csv") for x in ("", "-risk"))
    ours = ppdm.audit(survey, SURVEY_KEYS, weight="sampling_weight", household="ori_hid").row_risks
    assert ours is not None
    for name, their_name in RISKS.items():
        risks = ours.to_numpy(name)
        yield [name, f"{risks.sum():.4f}", np.abs(risks - theirs.to_numpy(their_name)).max()]


def estimated_uniques(population: ppdm.Table, fraction: float) -> Iterator[float]:
    for random in map(np.random.default_rng, range(SAMPLES)):
        rows = random.permutation(len(population))[: int(fraction * len(population))]
        found = ppdm.audit(population.take(rows), "first-last", sampling_fraction=fraction)
        assert found.population_uniques
        yield found.population_uniques.in_population


def uniques(adult: ppdm.Table) -> Iterator[list[object]]:
    for quasi in ("age,sex,race", ",".join(KEYS), QUASI):
        population = adult.keep(adult.header.find(quasi))
        line: list[object] = [quasi, f"{ppdm.audit(population, 'first-last').unique_rows:,}"]
        for fraction in FRACTIONS:
            spread = np.percentile(list(estimated_uniques(population, fraction)), [50, 0, 100])
            line.append("{:,.0f} ({:,.0f} to {:,.0f})".format(*spread))
        yield line


def audit_cost(rows: int, quasi: str, sensitive: str) -> list[object]:
    def tables() -> Iterator[ppdm.Table]:
        for random in map(np.random.default_rng, range(rows // PART_ROWS)):
            highs = [2, *[20] * 7, 2**53, 990_000]
            yield ppdm.Table.from_numpy(random.integers(0, highs, (PART_ROWS, len(highs))))

    source = LocalSource.streaming(Parts(next(tables()).header, rows, tables))
    groups = audit_source(source, quasi, sensitive).groups
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    return [f"{rows:,}", quasi, sensitive, f"{groups:,}", time.process_time(), megabytes]


def audits() -> Iterator[list[object]]:
    for case in AUDITS:
        with ProcessPoolExecutor(1) as apart:
            yield apart.submit(audit_cost, *case).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("microdata", type=Path, help="holds adult.arff.gz and households*.csv")
    folder = parser.parse_args().microdata
    # First, since a child's peak memory starts from its parent's.
    print_table(["Rows", "Quasi", "Sensitive", "Groups", "CPU seconds", "MB"], audits())
    print_table(["Risk", "Sum", "Largest difference from sdcMicro's"], risk_differences(folder))
    shares = [f"{fraction:.0%}" for fraction in FRACTIONS]
    print_table(["Quasi", "True", *shares], uniques(ppdm.read(folder / "adult.arff.gz")))


if __name__ == "__main__":
    main()
