"""Reading and writing ARFF, beside polars on the same rows as CSV and beside liac-arff."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import arff
import weka_ppdm as ppdm
from scripts.benchmarks.timing import call_seconds, command_cost, print_table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind

REPEATS = 7
COPY = "import sys, weka_ppdm as p; p.write(p.read(sys.argv[1]), sys.argv[2], force=True)"


def dense_table(rows: int) -> ppdm.Table:
    random = np.random.default_rng(0)
    labels = [("north", "east", "south", "west"), ("yes", "no")]
    attributes = [Attribute(f"x{number}") for number in range(10)]
    attributes += [Attribute(f"c{n}", Kind.NOMINAL, own) for n, own in enumerate(labels)]
    columns = [*random.normal(50, 30, (10, rows)).round(6)]
    columns += [random.integers(len(own), size=rows).astype(float) for own in labels]
    return ppdm.Table(Header("benchmark", tuple(attributes)), Columns.of(columns))


def own_seconds(table: ppdm.Table, path: Path) -> tuple[float, float]:
    write = call_seconds(lambda: ppdm.write(table, path, force=True), REPEATS)
    return call_seconds(lambda: ppdm.read(path), REPEATS), write


def polars_seconds(source: Path, path: Path) -> tuple[float, float]:
    path.write_bytes(source.read_bytes().partition(b"@data\n")[2])
    read = call_seconds(lambda: pl.read_csv(path, has_header=False), REPEATS)
    frame = pl.read_csv(path, has_header=False)

    def write() -> None:
        # Ours returns only once the file is on the disk.
        frame.write_csv(path)
        with path.open("ab") as stream:
            os.fsync(stream.fileno())

    return read, call_seconds(write, REPEATS)


def liac_seconds(path: Path) -> float:
    with path.open(encoding="utf-8") as stream:
        return call_seconds(lambda: arff.load(stream), 1)  # type: ignore[attr-defined]


def save_sparse(path: Path, rows: int = 10_000, width: int = 100_000, filled: int = 50) -> None:
    random = np.random.default_rng(0)
    lines = ["@relation words", *(f"@attribute w{n} numeric" for n in range(width)), "@data"]
    for _ in range(rows):
        indices = np.sort(random.choice(width, filled, replace=False))
        pairs = zip(indices, random.random(filled), strict=True)
        lines.append("{" + ",".join(f"{index} {value:.4f}" for index, value in pairs) + "}")
    path.write_text("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as name:
        path, other = Path(name, "table.arff"), Path(name, "other.arff")
        small = own_seconds(dense_table(rows // 10), path)
        ours = own_seconds(dense_table(rows), path)
        peer, liac = polars_seconds(path, Path(name, "rows.csv")), liac_seconds(path)
        save_sparse(path)
        sparse = command_cost([sys.executable, "-c", COPY, path, other], 1)
    print_table(
        ["Job", "Seconds", "polars", "Times polars", "Times a tenth of the rows"],
        [
            [job, own, theirs, own / theirs, own / tenth]
            for job, own, theirs, tenth in zip(["Read", "Write"], ours, peer, small, strict=True)
        ],
    )
    print(f"\nliac-arff reads in {liac:.3g} s: {liac / ours[0]:.3g} times as long.")
    print(f"The sparse copy takes {sparse.seconds:.3g} s and {sparse.megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
