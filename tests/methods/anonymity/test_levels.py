"""Hierarchies that are made from an attribute's values."""

from itertools import pairwise

import numpy as np
import pytest

from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.methods.anonymity.levels import Ladder


def path_of(attribute, values, row=0):
    """One row's labels, from level 1 up."""
    column = np.array(values, float)
    levels = Ladder.automatic(attribute, column).levels
    return [level.labels[level.codes(column)[row]] for level in levels]


def nominal(name, *labels):
    return Attribute(name, Kind.NOMINAL, labels)


def test_whole_numbers_get_closed_bands():
    path = path_of(Attribute("age"), [37, *range(17, 91)])
    assert path == ["[35..39]", "[30..39]", "[20..39]", "*"]
    assert path_of(Attribute("x"), [-1, *range(-12, 12)])[:2] == ["[-5..-1]", "[-10..-1]"]


def test_a_number_on_an_edge_starts_its_band():
    path = path_of(Attribute("x"), [0.3, *np.arange(200) / 100])
    assert path == ["[0.3..0.35)", "[0.3..0.4)", "[0..0.5)", "[0..1)", "*"]


@pytest.mark.parametrize("scale", [1e-30, 1e-9, 0.01, 1, 1e7, 1e17, 1e90])
def test_bands_are_nested_and_true(scale):
    values = np.random.default_rng(0).standard_cauchy(500).round(2) * scale
    levels = Ladder.automatic(Attribute("x"), values).levels
    for lower, upper in pairwise(level.codes(values) for level in levels):
        assert len(set(zip(lower, upper, strict=True))) == len(set(lower)) > len(set(upper))
    for level in levels[:-1]:
        for value, code in zip(values, level.codes(values), strict=True):
            label = level.labels[code]
            low, high = map(float, label[1:-1].split(".."))
            assert low <= value < high or (value == high and label.endswith("]"))


def test_dates_go_from_days_to_decades():
    texts = ["1969-12-31T23:59", "1969-12-31", "1969-12-01", "1969-01-01", "1960-01-01", "1970"]
    dates = np.array(texts, "M8[ms]").astype(np.int64)
    path = path_of(Attribute("born", Kind.DATE), dates)
    assert path == ["1969-12-31", "1969-12", "1969", "1960s", "*"]


def test_codes_get_prefixes():
    codes = nominal("diagnosis", "E11.9", "E11.2", "E10", "J45")
    assert path_of(codes, range(4)) == ["E11.*", "E1*", "*"]
    assert path_of(Attribute("zip"), [1067, 1069, 1099, 80331]) == ["0106*", "010*", "*"]


def test_rare_labels_are_pooled():
    jobs = nominal("job", "pilot", "nurse", "Other", "clerk", "cook")
    column = np.repeat([0.0, 1, 2, 3, 4], [1, 8, 30, 61, 100])
    ladder = Ladder.automatic(jobs, column)
    labels = [level.labels for level in ladder.levels]
    assert labels == [["other", "nurse", "clerk", "cook"], ["other", "clerk", "cook"], ["*"]]
    assert [losses[0] for losses in ladder.losses] == [0.25, 0.5, 1]


@pytest.mark.parametrize("values", [[7, 7], [np.nan], [np.nan, 7]])
def test_one_value_or_none_has_only_the_top(values):
    assert path_of(Attribute("x"), values) == ["*"]
