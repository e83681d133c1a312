"""The NICV of dp-kmeans's auto, over that of its peers in a folder's anchors.tsv."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from scripts.benchmarks.timing import print_table
from scripts.clustering_data import DataSet, anchors

PEERS = ("diffprivlib", "google", "fastlloyd", "pemeans")
TARGETS = {"diffprivlib": 0.38, "the best peer": 0.85}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds anchors.tsv and its ARFF files")
    parser.add_argument("--draws", type=int, default=20)
    given = parser.parse_args()
    settings: dict[tuple[str, float], dict[str, float]] = defaultdict(dict)
    for row in anchors(given.folder):
        if row["method"] in PEERS:
            settings[row["dataset"], float(row["epsilon"])][row["method"]] = float(row["nicv"])
    if not settings or given.draws < 2:
        parser.error("it needs an anchors.tsv with the peers' figures, and two draws or more")

    rows, ratios, errors = [], [], []
    for (name, epsilon), peers in settings.items():
        data = DataSet.read(given.folder / f"{name}.arff")
        # Unseeded, so the noise is the same OpenDP noise that a release gets.
        draws = [data.nicv(data.private_centres(epsilon=epsilon)) for _ in range(given.draws)]
        mean, best = float(np.mean(draws)), min(peers, key=peers.__getitem__)
        ratios.append([mean / peers["diffprivlib"], mean / peers[best]])
        errors.append(np.std(draws, ddof=1) / np.sqrt(len(draws)) / mean)
        rows.append([name, epsilon, mean, *ratios[-1], best])
    print_table(["Data", "Epsilon", "NICV", *(f"Over {one}" for one in TARGETS), "Which is"], rows)

    means, error = np.exp(np.log(ratios).mean(axis=0)), np.linalg.norm(errors) / len(errors)
    print(f"\nGeometric means of {len(rows)} settings, with the standard error of our draws:")
    for (peer, target), ratio in zip(TARGETS.items(), means, strict=True):
        verdict = "met" if ratio <= target else "missed"
        print(f"- {ratio:.3f} +- {ratio * error:.3f} of {peer}. At most {target}: {verdict}.")
    sys.exit(int((means > list(TARGETS.values())).any()))


if __name__ == "__main__":
    main()
