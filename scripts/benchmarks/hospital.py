"""The unedited plan on 100,000 generated patients with a million visits, in two months."""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from scripts import make_hospital
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table

PEOPLE, VISITS_EACH = 100_000, 10.8
MOST_SECONDS, MOST_MEGABYTES = 180, 2048
COMMANDS = (
    "plan may/patients.csv may/visits.csv",
    "release plan.toml -o may-release",
    "release plan.toml --input june -o june-release --previous may-release",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_hospital.write(Path(), PEOPLE, VISITS_EACH)
        visits = Path("may/visits.csv").read_bytes().count(b"\n") - 1
        costs = [command_cost([*WEKA_PPDM, *command.split()], 1) for command in COMMANDS]
    print(f"{PEOPLE:,} people with {visits:,} visits")
    rows = [
        (f"`{command}`", cost.seconds, round(cost.megabytes))
        for command, cost in zip(COMMANDS, costs, strict=True)
    ]
    print_table(["Command", "Seconds", "MB"], rows)
    sys.exit(int(any(x.seconds > MOST_SECONDS or x.megabytes > MOST_MEGABYTES for x in costs)))


if __name__ == "__main__":
    main()
