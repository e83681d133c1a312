"""Local suppression, recounted without the product's code."""

from collections import Counter

import numpy as np
import pytest

import weka_ppdm as ppdm
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.methods.anonymity.suppression import method, pooling

NAN = np.nan


def table_of(rows):
    values = np.array(rows, float)
    return ppdm.Table.from_numpy(values, list("abcdefghijkl"[: values.shape[1]]))


def skewed(seed, width=4):
    random = np.random.default_rng(seed)
    values = random.geometric(0.55, (150, width)).astype(float)
    return np.where(random.random(values.shape) < 0.02 * (seed % 2), NAN, values)


def released(rows, **options):
    suppression = ppdm.LocalSuppression(seed=1, keep_order=True, **options)
    return suppression.protect(table_of(rows)).table.to_numpy()


def matches(values):
    return (~(np.abs(values[:, None] - values) > 0).any(axis=2)).sum(axis=1)


@pytest.mark.parametrize(("seed", "k", "width"), [(0, 2, 4), (1, 3, 4), (2, 7, 3), (3, 3, 10)])
def test_each_rule_holds_and_what_stays_is_true(seed, k, width):
    rows = skewed(seed, width)
    own, weak = released(rows, k=k), released(rows, k=k, blanks="any")
    assert min(Counter(map(tuple, np.nan_to_num(own))).values()) >= k
    assert matches(weak).min() >= k
    assert ((own == rows) | np.isnan(own)).all() and ((weak == rows) | np.isnan(weak)).all()
    needs_nothing = matches(rows) >= k
    np.testing.assert_array_equal(weak[needs_nothing], rows[needs_nothing])


@pytest.mark.parametrize("demand", [{}, {"l": 3}, {"t": 0.1}, {"t": 0}])
def test_groups_vary_in_a_sensitive_attribute(demand):
    rows = np.column_stack([skewed(0, 3), np.random.default_rng(1).integers(4, size=150)])
    frame = table_of(released(rows, k=2, sensitive="d", **demand)).to_pandas().fillna(0)
    assert frame.groupby(list("abc")).d.nunique().min() >= demand.get("l", 2)


def test_annealing_saves_cells(monkeypatch):
    rows = np.random.default_rng(0).geometric(0.45, (600, 4))
    annealed = np.isnan(released(rows, k=3)).sum()
    monkeypatch.setattr(pooling, "_FEWEST_RARE", len(rows))
    assert annealed < np.isnan(released(rows, k=3)).sum()


def test_a_short_pool_borrows_a_spare_row():
    after = released([[1, 1]] * 6 + [[1, 2], [1, 3]], k=3)
    assert np.isnan(after).sum(axis=0).tolist() == [0, 3]


def test_a_lone_row_takes_a_whole_class_if_none_can_be_spared():
    assert np.isnan(released([[1, 1]] * 3 + [[2, 2]], k=3)).all()


@pytest.mark.parametrize("blanks", ["own", "any"])
@pytest.mark.parametrize(("priority", "spared"), [("a", 0), ("b", 1), ("b,a", 1), (["a", "b"], 0)])
def test_the_most_valued_attribute_is_spared(blanks, priority, spared):
    after = released([[1, 1], [1, 2], [2, 1], [2, 2]], k=2, priority=priority, blanks=blanks)
    assert np.isnan(after).any(axis=0).tolist() == [spared != 0, spared != 1]


def test_the_weaker_rule_is_named_and_never_passes_for_k_anonymity(tmp_path):
    release = ppdm.LocalSuppression(k=3, blanks="any").protect(table_of(skewed(0)))
    ppdm.write(release, tmp_path / "out.arff")
    [guarantee] = ppdm.read(tmp_path / "out.arff").guarantees
    assert "a blank matches any value (weaker than k-anonymity)" in guarantee.model
    assert not isinstance(guarantee.privacy_model, KAnonymity)


def test_a_faulty_search_releases_nothing(monkeypatch):
    monkeypatch.setattr(method, "wildcard_blanks", lambda codes, *_: np.zeros(codes.shape, bool))
    with pytest.raises(ppdm.DataError, match="did not reach its guarantee"):
        released(skewed(0), blanks="any")


def test_what_cannot_be_done_is_refused():
    with pytest.raises(ppdm.UsageError, match="there are no groups"):
        released(skewed(0), blanks="any", sensitive="d")
    with pytest.raises(ppdm.UsageError, match="'d', which is not a quasi-identifier"):
        released(skewed(0), quasi="a,b", priority="d")


def test_a_later_row_becomes_the_fullest_released_row_that_is_true_of_it():
    suppression = ppdm.LocalSuppression(k=2, keep_order=True)
    state = suppression.fit(table_of([[1, 1], [1, 1], [1, 2], [1, 3]]))
    later = suppression.protect(table_of([[1, 1], [1, 9], [5, 1]]), state=state)
    np.testing.assert_array_equal(later.table.to_numpy(), [[1, 1], [1, NAN], [NAN, NAN]])
    assert later.guarantees[0].model == "none"


@pytest.mark.parametrize("seed", range(4))
def test_a_spared_value_that_k_rows_have_is_never_blanked(seed):
    rows = skewed(2 * seed)
    rows[:, 0] = rows[:, 0].clip(max=3)
    after = released(rows, k=5, priority="a")
    assert (after[:, 0] == rows[:, 0]).all()
    assert min(Counter(map(str, after)).values()) >= 5
