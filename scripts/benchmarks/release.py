"""plan and release on Adult, unedited: their time, the report's size, k, and J48 on real rows."""

import argparse
import sys
import tempfile
from pathlib import Path

import weka_ppdm as ppdm
from scripts.benchmarks.dp_synthetic import j48_accuracy
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table

QUASI = "age,workclass,education,marital-status,occupation,race,sex,native-country"


def released(source: Path, folder: Path) -> tuple[float, ppdm.Table, Path]:
    """The seconds that both commands take, the release, and its report."""
    plan, output = folder / "plan.toml", folder / "out.arff"
    commands = [["plan", source, "-o", plan], ["release", plan, "-o", output]]
    seconds = sum(command_cost([*WEKA_PPDM, *one, "--force"], 1).seconds for one in commands)
    return seconds, ppdm.read(output), folder / "out-report.html"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path, help="UCI's Adult, without its incomplete rows")
    adult = parser.parse_args().adult
    table = ppdm.read(adult)
    cut = 2 * len(table) // 3
    training, held_out = table.take(slice(cut)), table.take(slice(cut, None))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ppdm.write(training, folder / "training.arff")
        _, part, _ = released(folder / "training.arff", folder)
        seconds, whole, report = released(adult, folder)
        megabytes = report.stat().st_size / 1e6
    before = j48_accuracy(training, held_out)
    after = j48_accuracy(part, held_out.keep(table.header.find(part.header.names)))
    k = ppdm.audit(whole, QUASI).k
    rows = [
        ("plan and release, s", seconds, "<= 60", seconds <= 60),
        ("Report, MB", megabytes, "< 5", megabytes < 5),
        ("k on the eight attributes", k, ">= 5", k >= 5),
        ("J48 from the release, %", after, f">= {before:.1f} - 5", after >= before - 5),
    ]
    print_table(["Measure", "Value", "Target", "Met"], rows)
    sys.exit(int(not all(row[-1] for row in rows)))


if __name__ == "__main__":
    main()
