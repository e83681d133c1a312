"""PRAM and rank swapping."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.methods.estimation.release import NoisyRelease


def colours(*counts):
    attribute = Attribute("colour", Kind.NOMINAL, ("red", "green", "blue"))
    column = np.repeat([0, 1, 2, np.nan][: len(counts)], counts).astype(float)
    return ppdm.Table(Header("colours", (attribute,)), Columns.of([column]))


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [("invariant", [16_000, 3_000, 1_000]), ("uniform", [11333, 4833, 3833])],
)
def test_labels_move_as_the_published_matrix_says(matrix, expected, tmp_path):
    table = colours(16_000, 3_000, 1_000, 50)
    ppdm.write(ppdm.PRAM(retain=0.5, matrix=matrix, seed=1).protect(table), tmp_path / "out.arff")
    release = ppdm.read(tmp_path / "out.arff")
    before, after = (np.nan_to_num(x.columns[0], nan=3).astype(int) for x in (table, release))
    moves = np.bincount(4 * before + after).reshape(4, 4)
    np.testing.assert_allclose(moves.sum(axis=0), [*expected, 50], atol=150)
    published = NoisyRelease.of(release).noise_on("colour").matrix
    np.testing.assert_allclose(moves / moves.sum(axis=1, keepdims=True), published, atol=0.04)
    assert release.guarantees[0].model == "none: heuristic"


@pytest.mark.parametrize("rare", [0, 1, 7])
def test_the_odds_do_not_count_a_rare_label(rare):
    [guarantee] = ppdm.PRAM(seed=1).protect(colours(101, 49, rare)).guarantees
    assert guarantee.parameters["odds"] == {"colour": {"red": 20, "green": 10, "blue": 1}}


@pytest.mark.parametrize(("window", "reach"), [(0.001, 1), (0.05, 10), (1, 200)])
def test_values_are_swapped_in_pairs_within_the_window(window, reach):
    before = np.append(np.random.default_rng(0).permutation(200), np.nan)
    release = ppdm.RankSwapping(window=window, seed=1).protect(
        ppdm.Table.from_numpy(before[:, None] + 0.5)
    )
    after = release.table.columns[0] - 0.5
    assert np.isnan(after[-1]) and release.guarantees[0].model == "none: heuristic"
    partners = after[np.argsort(before)[:-1]].astype(int)
    assert partners[partners].tolist() == list(range(200))
    distances = np.abs(partners - np.arange(200))
    assert reach / 2 < distances.max() <= reach and (distances == 0).sum() <= 2


def test_an_attribute_that_cannot_change_is_not_called_protected():
    table = ppdm.Table.from_numpy([[1, 0.5], [1, 1.5], [1, 4]], ["same", "varied"])
    assert ppdm.RankSwapping(seed=1).protect(table).guarantees[0].unchanged == ("same",)
    with pytest.raises(ppdm.DataError, match="No value would change"):
        ppdm.RankSwapping(attributes="same").protect(table)
