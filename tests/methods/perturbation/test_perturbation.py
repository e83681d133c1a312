import dataclasses
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

import weka_ppdm as ppdm
from tests.support import assert_same_table
from tests.tables import blobs, people
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.perturbation import survey
from weka_ppdm.runner.run import Runner

CLUSTERED = [ppdm.RDPerturbation, ppdm.GuardedRD]
PERTURBATIONS = [*CLUSTERED, ppdm.AdditiveNoise, ppdm.GeometricPerturbation]
each = pytest.mark.parametrize("method", PERTURBATIONS)
each_clustered = pytest.mark.parametrize("method", CLUSTERED)


def protected(method, values):
    return method.protect(ppdm.Table.from_numpy(values)).table.to_numpy()


def clusters_in(release, values):
    """Each row's cluster, the centres, and the rows, in min-max space."""
    fitted = release.state.arrays
    points = (values - fitted["low"]) / (fitted["high"] - fitted["low"])
    members = np.linalg.norm(points[:, None] - fitted["centres"], axis=2).argmin(axis=1)
    return members, fitted["centres"], points


@st.composite
def awkward_values(draw):
    """Few distinct values, so that duplicates, constants and tiny clusters are common."""
    shape = draw(st.integers(3, 40)), draw(st.integers(1, 4))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    values = random.integers(0, draw(st.sampled_from([2, 3, 50])), shape).astype(float)
    values[random.random(shape) < draw(st.sampled_from([0, 0.3]))] = np.nan
    values[:2, 0] = [0, 1]
    return values


@pytest.mark.parametrize("method", [x for x in PERTURBATIONS if x is not ppdm.GuardedRD])
@given(awkward_values(), st.integers(1, 3), st.integers(0, 99))
def test_no_row_comes_out_as_it_went_in(method, values, clusters, seed):
    options = {"clusters": clusters} if method in CLUSTERED else {}
    release = method(seed=seed, **options).protect(ppdm.Table.from_numpy(values))
    after = release.table.to_numpy()
    np.testing.assert_array_equal(np.isnan(after), np.isnan(values))
    covered = release.table.header.find(release.guarantees[0].protected)
    change = np.abs(after - values)[:, covered]
    assert (np.nan_to_num(change).max(axis=1) > 1e-9)[~np.isnan(change).all(axis=1)].all()


@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from([1e-3, 0.2, 500.0]))
def test_every_rd_point_lies_in_its_clusters_ring(seed, clusters, variance):
    values = blobs(60, 3, seed=seed) * [1, 10, 0.1]
    method = ppdm.RDPerturbation(clusters=clusters, variance=variance, seed=seed)
    release = method.protect(ppdm.Table.from_numpy(values))
    members, centres, _ = clusters_in(release, values)
    for cluster in set(members):
        rows = members == cluster
        centre = values.min(axis=0) + centres[cluster] * np.ptp(values, axis=0)
        before = np.linalg.norm(values[rows] - centre, axis=1)
        after = np.linalg.norm(release.table.to_numpy()[rows] - centre, axis=1)
        assert before.min() - 1e-9 <= after.min() and after.max() <= before.max() + 1e-9


@given(st.integers(0, 10**6), st.integers(1, 8))
def test_geometric_without_noise_keeps_distances(seed, attributes):
    values = blobs(20, attributes, seed=seed)
    after = protected(ppdm.GeometricPerturbation(variance=0, seed=seed), values)
    np.testing.assert_allclose(pdist(after), pdist(values), atol=1e-9)


def test_geometric_rotations_are_uniform():
    table = ppdm.Table.from_numpy(blobs(6, 3))
    states = [ppdm.GeometricPerturbation(seed=seed).fit(table) for seed in range(300)]
    # Each coordinate of a uniform point on the sphere is uniform on [-1, 1].
    corners = [state.arrays["rotation"][0, 0] for state in states]
    assert stats.kstest(corners, stats.uniform(-1, 2).cdf).pvalue > 0.01


@pytest.mark.parametrize("scale", [False, True])
def test_noise_has_the_stated_variance(scale):
    values = blobs(5000, 2) * [1, 100]
    noise = protected(ppdm.AdditiveNoise(variance=0.2, scale=scale, seed=1), values) - values
    noise /= np.sqrt(0.2) * (values.std(axis=0) if scale else 1)
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(noise.T)[0, 1]) < 0.05


def test_one_seed_gives_other_noise_to_other_inputs_and_strengths():
    values = blobs()
    fold = np.vstack([values[:-1], values[-1] + 1])
    noise = protected(ppdm.AdditiveNoise(seed=1), values) - values
    for other in (
        protected(ppdm.AdditiveNoise(seed=1), fold) - fold,
        protected(ppdm.AdditiveNoise(seed=1, variance=0.3), values) - values,
    ):
        assert abs(np.corrcoef(noise.ravel(), other.ravel())[0, 1]) < 0.2


@pytest.mark.parametrize("method", [ppdm.AdditiveNoise, ppdm.RDPerturbation])
def test_negligible_noise_is_named_in_the_guarantee(method):
    table = ppdm.Table.from_numpy(blobs(attributes=2) * [0.1, 1e4], ["height", "salary"])
    assert "negligible for 'salary':" in str(method(variance=0.2).protect(table).guarantees[0])
    for scaled in method(variance=0.2, scale=True), method():
        assert "negligible" not in str(scaled.protect(table).guarantees[0])


def caveats(method, values, names=None):
    return " ".join(method.protect(ppdm.Table.from_numpy(values, names)).guarantees[0].caveats)


def test_what_can_be_read_off_a_release_is_named_in_the_guarantee():
    random = np.random.default_rng(0)
    coded = np.column_stack([random.normal(size=200), np.arange(200) % 2])
    assert "negligible for 'x2':" in caveats(ppdm.AdditiveNoise(variance=0.2), coded)
    assert "variance is in 'x1'" in caveats(
        ppdm.GeometricPerturbation(variance=0.2), blobs() * [1e4, 1, 1, 1]
    )
    assert "100% of its offset" in caveats(ppdm.GuardedRD(strength=0.05), blobs())
    assert "too few rows" in caveats(ppdm.GuardedRD(), blobs(4))
    tight = np.vstack([blobs(100, clusters=2), 40 + 1e-4 * random.random((6, 4))])
    assert "so tight" in caveats(ppdm.RDPerturbation(clusters=3, variance=0.2), tight)
    assert "unprotected" not in caveats(ppdm.GuardedRD(clusters=3), blobs())


def test_reweighted_rows_get_other_noise():
    table = ppdm.Table.from_numpy(blobs())
    heavy = dataclasses.replace(table, weights=np.linspace(1, 2, 150))
    one, other = (ppdm.AdditiveNoise(seed=1).protect(t).table.to_numpy() for t in (table, heavy))
    assert not (one == other).any()


def test_noise_that_is_lost_in_rounding_is_refused():
    with pytest.raises(ppdm.DataError, match="Row 1 would come out as it went in"):
        protected(ppdm.AdditiveNoise(variance=0.2), blobs() * 1e30)


@each
@pytest.mark.parametrize("value", [np.inf, -1e300])
def test_values_too_large_to_move_are_refused(method, value):
    values = blobs()
    values[6, 1] = value
    with pytest.raises(ppdm.DataError, match=r"Row 7 has .* in 'x2'"):
        protected(method(), values)


@each
def test_tables_with_nothing_to_move_are_refused(method):
    with pytest.raises(ppdm.DataError, match="no rows"):
        method().protect(people().take(slice(0)))
    with pytest.raises(ppdm.DataError, match=r"no numeric attribute|only the class"):
        method().protect(people().drop("2-4"))
    with pytest.raises(ppdm.DataError, match="Every selected value is missing"):
        protected(method(), np.full((9, 2), np.nan))


@each_clustered
def test_a_lone_outlier_is_merged_and_not_published(method):
    values = np.vstack([blobs(100, clusters=2), np.full(4, 500.0)])
    with pytest.warns(ppdm.Notice, match="Kept 2 of 3 clusters"):
        release = method(clusters=3, seed=1).protect(ppdm.Table.from_numpy(values))
    assert "merged" in str(release.guarantees[0])
    assert np.abs(release.table.to_numpy()[-1] - 500).max() > 0.01
    if method is ppdm.GuardedRD:
        assert release.table.to_numpy().max() < 30


@each_clustered
def test_a_constant_attribute_is_named_as_left(method):
    values = np.column_stack([blobs(), np.full(150, 7.0)])
    release = method().protect(ppdm.Table.from_numpy(values))
    assert release.guarantees[0].unchanged == ("x5",)
    with pytest.raises(ppdm.DataError, match="All rows are the same"):
        protected(method(), np.ones((9, 2)))


@each
def test_a_sampled_fit_repeats_under_any_chunk_size(method, monkeypatch):
    monkeypatch.setattr(survey, "MOST_WHOLE_ROWS", 100)
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 100)
    table = people(600)
    chunked = Runner(method(seed=1)).release(LocalSource.of(table, chunk_rows=37))
    assert_same_table(chunked.whole().table, method(seed=1).protect(table).table)


def test_positions_count_the_inputs_attributes_whatever_is_dropped():
    release = ppdm.AdditiveNoise(attributes="2-3").protect(people(), drop="name")
    assert release.guarantees[0].protected == ("age", "pay")
    assert release.guarantees[0].unchanged == ("debt", "group")


def test_a_state_drops_again_what_was_dropped():
    state = ppdm.AdditiveNoise().protect(people(), drop="name").state
    with pytest.warns(ppdm.Notice, match="Dropped 'name'"):
        later = ppdm.AdditiveNoise().protect(people(), state=state)
    assert "name" not in later.table.header.names


def test_a_state_refuses_other_options():
    state = ppdm.RDPerturbation(clusters=3).fit(people())
    with pytest.raises(ppdm.UsageError, match="fitted with clusters = 3, not 2"):
        ppdm.RDPerturbation(clusters=2).protect(people(), state=state)


@each
def test_train_only_rows_get_no_noise_and_no_promise(method):
    table = ppdm.Table.from_numpy(blobs())
    unscaled = {"variance": 0.2} if method is ppdm.GeometricPerturbation else {}
    first = method(train_only=True, **unscaled).protect(table)
    later = method(train_only=True, **unscaled).protect(table, state=first.state)
    assert (first.guarantees[0].model, later.guarantees[0].model) == ("none: heuristic", "none")
    np.testing.assert_allclose(pdist(later.table.to_numpy()), pdist(table.to_numpy()))


@pytest.mark.parametrize("clusters", [2, 3, 5, 8])
def test_the_partition_is_the_one_that_simplekmeans_finds(clusters):
    from weka_ppdm.evaluation.utility import clustering

    values = np.random.default_rng(clusters).random((300, 3))
    table = ppdm.Table.from_numpy(values)
    ours, _, _ = clusters_in(ppdm.RDPerturbation(clusters=clusters).protect(table), values)
    assert clustering.matched_share(ours, clustering.simple_kmeans(table, clusters, 10, "")) == 1


def measures(method, table, clusters, draws=10):
    from weka_ppdm.evaluation.evaluator import Evaluator

    evaluator = Evaluator(table, clusters)
    results = [
        evaluator.evaluate(method(clusters=clusters, seed=seed).protect(table))
        for seed in range(draws)
    ]
    return np.array([(result.agreement, result.linkage) for result in results]).T


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "clusters", "rd_agreement"),
    [
        ("iris", 2, 0.980),
        ("iris", 3, 0.892),
        ("glass", 2, 0.977),
        ("glass", 3, 0.599),
        ("yeast", 2, 0.750),
        ("yeast", 3, 0.661),
    ],
)
def test_the_papers_settings(public_data, name, clusters, rd_agreement):
    table = ppdm.read(public_data / "rd" / f"{name}.arff")
    agreement, linkage = measures(ppdm.GuardedRD, table, clusters)
    assert agreement.mean() >= 0.99 and linkage.mean() <= 0.05
    agreement, _ = measures(partial(ppdm.RDPerturbation, variance=0.2), table, clusters)
    # On Glass at k = 3 a draw scores about 0.55 or about 0.95, so a mean of ten is itself unsure.
    tolerance = max(0.03, 2 * stats.sem(agreement))
    assert agreement.mean() == pytest.approx(rd_agreement, abs=tolerance)


@pytest.mark.parametrize("method", [ppdm.AdditiveNoise, ppdm.RDPerturbation])
def test_default_noise_follows_each_attributes_spread_and_a_given_one_does_not(method):
    random = np.random.default_rng(0)
    values = np.c_[100 * random.integers(200, 900, 2000), random.normal(0, 0.001, 2000)]
    table = ppdm.Table.from_numpy(values, ["salary", "trace"])
    moved = method(seed=1).protect(table).table.to_numpy() - values
    np.testing.assert_allclose(moved.std(axis=0) / values.std(axis=0), 0.2**0.5, rtol=0.15)
    given = method(seed=1, variance=0.2).protect(table).table.to_numpy() - values
    assert given[:, 0].std() < 0.5


def test_default_noise_is_not_lost_in_rounding_a_rare_flag():
    table = ppdm.Table.from_numpy((np.arange(2000) % 50 == 0)[:, None] * 1.0, ["ill"])
    release = ppdm.AdditiveNoise(seed=1).protect(table)
    assert (release.table.to_numpy() - table.to_numpy()).std() > 0.45
    assert not any("negligible" in caveat for caveat in release.guarantees[0].caveats)
