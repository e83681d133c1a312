import numpy as np
import pytest
from scipy import stats

import weka_ppdm as ppdm
from tests.privacy.audit import epsilon_shown_by
from tests.tables import people
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind

ROWS = 100_000
HEADER = Header("answers", (Attribute("age"), Attribute("smokes", Kind.NOMINAL, ("no", "yes"))))


def copies(age, smokes, epsilon=1, seed=1, **options):
    """The releases of one row, as runs x attributes."""
    table = ppdm.Table(HEADER, Columns.of([np.full(ROWS, age * 1.0), np.full(ROWS, smokes * 1.0)]))
    method = ppdm.LocalDPNoise(epsilon=epsilon, bounds=(0, 100), seed=seed, **options)
    return method.protect(table.with_class(None)).table.to_numpy()


@pytest.mark.parametrize("epsilon", [0.2, 1, 4])
@pytest.mark.parametrize(
    ("attribute", "one", "other"),
    [
        ("age", 0, 100),
        ("age", -1e300, np.inf),
        ("age", np.nan, 50),
        ("smokes", 0, 1),
        ("smokes", np.nan, 0),
    ],
)
def test_the_audit_finds_nearly_all_of_epsilon_and_no_more(attribute, one, other, epsilon):
    outputs = [
        copies(value, value if attribute == "smokes" else 0, epsilon, seed, attributes=attribute)
        for seed, value in enumerate((one, other))
    ]
    assert 0.3 * epsilon < epsilon_shown_by(*outputs) <= epsilon


def test_the_attributes_share_epsilon():
    def both_high(rows):
        return (rows[:, 0] > 100) & (rows[:, 1] == 1)

    shown = epsilon_shown_by(both_high(copies(100, 1)), both_high(copies(0, 0, seed=2)))
    assert 0.5 < shown <= 1


def test_every_value_has_the_same_possible_outcomes():
    outcomes = [np.unique(copies(age, 0, epsilon=8)[:, 0])[:-1] for age in (0.123456789, 77.7)]
    steps = np.diff(np.union1d(*outcomes))
    np.testing.assert_allclose(steps / steps.min(), np.rint(steps / steps.min()), atol=1e-4)
    assert steps.min() > 100 / 2**16


@pytest.mark.parametrize(("age", "clipped"), [(0, 0), (31.5, 31.5), (250, 100)])
@pytest.mark.parametrize("epsilon", [1, 10])
def test_numbers_are_unbiased(age, clipped, epsilon):
    ages = copies(age, 0, epsilon)[:, 0]
    assert stats.ttest_1samp(ages, clipped, nan_policy="omit").pvalue > 1e-4


def test_labels_follow_randomised_response():
    answers = np.nan_to_num(copies(0, 1, attributes="smokes")[:, 0], nan=2).astype(int)
    expected = np.array([1, np.e, 1]) / (np.e + 2) * ROWS
    assert stats.chisquare(np.bincount(answers), expected).pvalue > 1e-4


def test_a_large_epsilon_keeps_values_and_gaps():
    table = people().drop("name")
    release = ppdm.LocalDPNoise(epsilon=1000, bounds=(-10, 40), seed=1).protect(table)
    np.testing.assert_allclose(
        release.table.to_numpy(), table.to_numpy()[release.source_rows], atol=0.01
    )


def test_it_needs_bounds():
    with pytest.raises(ppdm.UsageError, match="needs bounds for 'pay', 'debt'"):
        ppdm.LocalDPNoise(bounds="age=0:120").protect(people(), drop="name")
