"""What the private methods do for their users. tests/privacy audits them."""

import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, run_cli
from tests.tables import blobs, people
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.privacy import public

PRIVATE = [ppdm.DPKMeans, ppdm.DPSynthetic, ppdm.LocalDPNoise]
WITH_LABELS = [ppdm.DPSynthetic, ppdm.LocalDPNoise]


def squared_error(centres, rows):
    return ((rows[:, None] - centres) ** 2).sum(axis=2).min(axis=1).mean()


@pytest.mark.parametrize("attributes", [1, 2, 6])
def test_auto_finds_clear_clusters_and_their_sizes(attributes):
    rows = blobs(9000, attributes, seed=3)
    method = ppdm.DPKMeans(clusters=3, bounds=(-5, 25), seed=1)
    release = method.protect(ppdm.Table.from_numpy(rows))
    assert squared_error(release.table.to_numpy(), rows) < 1.1 * attributes
    np.testing.assert_array_equal(release.state.centroids, release.table.to_numpy())
    assert release.table.weights.sum() == pytest.approx(9000, rel=0.05)
    assert release.source_rows is None


def test_there_are_always_k_centres_inside_the_bounds():
    for rows in (0, 1, 400):
        table = ppdm.Table.from_numpy(np.full((rows, 3), 7.0))
        centres = ppdm.DPKMeans(clusters=9, bounds=(0, 1)).fit(table).centroids
        assert centres.shape == (9, 3) and centres.min() >= 0 and centres.max() <= 1


def test_estimated_bounds_hold_most_rows_and_are_paid_for():
    rows = np.random.default_rng(0).normal([170, -3e6], [10, 1e5], (20_000, 2))
    release = ppdm.DPKMeans(seed=1, bounds_share=0.2).protect(
        ppdm.Table.from_numpy(rows, ["height", "debt"])
    )
    low, high = release.state.bounds
    assert np.mean((low < rows) & (rows < high)) > 0.99
    assert np.all(high - low < 3 * np.ptp(rows, axis=0))
    assert "20% of epsilon went on estimating the bounds of 'height', 'debt'" in str(
        release.guarantees[0]
    )


def test_a_small_table_is_asked_for_its_bounds():
    with pytest.raises(ppdm.DataError, match="Give bounds that you know without looking"):
        ppdm.DPKMeans(seed=1).protect(people(20))


def test_later_rows_get_their_cluster_and_no_promise():
    method, table = ppdm.DPKMeans(clusters=3, epsilon=100, bounds=(-5, 25), seed=1), people(900)
    later = method.protect(table, state=method.fit(table))
    whole = ~np.isnan(table.to_numpy()).any(axis=1)
    pairs = np.column_stack([later.table.columns[0], table.columns[-1]])[whole]
    assert len(np.unique(pairs, axis=0)) == 3
    assert later.guarantees[0].model == "none"


def test_synthetic_rows_keep_clusters_classes_and_gaps():
    table = people(20_000).drop("name")
    release = ppdm.DPSynthetic(bounds=(-5, 25), seed=1).protect(table)
    assert release.table.header.attributes == table.header.attributes
    assert len(release.table) == pytest.approx(len(table), rel=0.02)
    real, new = table.to_numpy(), release.table.to_numpy()
    assert np.isnan(new[:, :3]).mean() == pytest.approx(0.05, abs=0.01)
    for group in range(3):
        means = [np.nanmean(rows[rows[:, 3] == group], axis=0) for rows in (real, new)]
        np.testing.assert_allclose(*means, atol=0.3)


def test_synthetic_rows_refuse_later_rows_unless_asked():
    table, method = people().drop("name"), ppdm.DPSynthetic(bounds=(-5, 25))
    state = method.fit(table)
    with pytest.raises(ppdm.UsageError, match="set later to pass"):
        method.protect(table, state=state)
    passed = ppdm.DPSynthetic(bounds=(-5, 25), later="pass").protect(table, state=state)
    np.testing.assert_array_equal(passed.table.to_numpy(), table.to_numpy())
    assert (passed.guarantees[0].model, passed.guarantees[0].protected) == ("none", ())


@given(
    st.lists(st.lists(st.floats() | st.sampled_from([0, 1]), min_size=2, max_size=2), max_size=8),
    st.sampled_from(PRIVATE),
    st.sampled_from([0.001, 1, 1e6]),
)
def test_no_value_is_ever_refused(rows, method, epsilon):
    table = ppdm.Table.from_numpy(np.reshape(rows, (-1, 2)))
    values = method(epsilon=epsilon, bounds=(0, 1), seed=1).protect(table).table.to_numpy()
    assert not np.isinf(values).any()


@pytest.mark.parametrize("method", WITH_LABELS)
def test_nothing_passes_through(method):
    with pytest.raises(ppdm.UsageError, match="cannot protect 'name', which is string"):
        method(bounds=(0, 1), keep="name").protect(people())
    release = method(bounds=(0, 1), attributes="pay,group").protect(people())
    assert release.table.header.names == ("pay", "group")
    assert release.guarantees[0].unchanged == ()


@pytest.mark.parametrize("method", WITH_LABELS)
def test_labels_from_the_rows_are_not_public(method, tmp_path):
    (tmp_path / "in.csv").write_text("age,illness\n" + "30,flu\n40,cold\n" * 20 + "50,leprosy\n")
    table = ppdm.read(tmp_path / "in.csv")
    with pytest.raises(ppdm.UsageError, match="'illness' come from the rows"):
        method(bounds=(0, 99), **({"delta": 0} if method.selects_labels else {})).protect(table)
    release = method(epsilon=500, bounds=(0, 99), labels="illness=flu|cold|gout").protect(table)
    ppdm.write(release, tmp_path / "out.arff")
    assert release.table.header.attributes[1].labels == ("flu", "cold", "gout")
    assert b"leprosy" not in (tmp_path / "out.arff").read_bytes() + release.state.to_bytes()


@pytest.mark.parametrize("method", PRIVATE)
def test_dates_are_bounded_by_dates(method, tmp_path):
    header = Header("births", (Attribute("born", Kind.DATE, date_pattern="yyyy-MM-dd"),))
    table = ppdm.Table(header, Columns.of([np.linspace(0, 6e11, 500)]))
    bounds = {"born": (date(1960, 1, 1), date(1999, 12, 31))}
    ppdm.write(method(bounds=bounds, attributes="born").protect(table), tmp_path / "out.arff")
    born = ppdm.read(tmp_path / "out.arff").columns[0]
    assert np.nanmin(born) >= -3.16e11 and np.nanmax(born) <= 9.47e11


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ((0, 8), "0:8"),
        ("-1:1", "-1:1"),
        ("age = 0:120, pay=0:1e6", "age=0:120,pay=0:1000000"),
        ("0:1,a:b=2:3", "0:1,a:b=2:3"),
        ({"day": ("1970-01-02", "1970-01-03")}, "day=86400000:172800000"),
    ],
)
def test_bounds_have_one_text(given, text):
    assert public.bounds_text(given) == text == public.bounds_text(text)


@pytest.mark.parametrize("bounds", ["", "5", "1:1", "0:nan", "0:inf", "a=0:1,a=0:2", "0-1", (1,)])
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(ppdm.UsageError, match="bound"):
        ppdm.DPKMeans(bounds=bounds)


@pytest.mark.slow
def test_the_command_writes_weighted_centres(tmp_path):
    arguments = ["protect", "dp-kmeans", IRIS, "--clusters", 3, "--epsilon", 50]
    result = run_cli(*arguments, "--bounds=0:7", "-o", tmp_path / "centres.arff")
    assert "50.0-differential privacy" in result.stdout
    assert "12 rows were clipped" in result.stderr and "12 rows" not in result.stdout
    centres = ppdm.read(tmp_path / "centres.arff")
    assert len(centres) == 3 and centres.weights.sum() == pytest.approx(150, abs=15)
    assert "150" not in json.dumps(centres.guarantees[0].to_dict())
    typo = run_cli(*arguments, "--bounds", "petalwidht=0:3", "-o", tmp_path / "other.arff")
    assert_refused(typo, "Did you mean 'petal_width'?", code=2)


@pytest.mark.parametrize("method", WITH_LABELS)
def test_drawn_dates_fit_the_declared_pattern(method, tmp_path):
    header = Header("r", (Attribute("born", Kind.DATE, date_pattern="yyyy-MM-dd"),))
    table = ppdm.Table(header, Columns.of([np.arange(500.0) * 86_400_000]))
    release = method(bounds="born=1970-01-01:1972-01-01", seed=1).protect(table)
    ppdm.write(release, tmp_path / "out.arff")
    assert ppdm.read(tmp_path / "out.arff").header.attributes == header.attributes


def test_no_sign_bit_marks_a_true_label():
    header = Header("r", (Attribute("answer", Kind.NOMINAL, ("no", "yes")),))
    table = ppdm.Table(header, Columns.of([np.tile([-0.0, -np.nan], 100)]))
    assert not np.signbit(ppdm.LocalDPNoise(seed=1).protect(table).table.columns[0]).any()
