"""Mondrian's time and loss beside anjana's, on Adult's eight attributes with hierarchies."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, call_seconds, command_cost, print_table
from weka_ppdm.privacy.anonymity import EquivalenceClasses
from weka_ppdm.support.errors import Notice

QUASI = "age,workclass,education,marital-status,occupation,race,sex,native-country"
K = 5
LEAST_SPEED_UP = 4
GREATEST_LOSS = 0.046
REPEATS = 3
# The percentage of the rows that anjana may drop.
SUPPRESSION_LIMITS = (0, 5, 50)

PEER = """
import importlib.metadata, json, sys, time
import pandas
from anjana.anonymity import k_anonymity
source, output, folder, quasi, k, limit, repeats = sys.argv[1:]
rows, quasi, seconds = pandas.read_csv(source), quasi.split(","), []
files = {name: f"{folder}/adult_hierarchy_{name}.csv" for name in quasi}
trees = {name: dict(pandas.read_csv(file, sep=";", header=None)) for name, file in files.items()}
for _ in range(int(repeats)):
    start = time.perf_counter()
    release = k_anonymity(rows, [], quasi, int(k), int(limit), trees)
    seconds.append(time.perf_counter() - start)
release[rows.columns].to_csv(output, index=False)
print(json.dumps([importlib.metadata.version("anjana"), min(seconds)]))
"""


def grouping(release: Path, rows: int) -> tuple[int, float, int, int]:
    """Counted on the file: its groups, their mean and greatest size, and the rows that it lacks."""
    table = ppdm.read(release)
    sizes = EquivalenceClasses.on(table, table.header.find(QUASI)).sizes
    if sizes.min() < K:
        sys.exit(f"{release.name} is not {K}-anonymous.")
    return len(sizes), float(sizes.mean()), int(sizes.max()), rows - len(table)


def loss(release: Path, hierarchies: Path, rows: int) -> float:
    """The mean share of a hierarchy's other lines that a cell stands for. 1 in a dropped row."""
    with release.open(newline="") as file:
        released, shares = list(csv.DictReader(file)), []
    for name in QUASI.split(","):
        lines = (hierarchies / f"adult_hierarchy_{name}.csv").read_text().splitlines()
        under = Counter(label for line in lines for label in set(line.split(";")))
        shares += [(under[row[name]] - 1) / (len(lines) - 1) for row in released]
    if min(shares) < 0:
        sys.exit(f"{release.name} has a label that no hierarchy has.")
    return 1 - (1 - float(np.mean(shares))) * len(released) / rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with anjana")
    parser.add_argument("adult", type=Path, help="UCI's Adult, without its incomplete rows")
    parser.add_argument("hierarchies", type=Path, help="a folder of ARX's adult_hierarchy_*.csv")
    given = parser.parse_args()
    if not given.python.is_file():
        parser.error(f"there is no file {given.python}")
    warnings.simplefilter("ignore", Notice)
    adult, peers = ppdm.read(given.adult), {}

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "adult.csv"), Path(folder, "release.csv")
        ppdm.write(adult, source)
        method = ppdm.Mondrian(k=K, quasi=QUASI, hierarchies=given.hierarchies)
        options = ["--k", K, "--quasi", QUASI, "--hierarchies", given.hierarchies, "--force"]
        ours = (
            call_seconds(lambda: method.protect(adult), REPEATS),
            command_cost(
                [*WEKA_PPDM, "protect", "mondrian", source, "-o", output, *options]
            ).seconds,
            *grouping(output, len(adult)),
            loss(output, given.hierarchies, len(adult)),
        )
        for limit in SUPPRESSION_LIMITS:
            output = Path(folder, f"anjana-{limit}.csv")
            peer = [given.python, "-c", PEER, source, output, given.hierarchies, QUASI, K, limit]
            done = subprocess.run([*map(str, peer), str(REPEATS)], capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)
            version, seconds = json.loads(done.stdout)
            peers[f"anjana {version}, may drop {limit}%"] = (
                seconds,
                command_cost([*peer, 1]).seconds,
                *grouping(output, len(adult)),
                loss(output, given.hierarchies, len(adult)),
            )

    columns = [
        "Call, s",
        "Command, s",
        "Groups",
        "Mean size",
        "Largest",
        "Rows dropped",
        "Loss",
    ]
    print_table(["Tool", *columns], [[name, *x] for name, x in {**peers, "mondrian": ours}.items()])
    call, command, _, mean_size, _, dropped, lost = ours
    best_call, best_command, _, best_size, *_ = map(min, zip(*peers.values(), strict=True))
    print(
        f"\nAgainst anjana's quickest, the call is {best_call / call:.3g} times as fast, "
        f"and the command {best_command / command:.3g} times."
    )
    targets = {
        f"The call at least {LEAST_SPEED_UP} times faster": best_call / call >= LEAST_SPEED_UP,
        "Smaller groups": mean_size < best_size,
        "No row dropped": not dropped,
        f"A loss of at most {GREATEST_LOSS}": lost <= GREATEST_LOSS,
    }
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'missed'}.")
    sys.exit(int(not all(targets.values())))


if __name__ == "__main__":
    main()
