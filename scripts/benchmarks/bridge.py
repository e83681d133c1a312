"""Tables across the bridge, beside python-weka-wrapper3's helpers, and filters at work in WEKA."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import call_seconds, command_cost, print_table, weka_command
from weka_ppdm.jvm import runtime
from weka_ppdm.weka import as_filter, from_instances, to_instances

IRIS = Path(__file__).resolve().parents[2] / "arff" / "iris.arff"


def crossings(table: ppdm.Table, peer_rows: int) -> list[tuple[object, ...]]:
    """The helpers work row by row, so their time for some rows is scaled up to all."""
    instances, part = to_instances(table), table.take(slice(peer_rows))
    from weka.core.dataset import create_instances_from_matrices

    values, part_instances = part.to_numpy(), to_instances(part)
    calls = {
        "Into Instances": (
            lambda: to_instances(table),
            lambda: create_instances_from_matrices(values),
        ),
        "Out of Instances": (lambda: from_instances(instances), part_instances.to_numpy),
    }
    rows: list[tuple[object, ...]] = []
    for name, (ours, theirs) in calls.items():
        seconds, peer = call_seconds(ours), call_seconds(theirs) * len(table) / len(part)
        rows.append((name, seconds, peer, round(peer / seconds)))
    return rows


def filtering(table: ppdm.Table) -> list[tuple[object, ...]]:
    instances, noise = to_instances(table), ppdm.AdditiveNoise()
    from weka.filters import Filter

    def filter_seconds(scheme: Any) -> float:
        return call_seconds(lambda: (scheme.inputformat(instances), scheme.filter(instances)))

    return [
        ("WEKA's AllFilter", filter_seconds(Filter("weka.filters.AllFilter"))),
        ("AdditiveNoise in Python", call_seconds(lambda: noise.protect(table))),
        ("AdditiveNoise as a filter, to the worker and back", filter_seconds(as_filter(noise))),
    ]


def cross_validation() -> list[tuple[object, ...]]:
    java, _, weka_jar = weka_command()
    command = [
        *(
            java,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Dweka.packageManager.offline=true",
        ),
        *(f"-Dweka.ppdm.python={sys.executable}", "-cp", f"{weka_jar}{os.pathsep}{runtime.JAR}"),
        *("weka.Run", "weka.classifiers.meta.FilteredClassifier", "-t", IRIS, "-x", 10),
        *("-W", "weka.classifiers.trees.J48", "-F"),
    ]
    filters = {"WEKA's AllFilter": "weka.filters.AllFilter"} | {
        method.__name__: f"{method.java_name()} -clusters 3"
        for method in (ppdm.RDPerturbation, ppdm.GuardedRD)
    }
    return [(name, command_cost([*command, words]).seconds) for name, words in filters.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--peer-rows", type=int, default=20_000)
    arguments = parser.parse_args()
    table = ppdm.Table.from_numpy(np.random.default_rng(0).normal(size=(arguments.rows, 10)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["WEKA_HOME"] = home
        print_table(["Ten-fold J48 on Iris, with", "Seconds"], cross_validation())
        columns = ["Crossing", "Seconds", "python-weka-wrapper3", "Times faster"]
        print_table(columns, crossings(table, arguments.peer_rows))
        print_table(["Call", "Seconds"], filtering(table))


if __name__ == "__main__":
    main()
