"""plan and release on Adult, unedited: their time, the report's size, k, and J48 on real rows."""

import argparse
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.workflows.plans import chain
from weka_ppdm.workflows.plans.parsing import read_plan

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
        seconds, whole, report = released(adult, folder)
        plan = read_plan(folder / "plan.toml")
        megabytes = report.stat().st_size / 1e6
    training, held_out = chain.prepared(training, plan), chain.prepared(held_out, plan)
    protect = partial(chain.protected, plan=plan)
    with warnings.catch_warnings(action="ignore", category=ppdm.Notice):
        scores = Evaluator(training, 2, test=held_out).evaluate(protect(training), rerun=protect)
    assert scores.classification is not None
    j48 = scores.classification.accuracies["J48"]
    before, after = 100 * j48.original, 100 * j48.release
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
