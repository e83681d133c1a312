"""Convert a large CSV file to ARFF, beside WEKA's CSVLoader."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table, weka_command


def write_sample(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    numbers = {f"x{index}": random.normal(0, 100, rows).round(6) for index in range(10)}
    labels = {
        "region": random.choice(["north", "south", "east", "west"], rows),
        "class": random.choice(["yes", "no"], rows),
    }
    pl.DataFrame({**numbers, **labels}).write_csv(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.arff")
        write_sample(source, parser.parse_args().rows)
        # CSVLoader prints the ARFF text, and that is thrown away: only convert pays for a file.
        weka = command_cost(weka_command("weka.core.converters.CSVLoader", source))
        ours = command_cost([*WEKA_PPDM, "convert", source, "-o", output, "--force"])
    rows = [
        (name, cost.seconds, round(cost.megabytes), weka.seconds / cost.seconds)
        for name, cost in {"WEKA's CSVLoader": weka, "convert": ours}.items()
    ]
    print_table(["Command", "Seconds", "Peak MB", "Times faster"], rows)


if __name__ == "__main__":
    main()
