"""guarded-rd keeps clusters and classes, its values look real, and none of them is anybody's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.methods.perturbation.test_perturbation import awkward_values, measures
from tests.support import IRIS
from tests.tables import blobs
from weka_ppdm.data.codes import from_compact, to_compact
from weka_ppdm.data.columns import DAY
from weka_ppdm.evaluation.utility import clustering
from weka_ppdm.methods.perturbation import survey
from weka_ppdm.weka import to_instances

ROWS = 1_500


def staff(seed=0, rows=ROWS):
    random = np.random.default_rng(seed)
    age = random.integers(18, 70, rows)
    senior = age + random.normal(0, 6, rows) > 45
    days = random.integers(10_000, 19_000, rows) * float(DAY)
    frame = {
        "age": age,
        "pay": (random.lognormal(7 + senior, 0.5)).round(2),
        "bonus": np.where(random.random(rows) < 0.7, 0, 100 * random.integers(1, 900, rows)),
        "flag": (random.random(rows) < 0.2) * 1,
        "score": np.where(random.random(rows) < 0.15, np.nan, random.normal(50, 9, rows).round(1)),
        "hired": pd.to_datetime(days, unit="ms"),
        "checked": to_compact(days[::-1]),
        "unit": pd.Categorical(random.choice(list("abcde"), rows)),
        "room": pd.Categorical(np.where(senior ^ (random.random(rows) < 0.1), "own", "open")),
        "grade": pd.Categorical(np.where(senior, "high", "low")),
    }
    return ppdm.Table.from_pandas(pd.DataFrame(frame))


def redrawn(table, **options):
    return ppdm.GuardedRD(**{"clusters": 3, "seed": 1, **options}).protect(table)


@pytest.fixture(params=["whole", "from a sample", "later rows"])
def before_and_after(request, monkeypatch):
    if request.param == "from a sample":
        monkeypatch.setattr(survey, "MOST_WHOLE_ROWS", 100)
        monkeypatch.setattr(survey, "SAMPLE_ROWS", 1_000)
    release = redrawn(table := staff())
    if request.param == "later rows":
        release = ppdm.GuardedRD(seed=2).protect(table, state=release.state)
    return table.to_pandas(), release.table.to_pandas()


def test_values_look_like_their_column(before_and_after):
    before, after = before_and_after
    assert (after.age % 1 == 0).all() and (after.bonus % 100 == 0).all()
    assert (after.pay == after.pay.round(2)).all() and (after.pay != after.pay.round(1)).any()
    assert set(after.flag) == {0, 1} and (after.hired == after.hired.dt.normalize()).all()
    assert not np.isnan(from_compact(after.checked.to_numpy())).any()
    assert (after.bonus == 0).mean() == pytest.approx((before.bonus == 0).mean(), abs=0.04)
    for name in "age", "pay", "bonus", "flag":
        assert after[name].mean() == pytest.approx(
            before[name].mean(), abs=0.1 * before[name].std()
        )


def test_no_extreme_of_a_continuous_attribute_is_published(before_and_after):
    before, after = before_and_after
    for name in "pay", "score", "hired":
        assert before[name].min() < after[name].min() and after[name].max() < before[name].max()
    assert after.bonus.max() < before.bonus.max()


def test_gaps_keep_their_rate_but_not_their_rows(before_and_after):
    old, new = (frame.score.isna() for frame in before_and_after)
    assert new.mean() == pytest.approx(old.mean(), abs=0.04) and new[old].mean() < 0.3


def test_labels_are_redrawn_with_their_relations_and_the_class_stays(before_and_after):
    before, after = before_and_after
    assert (after.grade == before.grade).all() and (after.hired != before.hired).mean() > 0.99
    assert (after.unit != before.unit).mean() > 0.02
    shares = [((x.room == "own") == (x.grade == "high")).mean() for x in (before, after)]
    assert shares[1] == pytest.approx(shares[0], abs=0.04)


def test_weka_finds_the_clusters_and_the_classes_of_a_mixed_table():
    table, lost = staff(), []
    # J48's loss varies by a point from draw to draw, so it is judged on several.
    for seed in range(4):
        found = ppdm.evaluate(table, redrawn(table, seed=seed), test=staff(1))
        assert found.clusters == 3 and {"unit", "hired"} <= set(found.attributes)
        assert found.agreement >= 0.99 and found.linkage <= 0.05
        assert np.mean([*found.nicv_ratios.values()]) < 1.08
        assert found.membership < 0.15 and found.inference.risk < 0.1
        tree = found.classification.accuracies["J48"]
        lost.append(tree.original - tree.release)
    assert np.mean(lost) < 0.02


@pytest.mark.parametrize("clusters", [2, 3, 6])
def test_the_partition_of_a_mixed_table_is_simplekmeanss(clusters):
    from weka.clusterers import Clusterer

    table = staff(clusters, 300).drop("hired,grade").with_class(None)
    ours = clustering.simple_kmeans(table, clusters, 10, "")
    models = []
    for seed in range(10, 20):
        options = ["-N", str(clusters), "-S", str(seed), "-O"]
        models.append(Clusterer("weka.clusterers.SimpleKMeans", options=options))
        models[-1].build_clusterer(to_instances(table))
    best = min((one.jobject for one in models), key=lambda one: one.getSquaredError())
    assert clustering.matched_share(ours, np.array(best.getAssignments())) == 1


def test_attributes_narrows_what_is_redrawn():
    release = redrawn(table := staff(), attributes="age,pay")
    assert release.guarantees[0].protected == ("age", "pay")
    assert release.table.to_pandas().iloc[:, 2:].equals(table.to_pandas().iloc[:, 2:])


def test_a_guessed_class_that_is_a_town_is_redrawn_and_a_named_one_is_not():
    frame = staff().to_pandas()[["age", "pay", "unit"]].rename(columns={"unit": "town"})
    table = ppdm.Table.from_pandas(frame)
    assert "town" in redrawn(table).guarantees[0].protected
    assert redrawn(table.with_class("town")).guarantees[0].unchanged == ("town",)


def test_a_numeric_class_keeps_its_relation():
    x = np.random.default_rng(0).lognormal(size=(400, 3))
    after = redrawn(ppdm.Table.from_numpy(np.c_[x, x @ [3, -2, 0]]).with_class("last")).table
    values = after.to_numpy()
    predicted = x @ np.linalg.lstsq(values[:, :3], values[:, 3])[0]
    assert np.std(predicted - x @ [3, -2, 0]) < 0.3 * np.std(x @ [3, -2, 0])


def test_no_unique_row_is_copied_and_others_no_more_than_fresh_rows_would():
    random = np.random.default_rng(0)
    votes = (random.random((600, 12)) < random.choice([0.15, 0.85], (600, 1))) * 1.0
    table = ppdm.Table.from_numpy(votes)
    found = ppdm.evaluate(table, redrawn(table, clusters=2)).closeness
    assert found.unique_rows_copied <= 2 and found.copies <= found.copies_baseline + 0.05


@pytest.mark.slow
def test_the_group_size_is_the_dial():
    table = ppdm.Table.from_numpy(np.random.default_rng(0).random((1200, 3)))
    moved = []
    for size in 5, 20, 100:
        release = redrawn(table, group_size=size)
        assert size <= np.diff(release.state.starts).min() < 2 * size
        assert ppdm.evaluate(table, release).linkage < 1 / size
        moved.append(np.abs(release.table.to_numpy() - table.to_numpy()).mean())
    assert moved == sorted(moved)


def test_less_strength_leaves_rows_nearer():
    table = ppdm.Table.from_numpy(values := blobs(600))
    moved = [np.abs(redrawn(table, strength=x).table.to_numpy() - values).mean() for x in (0.2, 1)]
    assert moved[0] < moved[1] / 2


@pytest.mark.slow
@given(st.integers(0, 10**6), st.integers(2, 5), st.sampled_from([0, 0.15, 0.45]))
def test_every_row_keeps_its_margin_and_range(seed, clusters, margin):
    values = np.random.default_rng(seed).lognormal(size=(80, 3))
    release = redrawn(ppdm.Table.from_numpy(values), clusters=clusters, margin=margin, seed=seed)
    old, new = (
        (x - values.min(0)) / np.ptp(values, axis=0) for x in (values, release.table.to_numpy())
    )
    centres = release.state.centres
    assert new.min() > 0 and new.max() < 1
    for point, own in zip(new, np.square(old[:, None] - centres).sum(2).argmin(1), strict=True):
        for line in np.delete(centres, own, axis=0) - centres[own]:
            assert (point - centres[own]) @ line / (line @ line) < 0.5 - margin


@pytest.mark.slow
@given(awkward_values(), st.integers(1, 3), st.integers(0, 99))
def test_no_unique_row_comes_out_as_it_went_in(values, clusters, seed):
    try:
        after = redrawn(ppdm.Table.from_numpy(values), clusters=clusters, seed=seed).table
    except ppdm.DataError as refusal:
        assume("too few peers" not in str(refusal))
        raise
    old, new = (np.nan_to_num(x, nan=-1) for x in (values, after.to_numpy()))
    unique = (old[:, None] == old).all(axis=2).sum(axis=1) == 1
    assert not (old == new).all(axis=1)[unique].any()


def test_a_small_cells_rows_do_not_stay_in_the_flat_that_they_span():
    after = redrawn(ppdm.Table.from_numpy(values := blobs(16, 40, 1)), clusters=1).table.to_numpy()
    flat = np.linalg.svd(values - values.mean(axis=0))[2][:15]
    offsets = after - values.mean(axis=0)
    assert np.square(offsets @ flat.T).sum() < 0.8 * np.square(offsets).sum()


def test_a_test_row_without_its_class_is_redrawn_near_where_it_was():
    table = ppdm.read(IRIS)
    state = redrawn(table, clusters=1).state
    unlabelled = table.with_columns({4: np.full(150, np.nan)})
    lengths = ppdm.GuardedRD(seed=1).protect(unlabelled, state=state).table.columns[2]
    assert np.corrcoef(lengths, table.columns[2])[0, 1] > 0.85


@pytest.mark.parametrize("count", [2, 4, 7])
@pytest.mark.parametrize("method", [ppdm.GuardedRD, ppdm.RDPerturbation])
def test_without_clusters_k_is_chosen_and_stated(method, count):
    random = np.random.default_rng(count)
    values = np.eye(8)[np.arange(700) % count] + random.normal(0, 0.05, (700, 8))
    table = ppdm.Table.from_numpy(values[:, :count])
    with pytest.warns(ppdm.Notice, match=f"Chose clusters = {count} "):
        release = method(seed=1).protect(table)
    assert (
        release.guarantees[0].parameters["clusters"] == release.state.options["clusters"] == count
    )
    assert ppdm.evaluate(table, table, aligned=True).clusters == count


def test_what_a_cell_settles_is_named_in_the_guarantee():
    coded = np.c_[np.random.default_rng(0).normal(size=200), np.arange(200) % 2]
    assert "settles 'x2':" in str(redrawn(ppdm.Table.from_numpy(coded), clusters=2).guarantees[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    "values",
    [
        ppdm.read(IRIS.with_name("wine.arff")).drop("class").to_numpy(),
        blobs(150, 50),
        np.random.default_rng(0).lognormal(size=(800, 5)),
        np.vstack([blobs(100, clusters=2), np.zeros((50, 4))]),
    ],
    ids=["wine", "wide", "long tails", "a cluster of duplicates"],
)
def test_it_keeps_the_clusters_of_other_data(values):
    agreement, linkage = measures(ppdm.GuardedRD, ppdm.Table.from_numpy(values), 3, draws=4)
    assert agreement.mean() >= 0.99 and linkage.mean() <= 0.05


def beside_noise(column):
    noise = np.random.default_rng(1).normal(size=(len(column), 2))
    return ppdm.Table.from_numpy(np.c_[column, noise])


@pytest.mark.parametrize("rest", [0, np.nan])
@pytest.mark.parametrize("count", [1, 4, 100])
def test_the_few_values_of_a_sparse_column_are_not_published(count, rest):
    column = np.full(2000, float(rest))
    column[:count] = np.random.default_rng(0).uniform(1e4, 9e4, count).round(2)
    after = redrawn(beside_noise(column)).table.columns[0]
    # Top-coding may show the third most extreme.
    assert np.isin(column[:count], after).sum() <= (2 if count > 4 else 0)
    assert not (after >= np.nanmax(column)).any()


def test_compact_dates_stay_real_and_in_their_range():
    days = pd.date_range("2020-12-10", periods=85).strftime("%Y%m%d").astype(float).to_numpy()
    after = redrawn(beside_noise(np.r_[days, days, [99999999] * 20])).table.columns[0]
    dates = after[after != 99999999]
    assert len(dates) > 150 and set(dates) <= set(days)


def test_a_later_row_does_not_come_out_as_it_went_in():
    values = np.random.default_rng(0).integers(0, [70, 30], (900, 2)).astype(float)
    state = redrawn(ppdm.Table.from_numpy(values[:300])).state
    after = ppdm.GuardedRD(seed=1).protect(
        ppdm.Table.from_numpy(later := values[300:]), state=state
    )
    common = (later[:, None] == values[:300]).all(axis=2).sum(axis=1) > 1
    assert not (after.table.to_numpy() == later).all(axis=1)[~common].any()
