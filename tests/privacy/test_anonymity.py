"""The count of k, l and t, against their definitions and a linear programme."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind

CELLS = st.sampled_from([0.0, 1.0, 2.0, None])
SECRETS = st.sampled_from([0.0, 1.0, 2.0, 3.0, 4.0, None])


def table_of(rows, kind):
    secret = Attribute("s", kind, tuple("abcde") if kind is Kind.NOMINAL else ())
    header = Header("r", (*map(Attribute, "xyz"), secret))
    return ppdm.Table(header, Columns.of(list(np.array(rows, dtype=float).T)))


def grouped(rows, attributes):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[index] for index in attributes)].append(row[-1])
    return list(groups.values())


def earth_moved(group, whole, ordered):
    values = sorted(set(whole), key=lambda value: -1 if value is None else value)
    if not group or len(values) < 2:
        return 0
    places = np.arange(len(values))
    gaps = np.abs(places[:, None] - places)
    costs = gaps / places[-1] if ordered else gaps > 0
    one, ones = np.eye(len(values)), np.ones(len(values))
    shares = [part.count(value) / len(part) for part in (group, whole) for value in values]
    flows = np.vstack([np.kron(one, ones), np.kron(ones, one)])
    return linprog(costs.ravel(), A_eq=flows, b_eq=shares).fun


def distance(group, whole, kind):
    if kind is Kind.NOMINAL:
        return earth_moved(group, whole, ordered=False)
    known = [[value for value in part if value is not None] for part in (group, whole)]
    gap = abs(len(known[0]) / len(group) - len(known[1]) / len(whole))
    return max(earth_moved(*known, ordered=True), gap)


@pytest.mark.parametrize("kind", [Kind.NUMERIC, Kind.NOMINAL])
@given(st.lists(st.tuples(CELLS, st.sampled_from([0.0, 7.5]), CELLS, SECRETS), min_size=1))
def test_every_figure_is_what_its_definition_gives(kind, rows):
    result, groups = ppdm.audit(table_of(rows, kind), "1-3", "s"), grouped(rows, range(3))
    whole = [row[-1] for row in rows]
    assert result.k == min(map(len, groups)) == round(1 / result.highest_risk)
    assert result.l == min(len(set(group) - {None}) for group in groups)
    assert result.t == pytest.approx(max(distance(one, whole, kind) for one in groups), abs=1e-9)
    assert result.unique_rows == sum(len(group) == 1 for group in groups)
    assert result.mean_risk == pytest.approx(np.mean([1 / len(g) for g in groups for _ in g]))
    for blame in result.singling_out:
        index = "xyz".index(blame.attribute)
        alone, rest = grouped(rows, [index]), grouped(rows, {0, 1, 2} - {index})
        assert blame.values == len(alone) and blame.k_without == min(map(len, rest))
        assert blame.unique_rows_alone == sum(len(group) == 1 for group in alone)
        assert blame.unique_rows_without == sum(len(group) == 1 for group in rest)


def test_the_example_of_the_t_closeness_paper():
    """Li, Li and Venkatasubramanian (2007): salaries of 3, 4 and 5 thousand are 0.375 from all."""
    salaries = [3, 4, 5, 6, 11, 8, 7, 9, 10]
    rows = [(row // 3, 0, 0, salary) for row, salary in enumerate(salaries)]
    assert ppdm.audit(table_of(rows, Kind.NUMERIC), "x", "s").t == pytest.approx(0.375)
