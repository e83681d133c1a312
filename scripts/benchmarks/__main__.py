"""Run every benchmark beside its peers, and print their tables.

Peers pin other versions of our dependencies, so each gets its own environment.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Benchmark:
    arguments: tuple[object, ...] = ()
    # What its peer needs. The benchmark then takes that environment's Python first.
    peer: tuple[str, ...] = ()


def benchmarks(data: Path) -> dict[str, Benchmark]:
    clustering, microdata = data / "clustering", data / "microdata"
    adult = microdata / "adult.arff.gz"
    clustered = [clustering / f"{name}.arff" for name in ("s1", "magic", "adult")]
    return {
        "start": Benchmark(),
        "perturbation": Benchmark(),
        "guarded_rd": Benchmark((data,)),
        "bridge": Benchmark(),
        "folds": Benchmark((data / "arff-corpus" / "weka-data" / "hypothyroid.arff",)),
        "arff": Benchmark(),
        "csv_to_arff": Benchmark(),
        "dp_anchors": Benchmark((clustering,)),
        "dp_speed": Benchmark(peer=("diffprivlib", "scikit-learn==1.6.*")),
        "dp_synthetic": Benchmark((adult, "--cluster", *clustered), peer=("opendp[mbi]==0.16.*",)),
        "estimate": Benchmark((adult,)),
        "noisy_bayes": Benchmark((adult,)),
        "dp_learners": Benchmark(
            (data,), peer=("diffprivlib", "scikit-learn==1.6.*", "interpret-core", "pandas")
        ),
        "microaggregation": Benchmark((microdata,)),
        "mondrian": Benchmark((adult, microdata / "hierarchies"), peer=("anjana",)),
        "generalise": Benchmark((adult, microdata / "hierarchies")),
        "suppress": Benchmark((adult,)),
        "audit": Benchmark((microdata,)),
        "evaluation": Benchmark((adult,)),
        "release": Benchmark((adult,)),
        "hospital": Benchmark(),
        "tree": Benchmark(),
        "cloak": Benchmark((data / "roads" / "trips.arff",)),
        "streaming": Benchmark(),
        "blocks": Benchmark(),
        "spark": Benchmark(),
    }


def run(name: str, benchmark: Benchmark) -> None:
    with tempfile.TemporaryDirectory() as folder:
        python = [_python_with(benchmark.peer, Path(folder))] if benchmark.peer else []
        arguments = map(str, [*python, *benchmark.arguments])
        subprocess.run([sys.executable, "-m", f"{__package__}.{name}", *arguments], check=True)


def _python_with(requirements: tuple[str, ...], folder: Path) -> Path:
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds clustering/, microdata/ and roads/")
    parser.add_argument("--only", nargs="+", choices=benchmarks(Path()), metavar="NAME")
    given = parser.parse_args()
    known, failed = benchmarks(given.data), []
    for name in given.only or known:
        print(f"\n## {name}", flush=True)
        start = time.perf_counter()
        try:
            run(name, known[name])
        except subprocess.CalledProcessError:
            failed.append(name)
        print(f"\n{name} took {time.perf_counter() - start:.0f} s.", flush=True)
    if failed:
        sys.exit(f"These benchmarks failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
