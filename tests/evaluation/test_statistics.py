"""Distributions and associations, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import weka_ppdm as ppdm
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.utility.associations import associations
from weka_ppdm.evaluation.utility.distributions import distributions

NUMBERS = st.lists(st.integers(-50, 50) | st.floats(-1e30, 1e30), min_size=1, max_size=30)


def table(**columns):
    frame = pd.DataFrame(columns)
    texts = frame.select_dtypes(exclude=["number", "datetime"]).columns
    return ppdm.Table.from_pandas(frame.astype(dict.fromkeys(texts, "category")))


def both(original, release):
    return coded(original), recoded(release, coded(original))


def change_of(old, new):
    return distributions(*both(table(x=old), table(x=new)))["x"]


@given(NUMBERS, NUMBERS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning:scipy")
def test_numbers_change_by_kolmogorov_and_smirnovs_distance(old, new):
    old, new = np.array(old, float), np.array(new, float)
    found = change_of(old, new)
    assert found.change == pytest.approx(stats.ks_2samp(old, new, method="asymp").statistic)
    assert len(found.after.shares) == len(found.bins) == len(found.edges) - 1 <= 20
    assert sum(found.before.shares) == pytest.approx(1)


def test_lost_values_are_a_change():
    found = change_of([1.0, 2, 1, 2], [1, 2, np.nan, np.nan])
    assert (found.change, found.after.missing, found.after.shares) == (0.5, 0.5, (0.25, 0.25))


def test_labels_change_by_the_share_of_rows_that_would_have_to_move():
    found = change_of(["b", "b", "c", "c"], ["a", "b", "b", None])
    assert (found.change, found.bins) == (0.5, ("b", "c", "(others)"))
    assert (found.after.shares, found.after.missing) == ((0.5, 0, 0.25), 0.25)


def test_rare_labels_share_a_bin_but_count_apart():
    old = [f"v{number}" for number in range(100)]
    found = change_of(old, [*old[:-1], old[-2]])
    assert len(found.bins) == 20 and found.change == pytest.approx(0.01)


def test_associations_are_scipys_and_show_a_column_that_was_shuffled():
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 500))
    y, a, b = z / 3 - x, np.digitize(x + z, [-1, 0, 1]), np.digitize(z, [0, 1])
    columns = {"x": x, "y": y, "a": a.astype(str), "b": b.astype(str)}
    release = table(**columns | {"y": random.permutation(y)})
    found = associations(*both(table(**columns), release), ())
    counts = stats.contingency.crosstab(a, b).count
    f = stats.f_oneway(*(x[a == label] for label in range(4))).statistic
    assert found.before[0][1] == pytest.approx(stats.pearsonr(x, y).statistic)
    assert found.before[2][3] == pytest.approx(stats.contingency.association(counts))
    assert found.before[0][2] ** 2 == pytest.approx(3 * f / (3 * f + 496))
    assert found.most_changed == ("x", "y") and found.largest_change > 0.8
    assert found.after[2][3] == found.before[2][3]
