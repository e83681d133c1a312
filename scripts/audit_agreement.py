"""Check that pycanon and `weka-ppdm audit` count the same k, l and t in releases of Adult."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.benchmarks.timing import WEKA_PPDM, print_table

QUASI = "age,workclass,marital-status,race,sex,native-country"
# pycanon's time grows with groups x sensitive values, so more values go with a larger k.
DEMANDS = (
    ("salary-class", "--k 5"),
    ("occupation", "--k 10 --l 4 --t 0.4"),
    ("education-num", "--k 20 --l 3"),
    ("hours-per-week", "--k 100 --t 0.05"),
)
METHODS = ("mondrian", "microaggregate --effort quick")
TOLERANCE = 1e-9

_PEER = """
import json, sys
import pandas
from pycanon import anonymity
rows = pandas.read_csv(sys.argv[1], float_precision="round_trip")
quasi, sensitive = sys.argv[2].split(","), [sys.argv[3]]
print(json.dumps({
    "k": int(anonymity.k_anonymity(rows, quasi)),
    "l": int(anonymity.l_diversity(rows, quasi, sensitive)),
    "t": float(anonymity.t_closeness(rows, quasi, sensitive)),
}))
"""


def printed_by(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with pycanon")
    parser.add_argument("adult", type=Path, help="UCI's Adult, without its incomplete rows")
    given = parser.parse_args()
    if not given.python.is_file():
        parser.error(f"there is no file {given.python}")

    rows, gaps = [], []
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder, "release.csv")
        for method in METHODS:
            for sensitive, demands in DEMANDS:
                roles = ["--quasi", QUASI, "--sensitive", sensitive]
                protecting = [*method.split(), given.adult, "-o", release, *demands.split()]
                printed_by(*WEKA_PPDM, "protect", *protecting, *roles, "--force")
                ours = json.loads(printed_by(*WEKA_PPDM, "audit", release, *roles, "--json"))
                theirs = json.loads(
                    printed_by(given.python, "-c", _PEER, release, QUASI, sensitive)
                )
                counts = [f"{ours[key]:.6g} / {theirs[key]:.6g}" for key in "klt"]
                rows.append([f"{method} {demands}", sensitive, *counts])
                gaps += [abs(ours[key] - theirs[key]) for key in "klt"]

    print_table(["Release", "Sensitive", *(f"{key}: audit / pycanon" for key in "klt")], rows)
    agree = all(gap <= TOLERANCE for gap in gaps)
    print(f"\nThey {'agree' if agree else 'disagree'}: the greatest difference is {max(gaps):.3g}.")
    sys.exit(int(not agree))


if __name__ == "__main__":
    main()
