"""A first run on a small table with nothing compiled, and what each dependency takes on disk."""

import os
import tempfile
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table

ROOT = Path(__file__).parents[2]
METHODS = ("microaggregate", "mondrian", "suppress", "generalise --sensitive class --l 2")


def first_and_later(folder: Path, *words: object) -> tuple[float, float]:
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
    command = [*WEKA_PPDM, *words, "--force"]
    return command_cost(command, 1).seconds, command_cost(command).seconds


def needs(name: str) -> set[str]:
    asked = map(Requirement, distribution(name).requires or ())
    return {canonicalize_name(x.name) for x in asked if not x.marker or x.marker.evaluate()}


def brought_by(name: str, direct: set[str]) -> set[str]:
    return {name}.union(*(brought_by(one, direct) for one in needs(name) - direct))


def megabytes(name: str) -> float:
    return sum(file.size or 0 for file in distribution(name).files or ()) / 1e6


def print_sizes() -> None:
    direct = needs("weka-ppdm")
    brought = {name: brought_by(name, direct) for name in direct}
    users = Counter(one for names in brought.values() for one in names)
    sizes = {name: sum(megabytes(x) / users[x] for x in names) for name, names in brought.items()}
    sizes["All"] = sum(sizes.values())
    rows = sorted(sizes.items(), key=lambda row: -row[1])
    print_table(["Dependency", "MB"], [(name, f"{size:.1f}") for name, size in rows])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, iris = Path(name), ROOT / "arff" / "iris.arff"
        jobs: dict[str, list[object]] = {
            one: ["protect", *one.split(), iris, "-o", folder / "out.arff"] for one in METHODS
        }
        print_table(
            ["Command", "First run", "Later"],
            ([job, *first_and_later(folder, *words)] for job, words in jobs.items()),
        )
    print_sizes()


if __name__ == "__main__":
    main()
