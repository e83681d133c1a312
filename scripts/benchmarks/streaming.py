"""Whole commands on a file and on one with ten times its rows: time should grow, and memory not."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scripts.benchmarks.timing import WEKA_PPDM, Cost, command_cost, print_table
from weka_ppdm import Table
from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.io import write_parts

COLUMNS, CLUSTERS, PART_ROWS = 10, 5, 100_000
PRIVATE = "--epsilon 1 --bounds=-25:25"
# Each command's words, with IN and OUT for the files' stems. The first two make the other inputs.
COMMANDS = {
    "convert ARFF to CSV": "convert IN.arff -o IN.csv",
    "convert CSV to Parquet": "convert IN.csv -o IN.parquet",
    "convert Parquet to ARFF": "convert IN.parquet -o OUT.arff",
    "guarded-rd": f"protect guarded-rd IN.arff -o OUT.arff --clusters {CLUSTERS}",
    "local-dp": f"protect local-dp IN.arff -o OUT.arff {PRIVATE}",
    "dp-kmeans": f"protect dp-kmeans IN.arff -o OUT.arff --clusters {CLUSTERS} {PRIVATE}",
    "dp-synthetic": f"protect dp-synthetic IN.arff -o OUT.arff {PRIVATE}",
    "audit": "audit IN.arff --quasi 1-2",
}


def write_sample(path: Path, rows: int) -> None:
    centres = np.random.default_rng(0).uniform(-10, 10, (CLUSTERS, COLUMNS))

    def tables() -> Iterator[Table]:
        random = np.random.default_rng(1)
        for start in range(0, rows, PART_ROWS):
            chosen = random.choice(centres, min(PART_ROWS, rows - start))
            yield Table.from_numpy(random.normal(chosen, 3).round(6))

    write_parts(Parts(next(tables()).header, rows, tables), path, force=True, formula_guard=True)


def costs_at(rows: int, names: list[str]) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        write_sample(Path(folder, "IN.arff"), rows)
        costs = {}
        for name in names:
            words = COMMANDS[name].split()
            arguments = [Path(folder, x) if x.startswith(("IN.", "OUT.")) else x for x in words]
            costs[name] = command_cost([*WEKA_PPDM, *arguments], repeats=1)
            Path(folder, "OUT.arff").unlink(missing_ok=True)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the smaller file")
    parser.add_argument("--only", nargs="+", default=[""], help="how commands' names start")
    arguments = parser.parse_args()
    names = [name for name in COMMANDS if name.startswith(tuple(arguments.only))]
    few, many = arguments.rows, 10 * arguments.rows
    small, large = costs_at(few, names), costs_at(many, names)
    print_table(
        [
            "Command",
            f"Seconds, {few:,} rows",
            f"{many:,} rows",
            "Times",
            f"Peak MB, {few:,} rows",
            f"{many:,} rows",
        ],
        [
            (
                name,
                small[name].seconds,
                large[name].seconds,
                large[name].seconds / small[name].seconds,
                round(small[name].megabytes),
                round(large[name].megabytes),
            )
            for name in names
        ],
    )


if __name__ == "__main__":
    main()
