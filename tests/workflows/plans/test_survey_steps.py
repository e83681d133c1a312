"""suppress, pram and swap as steps of a plan."""

import pandas as pd
import pytest

from tests.workflows.plans.test_weights import STEP, released, survey


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('method = "suppress"\nk = 3\npriority = ["region"]', "3-anonymous on"),
        ('method = "suppress"\nk = 3\nblanks = "any"', "weaker than k-anonymity"),
        ('method = "pram"\nattributes = ["region"]\n[[steps]]\nmethod = "swap"', "none: heuristic"),
    ],
)
def test_each_is_a_step(step, words):
    made, _ = released(survey(), (STEP, step), ('"weight"', '"drop"'), ('"household"', '"drop"'))
    assert any(words in one.model for one in made.guarantees)
    rows = pd.read_csv("out.csv")
    assert len(rows) == 150 and rows.region.notna().sum() > 140
    if "anonymous" in words:
        assert rows.groupby(["region", "age"], dropna=False).size().min() >= 3
