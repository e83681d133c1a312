"""Protect a large ARFF file, beside WEKA merely loading and saving it."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_blobs

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table, weka_command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    values, labels = make_blobs(
        parser.parse_args().rows, 10, centers=5, cluster_std=3, random_state=0
    )
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.arff"), Path(folder, "out.arff")
        ppdm.write(ppdm.Table.from_numpy(values.round(6)), source)
        protect = [source, "-o", output, "--clusters", 5, "--force"]
        commands: dict[str, list[object]] = {
            "WEKA's AllFilter": weka_command("weka.filters.AllFilter", "-i", source, "-o", output),
            "protect rd": [*WEKA_PPDM, "protect", "rd", *protect],
            "protect guarded-rd": [*WEKA_PPDM, "protect", "guarded-rd", *protect],
            "--help": [*WEKA_PPDM, "--help"],
        }
        frame = pd.DataFrame(values.round(6)).add_prefix("x")
        frame["class"] = pd.Categorical(labels.astype(str))
        for count in 20_000, 200_000:
            ppdm.write(ppdm.Table.from_pandas(frame[:count]), part := Path(folder, f"{count}.arff"))
            evaluated = [*WEKA_PPDM, "protect", "guarded-rd", part, *protect[1:], "--evaluate"]
            commands[f"--evaluate on {count:,} rows with a class"] = evaluated
        costs = {name: command_cost(command) for name, command in commands.items()}
    rows = [(name, cost.seconds, round(cost.megabytes)) for name, cost in costs.items()]
    print_table(["Command", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
