"""Check generalise against Adult's known optima, and time it beside anjana and on a wide table.

ARX is the peer to beat, but it needs Maven to build, so anjana stands in for it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.mondrian import PEER, QUASI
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


def peer_seconds(command: list[object]) -> tuple[str, float, float]:
    """anjana's version, and the time of its call and of its whole command."""
    printed: list[str] = []

    def run() -> None:
        done = subprocess.run([*map(str, command), "1"], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        printed.append(done.stdout)

    whole = call_seconds(run, 1)
    version, call = json.loads(printed[0])
    return version, call, whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with anjana")
    parser.add_argument("adult", type=Path, help="UCI's Adult, without its incomplete rows")
    parser.add_argument("hierarchies", type=Path, help="a folder of ARX's adult_hierarchy_*.csv")
    given = parser.parse_args()
    if not given.python.is_file():
        parser.error(f"there is no file {given.python}")
    warnings.simplefilter("ignore", Notice)
    adult, trees, lines, optimal, faster, halved = (
        ppdm.read(given.adult),
        given.hierarchies,
        [],
        [],
        [],
        [],
    )

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "adult.csv"), Path(folder, "release.csv")
        ppdm.write(adult, source)
        for (k, limit), optimum in OPTIMA.items():
            share = limit / 100
            method = ppdm.Generalisation(k=k, quasi=QUASI, hierarchies=trees, max_suppressed=share)
            state, call = method.fit(adult), call_seconds(partial(method.protect, adult), 1)
            options = [
                "--k",
                k,
                "--quasi",
                QUASI,
                "--hierarchies",
                trees,
                "--max-suppressed",
                share,
            ]
            ours = [*WEKA_PPDM, "protect", "generalise", source, "-o", output, "--force", *options]
            command = command_cost(ours, 1).seconds
            peer = [
                given.python,
                "-c",
                PEER,
                source,
                Path(folder, "peer.csv"),
                trees,
                QUASI,
                k,
                limit,
            ]
            version, peer_call, peer_command = peer_seconds(peer)
            found = f"{float(state.loss):.6f}", int(state.suppressed.sum())
            lines.append([k, f"{limit}%", *found, call, peer_call, command, peer_command])
            optimal.append(found[0] == f"{optimum:.6f}")
            faster.append(call < peer_call)
            halved.append(2 * command < peer_command)

    times = ["Call, s", "anjana's, s", "Command, s", "anjana's, s"]
    print_table(["k", "May suppress", "Loss", "Suppressed", *times], lines)
    print(f"\nThe peer is anjana {version}, since ARX needs Maven to build. Each ran once.")
    wide = wide_table(WIDE_ROWS)
    seconds = call_seconds(lambda: ppdm.Generalisation(quasi="first-last").protect(wide), 1)
    print(f"Fifteen quasi-identifiers and {WIDE_ROWS:,} rows took {seconds:.3g} s.")
    targets = {
        "The optimum in each setting": all(optimal),
        "Each call faster than anjana's": all(faster),
        "Each command in under half of anjana's time": all(halved),
        f"The wide table within {MOST_WIDE_SECONDS} s": seconds <= MOST_WIDE_SECONDS,
    }
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'missed'}.")
    sys.exit(int(not all(targets.values())))


if __name__ == "__main__":
    main()
