"""Time dp-kmeans's auto beside diffprivlib's KMeans, on the same rows in memory."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

import weka_ppdm as ppdm
from scripts.benchmarks.timing import call_seconds, print_table
from weka_ppdm.evaluation.utility.centres import assigned

LEAST_SPEED_UP = 3
REPEATS = 3

_PEER = """
import json, sys, time
import diffprivlib, numpy
points, runs = numpy.load(sys.argv[1]), []
for _ in range(int(sys.argv[3])):
    model = diffprivlib.models.KMeans(int(sys.argv[2]), epsilon=1.0, bounds=(-1, 1))
    start = time.perf_counter()
    model.fit(points)
    runs.append((time.perf_counter() - start, model.cluster_centers_.tolist()))
print(json.dumps([diffprivlib.__version__, runs]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with diffprivlib and scikit-learn 1.6")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--clusters", type=int, default=5)
    given = parser.parse_args()
    if not given.python.is_file():
        parser.error(f"there is no file {given.python}")
    blobs, _ = make_blobs(given.rows, 10, centers=given.clusters, cluster_std=3, random_state=0)
    points = minmax_scale(blobs, (-1, 1)).clip(-1, 1)

    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "points.npy"), points)
        command = [given.python, "-c", _PEER, path, given.clusters, REPEATS]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    version, runs = json.loads(done.stdout)
    peer_seconds = min(seconds for seconds, _ in runs)

    method, releases = ppdm.DPKMeans(clusters=given.clusters, epsilon=1.0, bounds=(-1, 1)), []
    seconds = call_seconds(
        lambda: releases.append(method.protect(ppdm.Table.from_numpy(points))), REPEATS
    )
    ours = np.mean([assigned(points, release.table.to_numpy())[1] for release in releases])
    theirs = np.mean([assigned(points, np.array(centres))[1] for _, centres in runs])
    print_table(
        ["Implementation", "Seconds", "Times faster", "Mean NICV"],
        [
            [f"diffprivlib {version}", peer_seconds, 1, theirs],
            ["dp-kmeans", seconds, peer_seconds / seconds, ours],
        ],
    )
    met = peer_seconds / seconds >= LEAST_SPEED_UP
    print(f"\nAt least {LEAST_SPEED_UP} times faster: {'met' if met else 'missed'}.")
    sys.exit(int(not met))


if __name__ == "__main__":
    main()
