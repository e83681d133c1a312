"""An audit gives the same figures however its rows are cut, and no group of them grows."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines import source
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.evaluation.risk.audit import audit_source
from weka_ppdm.privacy import census
from weka_ppdm.workflows.audit import _side_by_side


def mixed(rows, seed):
    random = np.random.default_rng(seed)
    texts = np.array(["a", "a ", "", None, "\ud800", "é", "e\u0301"], object)
    columns = {
        Attribute("sex", Kind.NOMINAL, ("f", "m")): random.choice([0.0, 1.0], rows),
        Attribute("zero"): random.choice([0.0, -0.0, np.nan, -np.nan, 1.0], rows),
        Attribute("town", Kind.STRING): random.choice(texts, rows),
        Attribute("pay"): random.choice([np.nan, *range(20)], rows),
        Attribute("note", Kind.STRING): random.choice(texts, rows),
        Attribute("id"): np.arange(rows, dtype=float),
    }
    return ppdm.Table(Header("mixed", tuple(columns)), Columns.of(list(columns.values())))


@pytest.fixture
def largest_groups(monkeypatch):
    """Makes groups tiny, and records the rows in the largest of each regrouping."""
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 600)
    sizes, regroup = [], LocalSource.regroup

    def measured(self, key, doing):
        groups = regroup(self, key, doing)
        sizes.append(max(len(chunk.table) for chunk in groups.chunks(doing)))
        return groups

    monkeypatch.setattr(LocalSource, "regroup", measured)
    return sizes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sensitive", ["pay", "note", "pay,note"])
def test_the_cut_of_the_rows_does_not_show(seed, sensitive, monkeypatch):
    table = mixed(900, seed)
    expected = ppdm.audit(table, "1-3", sensitive)
    rows = zip(
        table.columns[0], np.nan_to_num(table.columns[1], nan=9), table.columns[2], strict=True
    )
    sizes = Counter(Counter(rows).values())
    assert expected.rows_by_group_size == {size: size * count for size, count in sizes.items()}
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 600)
    found = audit_source(LocalSource.of(table, chunk_rows=97), "1-3", sensitive)
    assert replace(found, t=expected.t) == expected
    assert found.t == pytest.approx(expected.t, abs=1e-12)


@pytest.mark.parametrize(("quasi", "groups"), [("sex", 2), ("id", 6000)])
def test_neither_huge_groups_nor_many_gather_in_one_place(quasi, groups, largest_groups):
    found = audit_source(LocalSource.of(mixed(6000, 0), chunk_rows=500), quasi, "pay")
    assert found.groups == groups
    assert max(largest_groups) < 400


def test_prints_that_agree_in_one_half_stay_apart():
    order, firsts = census._runs(np.array([5.0, 5, 5, 5, 2]), np.array([1.0, 2, 1, 2, 2]))
    assert [sorted(run) for run in np.split(order, np.flatnonzero(firsts)[1:])] == [
        [4],
        [0, 2],
        [1, 3],
    ]


def test_too_many_sensitive_values_are_refused():
    with pytest.raises(ppdm.DataError, match=r"'id' has 300 distinct values.*at most 299"):
        audit_source(LocalSource.of(mixed(300, 0)), "sex", "id", most_values=299)


def test_two_readings_are_paired_row_by_row():
    table = mixed(20, 0)

    def cut(*ends):
        tables = [table.take(slice(*span)) for span in zip((0, *ends), ends, strict=False)]
        return Parts(table.header, 20, lambda: iter(tables))

    pairs = list(_side_by_side(cut(3, 3, 11, 20), cut(0, 7, 8, 20)))
    for side in zip(*pairs, strict=True):
        assert [row for part in side for row in part.columns[5]] == list(range(20))
    assert all(len(left) == len(right) for left, right in pairs)
