"""What the streamed methods must keep to when the rows do not fit in memory."""

import copy
import warnings
from collections import Counter

import numpy as np
import pytest
from scipy import sparse, stats

import weka_ppdm as ppdm
from tests.support import assert_same_table
from tests.tables import blobs
from weka_ppdm.engines import source
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods import rowwise
from weka_ppdm.methods.differential import synopsis
from weka_ppdm.methods.differential.cube import Cube
from weka_ppdm.methods.perturbation import rd, survey
from weka_ppdm.methods.perturbation.guarded.fit import Condensation
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.pending import shuffled
from weka_ppdm.runner.run import Runner

rng = np.random.default_rng
BOUNDS = (-5, 25)
NAMES = ["x", "y", "user", *"abcde"]
# Each method, and the passes of its fit: over the rows, or over a narrow tally of them.
PASSES = [
    (ppdm.AdditiveNoise(), 2),
    (ppdm.GeometricPerturbation(), 2),
    (ppdm.RDPerturbation(), 3),
    (ppdm.GuardedRD(), 3),
    (ppdm.LocalDPNoise(bounds=BOUNDS, keep_order=True), 1),
    (ppdm.GeoNoise(coordinates="plane", keep_order=True), 4),
    (ppdm.DPSynthetic(bounds=BOUNDS), 7),
    (ppdm.DPKMeans(bounds=BOUNDS, algorithm="lloyd"), 6),
    *[(ppdm.DPKMeans(bounds=BOUNDS, algorithm=one), 7) for one in ("subsets", "plusplus")],
    *[(ppdm.DPKMeans(bounds=BOUNDS, algorithm=one), 7) for one in ("grid", "outliers")],
    (ppdm.DPKMeans(bounds=BOUNDS), 10),
]


@pytest.fixture
def passes(monkeypatch):
    """Records each pass. On a cluster a chunk's notice is lost, and a summary may be reused."""
    done, each, reduce = [], LocalSource._each, LocalSource.reduce

    def counted(self, work, doing):
        done.append(doing)
        with warnings.catch_warnings(action="error", category=ppdm.Notice):
            return iter(list(each(self, work, doing)))

    def watched(self, summarise, merge, doing):
        def merged(*summaries):
            before = copy.deepcopy(summaries)
            result = merge(*summaries)
            assert repr(summaries) == repr(before)
            return result

        return reduce(self, summarise, merged, doing)

    monkeypatch.setattr(LocalSource, "_each", counted)
    monkeypatch.setattr(LocalSource, "reduce", watched)
    return done


@pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
@pytest.mark.parametrize(("method", "most"), PASSES, ids=lambda one: getattr(one, "name", None))
def test_a_fit_takes_few_passes_and_the_release_one_more(method, most, passes, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 500)
    values = blobs(3000, len(NAMES))
    values[:, 2], values[0] = values[:, 2].round(), 99
    rows = LocalSource.of(ppdm.Table.from_numpy(values, NAMES), chunk_rows=1000)
    Runner(method).release(rows).whole()
    # The runner samples the rows first, to look for identifiers.
    assert len(passes) <= 1 + most + 1, passes


@pytest.mark.parametrize(("spread", "most"), [(1.0, 2), (0.02, 5), (0.0, 5)])
def test_privtree_counts_many_levels_in_each_pass(spread, most, passes):
    """With dp-kmeans's shares for a large table. Identical rows reach the deepest level."""
    rows = 50_000
    points = rng(0).uniform(-1, 1, (10, 10))[np.arange(rows) % 10]
    points += spread * rng(1).normal(size=points.shape)
    cube = Cube(
        LocalSource.of(ppdm.Table.from_numpy(points)), range(10), np.outer([-3, 3], [1] * 10)
    )
    shares = Budget.of(20_000 / rows, Randomness.create(1)).split(1, 1)
    leaves = synopsis.privtree(cube, *shares, np.arange(10))
    depth = np.log2(2 / leaves.widths).sum(axis=1).max()
    assert len(passes) <= most and depth >= 8 * len(passes)


def test_many_centres_are_searched_a_few_rows_at_a_time(monkeypatch):
    monkeypatch.setattr(rowwise, "_MOST_SCORES", 100)
    centres, points = rng(0).random((30, 3)), rng(1).random((3, 50))
    expected = np.square(centres[:, :, None] - points).sum(axis=1).argmin(axis=0)
    np.testing.assert_array_equal(rowwise.nearest(centres, points), expected)


def fitted_on_a_sample(method, monkeypatch):
    """The rows, the release and the state, where the sample missed most of the 20 outliers."""
    monkeypatch.setattr(survey, "MOST_WHOLE_ROWS", 150)
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 150)
    values = blobs(6000, 3, seed=method.seed)
    values[::300] += rng(method.seed).normal(0, 12, (20, 3))
    release = method.protect(ppdm.Table.from_numpy(values))
    return values.T, release.table.to_numpy().T, release.state.arrays


@pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
@pytest.mark.parametrize("seed", range(4))
def test_rings_that_were_centred_on_a_sample_hold_for_all_rows(seed, monkeypatch):
    method = ppdm.RDPerturbation(clusters=3, variance=4, seed=seed)
    before, after, arrays = fitted_on_a_sample(method, monkeypatch)
    rings = rd.Rings(**arrays)
    members = rings.clusters_of(before)
    centres = rings.unscaled(rings.centres.T)[:, members]
    was, now = (np.linalg.norm(values - centres, axis=0) for values in (before, after))
    for cluster, ring in enumerate(zip(rings.inner, rings.outer, strict=True)):
        own = members == cluster
        assert ring == pytest.approx((was[own].min(), was[own].max()))
        assert ring[0] - 1e-9 <= now[own].min() and now[own].max() <= ring[1] + 1e-9


@pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
@pytest.mark.parametrize("strength", [1, 0.3])
@pytest.mark.parametrize("seed", range(4))
def test_margins_that_were_fitted_on_a_sample_hold_for_all_rows(seed, strength, monkeypatch):
    method = ppdm.GuardedRD(clusters=3, strength=strength, margin=0.2, seed=seed)
    before, after, arrays = fitted_on_a_sample(method, monkeypatch)
    shapes = Condensation(**arrays)
    own = shapes.centres[shapes.clusters_of(before)]
    assert len(shapes.centres) > 1
    for other in shapes.centres:
        line, offsets = other - own, shapes.scaled(after).T - own
        assert ((line * offsets).sum(axis=1) <= 0.3 * np.square(line).sum(axis=1) + 1e-9).all()
    assert (after != before).any(axis=0).all()


def order_of(rows, seed, chunk_rows):
    numbers = LocalSource.of(ppdm.Table.from_numpy(np.arange(rows)[:, None]), chunk_rows=chunk_rows)
    chunks = list(shuffled(numbers, Randomness.create(seed)).chunks("Shuffling"))
    return len(chunks), tuple(int(row) for chunk in chunks for row in chunk.table.columns[0])


def test_a_shuffle_has_one_order_under_any_chunks_and_groups(monkeypatch):
    _, expected = order_of(1000, 1, 1000)
    assert sorted(expected) == list(range(1000)) != list(expected)
    for values, groups, chunk_rows in [(500, 2, 7), (300, 4, 1000), (70, 16, 64)]:
        monkeypatch.setattr(source, "VALUES_IN_A_GROUP", values)
        assert order_of(1000, 1, chunk_rows) == (groups, expected)


def test_a_shuffle_in_several_groups_makes_every_order_as_likely(monkeypatch):
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 2)
    orders = Counter(order_of(4, seed, 4)[1] for seed in range(480))
    assert len(orders) == 24 and stats.chisquare(list(orders.values())).pvalue > 0.01


def test_a_sparse_table_is_grouped_by_the_values_that_it_holds(monkeypatch):
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 1000)
    table = ppdm.Table.from_scipy(sparse.eye_array(1500, 5000, format="csr"))
    rows = LocalSource.of(table, chunk_rows=400)
    assert rows.group_count == 3
    assert_same_table(shuffled(rows, Randomness.create(1)).collect("").in_order().table, table)
