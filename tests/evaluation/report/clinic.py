"""A clinic's export, and plans that release it."""

import numpy as np
import pandas as pd

from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.release import release

PLAN = """
version = 1
input = "raw-stays.csv"
output = "out.csv"
report = "owner.html"
recipient-report = "copy.html"
purpose = "A study of <b>readmission</b>."
clusters = 2

[roles]
mrn = "identifier"
full_name = "identifier"
email = "identifier"
fax = "drop"
age = "quasi-identifier"
sex = "quasi-identifier"
zip = "quasi-identifier"
admitted = "other"
discharged = "other"
cost = "other"
readmitted = "other"

[coarsen]
age = "bands of 20, bottom 18, top 90"
zip = "first 3"
admitted = "month"
discharged = "month"

[[steps]]
method = "suppress"
k = 5

[[analyses]]
counts = ["sex", "age"]

[[analyses]]
mean = "cost"
by = "age"

[[analyses]]
regression = "cost"
on = ["age", "sex"]

[[analyses]]
regression = "readmitted"
on = ["cost", "sex"]
"""


def stays(count=600):
    random = np.random.default_rng(3)
    age = random.integers(1, 100, count)
    admitted = np.datetime64("2023-01-01") + random.integers(0, 500, count)
    cost = (200 + 6 * age + random.gamma(4, 20, count)).round(2)
    return pd.DataFrame(
        {
            "mrn": [f"MR{7000000 + 13 * at}" for at in range(count)],
            "full_name": [f"Person {at}" for at in range(count)],
            "email": [f"p{at}@example.org" for at in range(count)],
            "fax": [f"555-010-{at:04}" for at in range(count)],
            "age": age,
            "sex": random.choice(["F", "M"], count, p=[0.6, 0.4]),
            "zip": random.choice([2100, 10100, 10200], count) + random.integers(0, 20, count),
            "admitted": admitted,
            "discharged": admitted + random.poisson(3, count),
            "cost": cost,
            "readmitted": np.where(random.random(count) < cost / 1500, "yes", "no"),
        }
    )


def planned(folder, *edits, frame=None):
    (stays() if frame is None else frame).to_csv(folder / "raw-stays.csv", index=False)
    plan = PLAN
    for old, new in edits:
        assert old in plan
        plan = plan.replace(old, new)
    (folder / "plan.toml").write_text(plan, encoding="utf-8")
    return read_plan(folder / "plan.toml")


def released(folder, *edits, frame=None):
    """The owner's page."""
    release(planned(folder, *edits, frame=frame), force=True)
    return (folder / "owner.html").read_text(encoding="utf-8")
