"""Measure microaggregate's loss, time and memory, beside MDAV. Times are of the whole command."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, Cost, command_cost, print_table

# The losses of a 10 s local search with these moves and more, at k = 3, 5 and 10.
REFERENCE = {
    "census": {3: 4.692, 5: 7.273, 10: 11.392},
    "tarragona": {3: 14.475, 5: 20.159, 10: 30.117},
    "eia": {3: 0.349, 5: 0.729, 10: 1.933},
}
# For each effort, how far above the reference it may be, and in how many seconds.
TARGETS = {"normal": (0.02, 3), "thorough": (0.005, 20)}
ADULT_QUASI, ADULT_LOSS, ADULT_SECONDS = "age,fnlwgt,education-num", 0.17, 5
ADULT_DEMANDS = [["--l", 3], ["--t", 0.3]]
LARGE_SECONDS, LARGE_MEGABYTES = 120, 2048
RUNS = {
    "mdav": ["--algorithm", "mdav"],
    **{effort: ["--effort", effort] for effort in ("quick", "normal", "thorough")},
}


def measured(path: Path, run: str, *options: object) -> tuple[float, Cost]:
    """100 SSE / SST on the z-scores of what was protected, and what the command cost."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.arff")
        command = [*WEKA_PPDM, "protect", "microaggregate", path, "-o", out, "--keep-order"]
        cost = command_cost([*command, "--seed", 1, *RUNS[run], *options], repeats=1)
        release = ppdm.read(out)
    names = release.guarantees[-1].protected
    before, after = ppdm.read(path).to_numpy(names), release.to_numpy(names)
    return float(100 * np.square((after - before) / before.std(axis=0)).mean()), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds census, tarragona, eia and adult as ARFF")
    parser.add_argument("--rows", type=int, default=1_000_000)
    given = parser.parse_args()
    adult, small = given.data / "adult.arff.gz", [given.data / f"{one}.arff" for one in REFERENCE]
    for path in [adult, *small]:
        if not path.is_file():
            parser.error(f"there is no file {path}")
    rows, missed = [], []

    def compare(
        title: str, path: Path, runs: list[str], *options: object
    ) -> dict[str, tuple[float, Cost]]:
        found = {run: measured(path, run, *options) for run in runs}
        cells = {run: f"{loss:.3f} in {cost.seconds:.1f} s" for run, (loss, cost) in found.items()}
        megabytes = round(found["normal"][1].megabytes)
        rows.append([title, *(cells.get(run, "") for run in RUNS), megabytes])
        return found

    for run in ("mdav", "quick"):  # so that nothing is left to compile
        measured(small[0], run)
        measured(small[0], run, "--sensitive", "last", "--l", 2)
    for path in small:
        for k, reference in REFERENCE[path.stem].items():
            found = compare(title := f"{path.stem}, k = {k}", path, list(RUNS), "--k", k)
            for effort, (excess, seconds) in TARGETS.items():
                loss, cost = found[effort]
                if loss > reference * (1 + excess) or cost.seconds > seconds:
                    missed.append(f"{title}, {effort}")
    runs, quasi = ["mdav", "quick", "normal"], ["--quasi", ADULT_QUASI]
    loss, cost = compare("adult, k = 5", adult, list(RUNS), *quasi)["normal"]
    missed += ["adult"] * (loss > ADULT_LOSS or cost.seconds > ADULT_SECONDS)
    for flag, value in ADULT_DEMANDS:
        title = f"adult, k = 5, {flag} {value}"
        compare(title, adult, runs, *quasi, "--sensitive", "occupation", flag, value)
    with tempfile.TemporaryDirectory() as folder:
        normal = np.random.default_rng(0).normal(size=(given.rows, 5))
        ppdm.write(ppdm.Table.from_numpy(normal), path := Path(folder, "large.arff"))
        _, cost = compare(title := f"{given.rows:,} x 5, k = 5", path, runs)["normal"]
    missed += [title] * (cost.seconds > LARGE_SECONDS or cost.megabytes > LARGE_MEGABYTES)

    print_table(["Table", *RUNS, "MB at normal"], rows)
    print(f"\nTargets missed: {'; '.join(missed) or 'none'}.")
    sys.exit(int(bool(missed)))


if __name__ == "__main__":
    main()
