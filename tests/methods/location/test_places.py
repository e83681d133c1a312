"""geo-noise on repeated fixes: one draw for each place of a user, in first and in later rows."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import weka_ppdm as ppdm
from tests.engines.clusters import ONE_CLUSTER, spark_source
from tests.support import assert_same_table, run_cli
from weka_ppdm.engines import source
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.location.base import EARTH_RADIUS
from weka_ppdm.runner.run import Runner

pytestmark = pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
PLANE, DEGREES = ["user", "x", "y"], ["user", "lon", "lat"]
METRE = 180 / math.pi / EARTH_RADIUS
METHOD = ppdm.GeoNoise(seed=1, keep="user", keep_order=True)
rng = np.random.default_rng


def homes(users, fixes, jitter=8, seed=0):
    """Every user lives at the origin, which is on the lines of every grid."""
    owners = np.arange(users * fixes) % users
    return np.column_stack([owners, rng(seed).normal(0, jitter, (len(owners), 2))])


def table_of(rows, names=PLANE):
    return ppdm.Table.from_numpy(rows, names)


def points(rows, names=PLANE, state=None, **options):
    release = replace(METHOD, **options).protect(table_of(rows, names), state=state)
    return release.table.to_numpy(names[1:])


def places_of(released):
    """For each row, the first row with its point."""
    _, firsts, places = np.unique(released @ [1, 1j], return_index=True, return_inverse=True)
    return firsts[places]


def assert_one_draw_each(moves):
    assert stats.kstest(np.hypot(*moves.T), stats.gamma(2, scale=100).cdf).pvalue > 1e-3
    assert np.abs(moves.mean(axis=0)).max() < 4 * 173 / math.sqrt(len(moves))


@pytest.mark.parametrize("jitter", [0, 5, 30])
def test_each_user_of_one_home_gets_one_independent_draw(jitter):
    released = points(homes(500, 60, jitter)).reshape(60, 500, 2)
    assert (released == released[0]).all()
    assert_one_draw_each(released[0])


@pytest.mark.parametrize("home", [(10.75, 59.91), (0, 0), (180, -17), (0, 90)])
def test_a_home_is_one_place_anywhere_on_earth(home):
    rows = homes(1, 400) * [1, METRE, METRE] + [0, *home]
    rows[:, 1] = (rows[:, 1] + 180) % 360 - 180
    if home[1] == 90:
        rows[:, 1:] = np.column_stack([np.linspace(-180, 180, 400), 90 - abs(rows[:, 2] - 90)])
    released = points(rows, DEGREES)
    assert not places_of(released).any() and abs(released[0, 1] - home[1]) < 1500 * METRE


def test_rows_without_a_user_are_one_users():
    release = ppdm.GeoNoise(seed=1).protect(table_of(homes(1, 400)[:, 1:], ["x", "y"]))
    assert not places_of(release.table.to_numpy()).any()
    assert "all rows were taken as one user's" in str(release.guarantees[0])
    assert not places_of(points(homes(1, 400) * [np.nan, 1, 1])).any()


def test_two_spellings_of_a_name_are_one_user():
    frame = pd.DataFrame(homes(1, 4), columns=PLANE)
    frame["user"] = ["Zo\u00e9", "Zoe\u0301 ", "Yan", " Yan"]
    released = METHOD.protect(ppdm.Table.from_pandas(frame)).table.to_numpy("x,y")
    assert places_of(released).tolist() == [0, 0, 2, 2]


def test_the_places_of_a_user_get_independent_noise_and_add_up():
    rows = homes(1, 6000)
    rows[:, 1] += (centres := 5000 * (np.arange(6000) % 300))
    with pytest.warns(ppdm.Notice, match="300 places, .* 3 for each map unit"):
        release = METHOD.protect(table_of(rows))
    released, (guarantee,) = release.table.to_numpy("x,y"), release.guarantees
    assert (places_of(released) == np.arange(6000) % 300).all()
    assert_one_draw_each(released[:300] - np.outer(centres[:300], [1, 0]))
    assert guarantee.model.endswith("one place of radius 200, apart from which rows share it")
    assert "m times epsilon" in str(guarantee) and "300" not in str(guarantee)


@pytest.mark.parametrize("step", [3, 40, 170])
def test_the_road_to_a_home_does_not_split_it(step):
    road = np.outer(np.arange(-3000, 0, step), [0, 1, 0])
    released = points(np.vstack([road, homes(1, 400)]))
    assert not places_of(released[len(road) :]).any()


@pytest.mark.parametrize("step", [5, 60, 150, 400])
def test_a_track_moves_by_about_two_over_epsilon(step):
    headings = rng(0).normal(0, 0.1, (100, 400)).cumsum(axis=1)
    tracks = (step * np.stack([np.cos(headings), np.sin(headings)], -1)).cumsum(axis=1)
    rows = np.column_stack([np.arange(100).repeat(400), tracks.reshape(-1, 2)])
    assert 190 < np.hypot(*(points(rows) - rows[:, 1:]).T).mean() < 225


def test_which_rows_share_a_place_tells_nothing_of_where_the_trace_lies():
    track = rng(0).normal(0, 60, (500, 2)).cumsum(axis=0)
    turned = track @ [[0.6, 0.8], [-0.8, 0.6]] + [1234.5, -77.7]
    one, other = (points(np.insert(x, 0, 0, axis=1), grid=0.001) for x in (track, turned))
    assert (places_of(one) == places_of(other)).all()
    assert np.hypot(*(track - track[places_of(one)]).T).max() <= 400


def test_a_radius_of_0_gives_each_fix_its_own_noise():
    assert_one_draw_each(points(homes(1, 2000, 0), radius=0))


def named_homes():
    rows = homes(12, 30) + np.outer(np.arange(360) // 120, [0, 900, 0])
    frame = pd.DataFrame(rows, columns=PLANE)
    return ppdm.Table.from_pandas(frame.assign(user=[f"u{user:g}" for user in rows[:, 0]]))


def test_chunks_and_groups_do_not_show(monkeypatch):
    expected = METHOD.protect(named_homes())
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 200)
    release = Runner(METHOD).release(LocalSource.of(named_homes(), chunk_rows=7)).whole()
    assert_same_table(release.table, expected.table)
    assert release.state.to_bytes() == expected.state.to_bytes()


@ONE_CLUSTER
def test_spark_finds_the_same_places(spark):
    expected = METHOD.protect(named_homes()).table
    with spark_source(spark, named_homes(), 50) as rows:
        assert_same_table(Runner(METHOD).release(rows).whole().table, expected)
    frame = spark.createDataFrame(named_homes().to_pandas()).repartition(3)
    assert ppdm.GeoNoise().protect(frame).dataframe.select("x", "y").distinct().count() >= 30
    assert METHOD.protect(frame).dataframe.distinct().count() == 36


def test_later_fixes_of_a_fitted_place_get_its_point():
    first = METHOD.protect(table_of(homes(20, 5)))
    state = ppdm.State.from_bytes(first.state.to_bytes())
    later = points(homes(20, 5, seed=1), state=state, seed=None)
    assert (later == first.table.to_numpy("x,y")).all()


@pytest.mark.parametrize(("names", "unit", "most"), [(PLANE, 1, 4), (DEGREES, METRE, 8)])
def test_a_new_home_in_later_rows_does_not_average_out(names, unit, most):
    state = METHOD.fit(table_of(homes(1, 5) * [np.nan, unit, unit], names))
    rows = homes(1000, 40) * [1, unit, unit]
    released = points(rows, names, state, seed=None)
    by_user = released.reshape(40, 1000, 2) / unit
    assert max(len(set(places_of(by_user[:, user]))) for user in range(1000)) <= most
    assert 195 < np.hypot(*by_user.mean(axis=0).T).mean() < np.hypot(*by_user.T).mean() < 230
    assert len(set(places_of(by_user[0]))) > 700
    for row in range(0, len(rows), 4001):
        assert (points(rows[[row]], names, state, seed=None) == released[row]).all()


def test_a_state_without_a_radius_keeps_independent_noise():
    state = METHOD.fit(table_of(homes(1, 5)))
    options = {name: value for name, value in state.options.items() if name != "radius"}
    old = replace(state, options=options, arrays={})
    release = METHOD.protect(table_of(homes(1, 2000, 0)), state=old)
    assert_one_draw_each(release.table.to_numpy("x,y"))
    assert release.guarantees[0].model.endswith("for one point")
    with pytest.raises(ppdm.UsageError, match="no places"):
        points(homes(1, 5), state=old, radius=200)


@pytest.mark.slow
def test_a_saved_state_serves_another_file(tmp_path):
    for name, seed in (("first", 0), ("later", 1)):
        frame = pd.DataFrame(homes(2, 30, seed=seed), columns=PLANE)
        frame.assign(user=["a", "bc"[seed]] * 30).to_csv(tmp_path / f"{name}.csv", index=False)

    def released(name, flag):
        files = tmp_path / f"{name}.csv", "-o", tmp_path / f"{name}-out.csv"
        done = run_cli("protect", "geo-noise", *files, "--keep-order", flag, tmp_path / "state")
        assert done.returncode == 0, done.stderr
        return pd.read_csv(files[-1])[["x", "y"]].to_numpy()

    first, later = released("first", "--save-state"), released("later", "--state")
    assert (later[::2] == first[0]).all() and len(set(places_of(later[1::2]))) <= 4
