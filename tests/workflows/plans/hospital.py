"""A small hospital's plan, and what a recipient can count in its releases with pandas."""

import warnings
from pathlib import Path

import pandas as pd

from scripts import make_hospital
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.proposal import draft
from weka_ppdm.workflows.plans.release import release
from weka_ppdm.workflows.reading import Reading

QUASI = ["born", "sex", "post_code"]


def planned(*edits, files=("patients", "visits"), people=600, seed=0):
    if not Path("may").exists():
        make_hospital.write(Path(), people, seed=seed)
    text = draft([Path("may", f"{name}.csv") for name in files], Reading(), Path("plan.toml")).text
    for old, new in [("-release.arff", ".csv"), *edits]:
        assert old in text
        text = text.replace(old, new)
    Path("plan.toml").write_text(text)


def released(month="may", output=None, **options):
    """Gives the notices."""
    plan = read_plan(Path("plan.toml"))
    source = Path(month) if plan.linked else Path(month, plan.input.name)
    target = Path(f"{output or month}-out" + ".csv" * (not plan.linked))
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        release(plan.reading_from(source).writing_to(target), **{"force": False, **options})
    return " ".join(str(one.message) for one in notices)


def read(*parts):
    return pd.read_csv(Path(*parts), dtype=str, keep_default_na=False)


def edit(path, change):
    change(read(path)).to_csv(path, index=False)


def fewest_people(rows, columns, key="patient_id"):
    return rows.groupby(columns, dropna=False)[key].nunique().min()


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
