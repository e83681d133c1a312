"""estimate finds the rows behind a noisy release, and its intervals cover them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, ROOT, assert_refused, run_cli
from tests.tables import survey
from weka_ppdm import AdditiveNoise, Attribute, LocalDPNoise, estimate
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.estimation.noise import LabelNoise
from weka_ppdm.methods.estimation.release import NOISES, NoisyRelease

RAW = survey()
AGE, REGION, SMOKER = RAW.columns
EDGES = [0, 30, 40, 50, 60, 70, 100]
DAY = 864e5
OLD = ROOT / "tests" / "fixtures" / "guarantee" / "1"


def local(epsilon=6, seed=1, **options):
    return LocalDPNoise(epsilon=epsilon, seed=seed, **{"bounds": (0, 100), **options})


def figures(found, statistic):
    """Results x the value and the ends of its interval, without the groups of missing values."""
    known = [x for x in found.results if None not in x["group"].values()]
    return np.array(
        [[x["value"], x["low"], x["high"]] for x in known if x["statistic"] == statistic]
    )


def covers(found, truth):
    return (found[:, 1] <= truth) & (truth <= found[:, 2])


def with_gaps(table):
    gaps = np.arange(len(table)) % 5 == 0
    return table.with_columns({at: np.where(gaps, np.nan, table.columns[at]) for at in (0, 1)})


def with_dates(table):
    born = Attribute("born", Kind.DATE, date_pattern="yyyy-MM-dd")
    header = replace(table.header, attributes=(born, *table.header.attributes[1:]))
    return table.with_columns({0: np.floor(table.columns[0] * 3.65) * DAY}, header)


@pytest.mark.slow
@pytest.mark.parametrize("method", [local, lambda seed: AdditiveNoise(seed=seed)])
def test_intervals_cover_the_truth_in_93_to_97_percent_of_runs(method):
    raw = with_gaps(RAW)
    ages = [raw.columns[0][label == SMOKER] for label in (0, 1)]
    means = [np.nanmean(one) for one in ages]
    counts = np.concatenate([np.histogram(one, EDGES)[0] for one in ages])
    hits = {"mean": [], "count": []}
    for seed in range(150):
        found = estimate(method(seed=seed).protect(raw), "age", by="smoker", bins=EDGES)
        hits["mean"] += [*covers(figures(found, "mean"), means)]
        hits["count"] += [*covers(figures(found, "count"), counts)[counts > 50]]
    assert [np.mean(one) for one in hits.values()] == pytest.approx([0.95, 0.95], abs=0.02)


@pytest.mark.slow
def test_a_two_way_table_of_labels_is_unbiased_and_covered():
    raw = with_gaps(RAW)
    truth = [
        ((label == SMOKER) & (raw.columns[1] == x)).sum() for label in (0, 1) for x in range(3)
    ]
    releases = (local(3, seed).protect(raw) for seed in range(300))
    runs = np.array([figures(estimate(one, "region", by="smoker"), "count") for one in releases])
    errors = runs[:, :, 0] - truth
    assert np.abs(errors.mean(axis=0) / errors.std(axis=0) * len(runs) ** 0.5).max() < 3
    assert np.mean([covers(run, truth) for run in runs]) == pytest.approx(0.95, abs=0.02)


def test_missing_values_are_counted_and_a_filled_class_has_none():
    found = estimate(local(9).protect(with_gaps(RAW)), "age,region,smoker").results
    missing = {x["attribute"]: x for x in found if None in x["group"].values()}
    assert set(missing) == {"age", "region"}
    assert all(one["low"] < 600 < one["high"] < 800 for one in missing.values())
    assert sum(x["value"] for x in found if x["attribute"] == "smoker") == pytest.approx(3000)


def test_next_to_no_noise_gives_the_true_histogram():
    counts = figures(estimate(local(500).protect(RAW), "age", bins=EDGES), "count")[:, 0]
    assert counts == pytest.approx(np.histogram(AGE, EDGES)[0], abs=8)


def test_a_numeric_class_that_was_filled_in():
    raw = with_gaps(survey(30_000)).with_class("age")
    found = estimate(local(6).protect(raw), "age")
    assert found.results[0]["value"] == pytest.approx(np.nanmean(raw.columns[0]), abs=1)
    assert found.results[-1]["low"] < 6000 < found.results[-1]["high"] < 8000


@pytest.mark.slow
@pytest.mark.parametrize("epsilon", [3, 12])
def test_the_mean_of_clipped_dates(epsilon):
    raw = with_dates(survey(20_000))
    raw = raw.with_columns({0: np.floor(raw.columns[0] / DAY / 3) * DAY})
    truth, hits = np.datetime64(int(raw.columns[0].mean()), "ms"), []
    for seed in range(20):
        release = local(epsilon, seed, bounds="born=1970-01-01:1971-01-01").protect(raw)
        mean = estimate(release, "born").results[0]
        hits.append(np.datetime64(mean["low"]) <= truth <= np.datetime64(mean["high"]))
    assert sum(hits) >= 17
    assert release.table.columns[0][release.table.columns[0] >= 0].mean() > raw.columns[0].mean()
    assert np.datetime64(mean["high"]) - np.datetime64(mean["low"]) < np.timedelta64(30, "D")


def test_bounds_from_the_rows_are_worked_out():
    release = local(bounds="data").protect(RAW)
    noise = NoisyRelease.of(release.table).noise_on("age")
    assert (noise.low, noise.high) == pytest.approx((AGE.min(), AGE.max()), abs=0.5)
    assert covers(figures(estimate(release, "age"), "mean"), AGE.mean()).all()


@pytest.mark.parametrize(
    ("options", "deviation"),
    [
        ({}, 0.2**0.5 * AGE.std()),
        ({"variance": 9}, 3),
        ({"variance": 4, "scale": True}, 2 * AGE.std()),
    ],
)
def test_the_deviation_of_additive_noise(options, deviation):
    release = AdditiveNoise(seed=1, **options).protect(RAW).table
    assert NoisyRelease.of(release).noise_on("age").deviation == pytest.approx(deviation, rel=0.03)


def test_a_flag_got_more_than_the_default_noise():
    release = AdditiveNoise(seed=1).protect(RAW.with_columns({0: SMOKER}))
    with pytest.warns(ppdm.Notice, match="flag or a small count"):
        found = estimate(release, "age", bins=[-0.5, 0.5, 1.5], bounds=(0, 1))
    assert figures(found, "count")[:, 0] == pytest.approx(np.bincount(SMOKER.astype(int)), abs=120)


def test_em_undoes_the_spread_of_additive_noise():
    release, truth = (
        AdditiveNoise(variance=100, seed=1).protect(RAW).table,
        np.histogram(AGE, EDGES)[0],
    )
    counts = figures(estimate(release, "age", bins=EDGES), "count")[:, 0]
    plain = np.histogram(release.columns[0], EDGES)[0]
    assert counts.min() >= 0 and np.abs(counts - truth).sum() < np.abs(plain - truth).sum() / 2


def test_what_was_left_as_it_was_is_exact():
    header = replace(RAW.header, attributes=(*RAW.header.attributes[:2], Attribute("pay")))
    release = AdditiveNoise(attributes="pay", seed=1).protect(replace(RAW, header=header))
    found = estimate(release, "age", by="region", bins=EDGES)
    ages = [AGE[label == REGION] for label in range(3)]
    counts = np.concatenate([np.histogram(one, EDGES)[0] for one in ages])
    assert figures(found, "count").T.tolist() == [counts.tolist()] * 3
    np.testing.assert_allclose(figures(found, "mean").T, [[one.mean() for one in ages]] * 3)


def test_a_dropped_attribute_still_had_its_share_of_epsilon():
    release = local(bounds={"age": (0, 100)}).protect(RAW).table
    assert estimate(release.drop("age"), "region").results == estimate(release, "region").results


def test_a_method_that_swaps_labels_needs_only_its_matrix(monkeypatch):
    # It moves each label on by one.
    matrix = np.eye(4)[[1, 2, 0, 3]]
    labels = RAW.header.attributes[1].labels
    monkeypatch.setitem(NOISES, "shift", lambda *_: LabelNoise(labels, matrix))
    guarantee = replace(local().protect(RAW).guarantees[0], method="shift", protected=("region",))
    release = replace(RAW.with_columns({1: (REGION + 1) % 3}), guarantees=(guarantee,))
    counts = figures(estimate(release, "region"), "count")[:, 0]
    assert counts == pytest.approx(np.bincount(REGION.astype(int)))


@pytest.mark.parametrize("name", ["local-dp", "noise"])
def test_a_release_with_a_guarantee_of_version_1(name):
    found = estimate(ppdm.read(OLD / f"{name}.arff.gz"), "age,smoker")
    raw = survey(600)
    assert covers(figures(found, "mean"), raw.columns[0].mean()).all()
    assert covers(figures(found, "count")[-2:], np.bincount(raw.columns[2].astype(int))).all()


def test_what_is_refused():
    noisy, passing = AdditiveNoise(seed=1).protect(RAW), local(train_only=True)
    refusals = {
        "no Guarantee": RAW,
        "'noise', then 'noise'": AdditiveNoise(seed=2).protect(noisy.table),
        "release of 'rd'": ppdm.RDPerturbation(clusters=2, seed=1).protect(RAW),
        "withdrawn": passing.protect(RAW, state=passing.fit(RAW)),
        "damaged": replace(
            noisy.table, guarantees=(replace(noisy.guarantees[0], parameters={"variance": "x"}),)
        ),
    }
    for words, release in refusals.items():
        with pytest.raises(ppdm.DataError, match=words):
            estimate(release, "age")
    for words, options in {"by itself": {"by": "age"}, "at most 200": {"bins": 201}}.items():
        with pytest.raises(ppdm.UsageError, match=words):
            estimate(noisy, "age", **options)


@pytest.mark.parametrize("suffix", ["arff", "csv", "parquet"])
def test_the_command_gives_pythons_figures(suffix, tmp_path):
    ppdm.write(release := local().protect(RAW), path := tmp_path / f"release.{suffix}")
    printed = run_cli("estimate", path, "--attributes", "age,region", "--by", "smoker", "--json")
    theirs = json.loads(printed.stdout)["results"]
    ours = estimate(release, "age,region", by="smoker").results
    assert {str(x["group"]): x["value"] for x in theirs} == pytest.approx(
        {str(x["group"]): x["value"] for x in ours}
    )


@pytest.mark.slow
def test_the_command_prints_tables_and_refuses_raw_rows(tmp_path):
    ppdm.write(AdditiveNoise(seed=1).protect(ppdm.read(IRIS)), tmp_path / "iris.arff")
    printed = run_cli("estimate", tmp_path / "iris.arff", "--attributes", "last").stdout
    assert printed.splitlines()[1].split() == ["setosa", "50", "50", "to", "50"]
    assert_refused(run_cli("estimate", IRIS, "--attributes", "1"), "iris.arff", "no Guarantee")


def test_labels_that_a_sheet_reads_as_numbers_are_refused(tmp_path):
    age, region, smoker = RAW.header.attributes
    header = replace(RAW.header, attributes=(age, replace(region, labels=("1", "2", "3")), smoker))
    ppdm.write(local().protect(replace(RAW, header=header)), path := tmp_path / "release.csv")
    with pytest.raises(ppdm.DataError, match="--types"):
        estimate(ppdm.read(path), "region")
    counts = figures(estimate(ppdm.read(path, types="region=nominal"), "region"), "count")
    assert counts[:, 0].sum() == pytest.approx(3000, abs=150)
