"""Check generalise against Adult's known optima, and time it beside ARX and on a wide table."""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.mondrian import QUASI
from scripts.benchmarks.timing import WEKA_PPDM, call_seconds, command_cost, print_table
from weka_ppdm.data.columns import DAY, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.support.errors import Notice

# By k and the percentage that may be suppressed: the loss that ARX 3.9.2 and a full search find.
OPTIMA = {
    (2, 0): 0.589980,
    (5, 0): 0.660791,
    (10, 0): 0.660791,
    (2, 5): 0.155991,
    (5, 5): 0.241454,
    (10, 5): 0.298073,
}
WIDE_ROWS, MOST_WIDE_SECONDS = 1_000_000, 120
ARX_PEER = Path(__file__).with_name("ArxPeer.java")
# In one process. The quickest counts, so Java has warmed up.
CALLS = 5


class Seconds(NamedTuple):
    call: float
    command: float


def wide_table(rows: int) -> ppdm.Table:
    """Fifteen independent quasi-identifiers: five numbers, two dates, and eight skewed labels."""
    random = np.random.default_rng(0)
    attributes = [Attribute(f"number{n}") for n in range(5)]
    columns = [random.normal(50, 15, rows).round(n) for n in range(5)]
    for n in range(2):
        attributes.append(Attribute(f"date{n}", Kind.DATE))
        columns.append(random.integers(20_000, size=rows).astype(float) * DAY)
    for count in (2, 3, 5, 8, 12, 20, 40, 100):
        labels, shares = tuple(f"label {n}" for n in range(count)), 1 / np.arange(1, count + 1)
        attributes.append(Attribute(f"kind{count}", Kind.NOMINAL, labels))
        columns.append(random.choice(count, rows, p=shares / shares.sum()).astype(float))
    return ppdm.Table(Header("wide", tuple(attributes)), Columns.of(columns))


class Arx:
    def __init__(self, classpath: str, folder: Path) -> None:
        subprocess.run(["javac", "-cp", classpath, "-d", folder, ARX_PEER], check=True)
        self.command = ["java", "-cp", f"{classpath}{os.pathsep}{folder}", ARX_PEER.stem]

    def measure(self, *arguments: object) -> tuple[str, float, Seconds]:
        """Its version, its loss and its times."""
        command = [*self.command, *map(str, arguments)]
        printed = subprocess.check_output([*command, str(CALLS)], text=True)
        version, loss, call = printed.split()[-3:]
        return version, float(loss), Seconds(float(call), command_cost([*command, 1]).seconds)


def on_adult(
    adult: ppdm.Table, trees: Path, classpath: str | None, targets: dict[str, list[bool]]
) -> Iterator[list[object]]:
    """A line for each setting, which also adds to `targets` whether it met them."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "adult.csv"), Path(folder, "release.csv")
        ppdm.write(adult, source)
        arx = Arx(classpath, Path(folder)) if classpath else None
        protect = [*WEKA_PPDM, "protect", "generalise", source, "-o", output, "--force"]
        protect += ["--quasi", QUASI, "--hierarchies", trees]
        for (k, limit), optimum in OPTIMA.items():
            share = limit / 100
            method = ppdm.Generalisation(k=k, quasi=QUASI, hierarchies=trees, max_suppressed=share)
            state = method.fit(adult)
            loss = float(state.loss)
            ours = Seconds(
                call_seconds(partial(method.protect, adult), CALLS),
                command_cost([*protect, "--k", k, "--max-suppressed", share]).seconds,
            )
            line = [k, f"{limit}%", f"{loss:.6f}", int(state.suppressed.sum()), *ours]
            targets["The optimum in each setting"].append(round(loss, 6) == optimum)
            if arx:
                version, its_loss, its = arx.measure(source, output, trees, QUASI, k, share)
                line += its
                targets[f"The same loss as ARX {version}"].append(abs(loss - its_loss) < 1e-6)
                targets["Each call faster than ARX's"].append(ours.call < its.call)
                targets["Each command in under half of ARX's time"].append(
                    2 * ours.command < its.command
                )
            yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path, help="UCI's Adult, without its incomplete rows")
    parser.add_argument("hierarchies", type=Path, help="a folder of ARX's adult_hierarchy_*.csv")
    parser.add_argument("--arx", metavar="CLASSPATH", help="ARX's library jar. It needs a JDK.")
    given = parser.parse_args()
    warnings.simplefilter("ignore", Notice)
    targets: dict[str, list[bool]] = defaultdict(list)
    columns = ["k", "May suppress", "Loss", "Suppressed", "Call, s", "Command, s"]
    columns += ["ARX's call", "ARX's command"] if given.arx else []
    print_table(columns, on_adult(ppdm.read(given.adult), given.hierarchies, given.arx, targets))
    wide = wide_table(WIDE_ROWS)
    seconds = call_seconds(lambda: ppdm.Generalisation(quasi="first-last").protect(wide), 1)
    print(f"\nFifteen quasi-identifiers and {WIDE_ROWS:,} rows took {seconds:.3g} s.")
    targets[f"The wide table within {MOST_WIDE_SECONDS} s"].append(seconds <= MOST_WIDE_SECONDS)
    for target, met in targets.items():
        print(f"{target}: {'met' if all(met) else 'missed'}.")
    sys.exit(int(not all(map(all, targets.values()))))


if __name__ == "__main__":
    main()
