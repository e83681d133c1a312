"""The private learners beside diffprivlib's and DP-EBM, on the same rows.

Every third row is a test row. Bounds are the whole file's range, and labels are public.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.differential.learners.base import PrivateLearner

DELTA = 1e-6
# A set with more training rows than this varies little, and gets few draws.
SMALL = 5000
# By epsilon, the least mean accuracy.
TARGETS = {"dp-bayes": {0.1: 65.5, 1.0: 74.0}, "dp-tree": {0.1: 65.5, 1.0: 72.0}}
BOOST_TARGETS = {"adult": 83.5, "magic": 81.0}

# Nominal values are indicators for diffprivlib, and missing is the middle of a number's bounds.
_PEERS = """
import json, sys, time, warnings
import numpy as np
from diffprivlib import models
from interpret.privacy import DPExplainableBoostingClassifier, DPExplainableBoostingRegressor
warnings.simplefilter("ignore")
data, epsilon, delta, draws = np.load(sys.argv[1]), *map(float, sys.argv[2:])
x, y, test, labels, classes = (data[name] for name in ("x", "y", "test", "labels", "classes"))
wide = np.hstack([c[:, None] == np.arange(n) if n else c[:, None] for c, n in zip(x.T, labels)])
box, span = (np.zeros(wide.shape[1]), np.ones(wide.shape[1])), (y.min(), y.max())
ebm = dict(
    epsilon=epsilon, delta=delta, n_jobs=1, random_state=None,
    feature_types=["nominal" if n else "continuous" for n in labels],
    privacy_bounds={at: (0, 1) for at, n in enumerate(labels) if not n},
)
if classes:
    y = y.astype(int)
    peers = {
        "GaussianNB": lambda: models.GaussianNB(epsilon=epsilon, bounds=box),
        "LogisticRegression": lambda: models.LogisticRegression(
            epsilon=epsilon, data_norm=len(labels) ** 0.5
        ),
        "RandomForest": lambda: models.RandomForestClassifier(
            epsilon=epsilon, bounds=box, classes=np.arange(classes)
        ),
    }
    peers |= {"DP-EBM": lambda: DPExplainableBoostingClassifier(**ebm)} if classes == 2 else {}
else:
    peers = {
        "LinearRegression": lambda: models.LinearRegression(
            epsilon=epsilon, bounds_X=box, bounds_y=span
        ),
        "DP-EBM": lambda: DPExplainableBoostingRegressor(
            **ebm, privacy_target_min=span[0], privacy_target_max=span[1]
        ),
    }
found = {}
for name, make in peers.items():
    rows, runs = x if name == "DP-EBM" else wide, []
    for _ in range(int(draws)):
        start = time.perf_counter()
        model = make().fit(rows[~test], y[~test])
        seconds, answers = time.perf_counter() - start, model.predict(rows[test])
        if classes:
            runs.append((100 * np.mean(answers == y[test]), seconds))
        else:
            runs.append((np.sqrt(np.mean((answers.clip(*span) - y[test]) ** 2)), seconds))
    found[name] = np.mean(runs, axis=0).tolist()
print(json.dumps(found))
"""

# The mean accuracy or error, and the mean seconds of a fit.
Result = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    table: ppdm.Table

    @classmethod
    def read(cls, path: Path, target: str | None = None) -> "Task":
        table, name = ppdm.read(path), path.name.partition(".arff")[0]
        return cls(f"{name}: {target}", table.with_class(target)) if target else cls(name, table)

    @property
    def target(self) -> Floats:
        return self.table.columns[self.table.header.class_index or 0]

    @property
    def is_test(self) -> Any:
        return np.arange(len(self.table)) % 3 == 2

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        header, columns = self.table.header, self.table.columns
        numbers = header.of_kind(Kind.NUMERIC)
        return {
            header.names[at]: (np.nanmin(columns[at]), np.nanmax(columns[at])) for at in numbers
        }

    def ours(self, learner: type[PrivateLearner[Any]], epsilon: float, draws: int) -> Result:
        delta = DELTA if learner is ppdm.DPBoost else None
        method = learner(epsilon=epsilon, delta=delta, bounds=self.bounds or None, labels="header")
        training, test = self.table.take(~self.is_test), self.table.take(self.is_test)
        truth, runs = self.target[self.is_test], []
        for _ in range(draws if len(training) <= SMALL else 5):
            start = time.perf_counter()
            model = method.fit(training)
            seconds = time.perf_counter() - start
            if model.classes:
                runs.append((100 * np.mean(model.likeliest(test) == truth), seconds))
            else:
                runs.append((np.sqrt(np.mean((model.values(test) - truth) ** 2)), seconds))
        score, seconds = np.mean(runs, axis=0)
        return score, seconds

    def peers(self, python: Path, epsilon: float, draws: int) -> dict[str, Result]:
        header, rows = self.table.header, self.table.to_numpy()
        labels, target = [len(one.labels) for one in header.attributes], header.class_index or 0
        for name, (low, high) in self.bounds.items():
            at = header.positions[name]
            rows[:, at] = np.nan_to_num((rows[:, at] - low) / (high - low), nan=0.5)
        with tempfile.TemporaryDirectory() as folder:
            np.savez(
                path := Path(folder, "rows.npz"),
                x=np.nan_to_num(np.delete(rows, target, axis=1), nan=-1),
                y=self.target,
                test=self.is_test,
                labels=np.delete(labels, target),
                classes=labels[target],
            )
            command = map(str, [python, "-c", _PEERS, path, epsilon, DELTA, draws])
            done = subprocess.run(list(command), capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return {
            name: (score, seconds) for name, (score, seconds) in json.loads(done.stdout).items()
        }


def classification(tasks: list[Task], python: Path, draws: int, peer_draws: int) -> Iterator[bool]:
    learners, rows, timings = (ppdm.DPNaiveBayes, ppdm.DPTree, ppdm.DPBoost), [], []
    for epsilon in (0.1, 1.0):
        scores = []
        for task in tasks:
            ours = {one.name: task.ours(one, epsilon, draws) for one in learners}
            peers = task.peers(python, epsilon, peer_draws)
            scores.append([*(score for score, _ in ours.values()), max(peers.values())[0]])
            rows.append([task.name, epsilon, *scores[-1], peers.get("DP-EBM", [""])[0]])
            if epsilon == 1 and task.name in BOOST_TARGETS:
                timings += [[task.name, name, x[1]] for name, x in (ours | peers).items()]
                yield ours["dp-boost"][0] >= BOOST_TARGETS[task.name]
                yield ours["dp-boost"][1] <= peers["DP-EBM"][1]
        means = list(map(statistics.fmean, zip(*scores, strict=True)))
        rows.append(["Mean", epsilon, *means, ""])
        yield from (mean >= x[epsilon] for mean, x in zip(means, TARGETS.values(), strict=False))
    print_table(["Data", "Epsilon", *(x.name for x in learners), "Best peer", "DP-EBM"], rows)
    print_table(["Data", "Learner", "Seconds to fit"], timings)


def regression(tasks: list[Task], python: Path, draws: int, peer_draws: int) -> Iterator[bool]:
    rows = []
    for task in tasks:
        error, seconds = task.ours(ppdm.DPBoost, 1, draws)
        peers = task.peers(python, 1, peer_draws)
        (linear, _), (ebm, ebm_seconds) = peers["LinearRegression"], peers["DP-EBM"]
        rows.append([task.name, task.target.std(), error, linear, ebm, seconds, ebm_seconds])
        yield error < min(linear, ebm) and seconds <= ebm_seconds
    names = ["The mean", "dp-boost", "LinearRegression", "DP-EBM"]
    print_table(["RMSE at epsilon 1", *names, "dp-boost, seconds", "DP-EBM, seconds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with diffprivlib and interpret-core")
    parser.add_argument("data", type=Path, help="holds arff-corpus/, clustering/ and microdata/")
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--peer-draws", type=int, default=3)
    given = parser.parse_args()
    warnings.simplefilter("ignore", ppdm.Notice)
    adult, magic = given.data / "microdata/adult.arff.gz", given.data / "clustering/magic.arff"
    names = "vote", "credit-g", "diabetes", "breast-cancer", "soybean"
    small = [given.data / "arff-corpus" / "weka-data" / f"{name}.arff" for name in names]
    numbers = [Task.read(adult, "age"), Task.read(magic, "1")]
    settings = given.python, given.draws, given.peer_draws
    met = [*regression(numbers, *settings)]
    met += classification(list(map(Task.read, [adult, magic, *small])), *settings)
    print(f"\nTargets met: {sum(met)} of {len(met)}.")
    sys.exit(int(not all(met)))


if __name__ == "__main__":
    main()
