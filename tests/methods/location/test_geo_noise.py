"""geo-noise: its distribution, its promise, and its rules for odd rows."""

import math
import warnings

import numpy as np
import pytest
from scipy import stats

import weka_ppdm as ppdm
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.location.base import EARTH_RADIUS
from weka_ppdm.methods.location.planar_laplace import LEAST_PER_METRE, Globe, Plane, blurred
from weka_ppdm.runner.run import Runner

PLANE, DEGREES = ["x", "y"], ["lon", "lat"]
METRE = 180 / math.pi / EARTH_RADIUS
PLACES = [(8.2, 53.1), (180, 0), (-179.9999, -40), (359.9999, 10), (25, 90), (-70, -89.9995)]


def table_of(rows, names):
    return ppdm.Table.from_numpy(np.array(rows, float), names=names)


def released(point, names, rows=20_000, seed=1, **options):
    """Each row is another user's."""
    table = table_of([(*point, user) for user in range(rows)], [*names, "user"])
    return ppdm.GeoNoise(seed=seed, keep="user", **options).protect(table).table.to_numpy(names)


def arcs_and_bearings(start, ends):
    """By the formulas of navigation, which the method does not use."""
    (lon, lat), (lons, lats) = np.radians(start), np.radians(ends).T
    turn = lons - lon
    haversine = np.sin((lats - lat) / 2) ** 2 + np.cos(lat) * np.cos(lats) * np.sin(turn / 2) ** 2
    north = np.cos(lat) * np.sin(lats) - np.sin(lat) * np.cos(lats) * np.cos(turn)
    bearings = np.arctan2(np.sin(turn) * np.cos(lats), north)
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine)), bearings


def assert_planar_laplace(radii, angles, epsilon):
    assert stats.kstest(radii, stats.gamma(2, scale=1 / epsilon).cdf).pvalue > 1e-3
    assert stats.kstest(angles, stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 1e-3
    assert abs(stats.spearmanr(radii, angles).statistic) < 0.03


@pytest.mark.parametrize("epsilon", [1e-9, 0.01, 3, 1e4])
def test_radii_and_angles_on_a_plane(epsilon):
    east, north = (released((12, -7), PLANE, epsilon=epsilon, grid=1e-3 / epsilon) - (12, -7)).T
    assert_planar_laplace(np.hypot(east, north), np.arctan2(north, east), epsilon)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("epsilon", [LEAST_PER_METRE, 0.01])
def test_radii_and_angles_in_metres_anywhere_on_earth(place, epsilon):
    points = released(place, DEGREES, epsilon=epsilon, grid=1e-3 / epsilon)
    assert (np.abs(points) <= (180, 90)).all()
    assert_planar_laplace(*arcs_and_bearings(place, points), epsilon)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "one", "other"),
    [
        (PLANE, (3, 4), (63, 84)),
        (DEGREES, (180 - 50 * METRE, 0), (50 * METRE - 180, 0)),
        (DEGREES, (10, 90 - 50 * METRE), (-170, 90 - 50 * METRE)),
    ],
)
def test_points_100_apart_reach_a_ratio_of_e_and_no_more(names, one, other):
    both = np.vstack([released(point, names, 100_000, grid=80) for point in (one, other)])
    _, cells = np.unique(both @ [1, 1j], return_inverse=True)
    counts = np.array([np.bincount(half, minlength=cells.max() + 1) for half in np.split(cells, 2)])
    counts = counts[:, counts.sum(axis=0) > 400]
    ratios, errors = np.abs(np.log(counts[0] / counts[1])), np.sqrt((1 / counts).sum(axis=0))
    assert (ratios < 1 + 4 * errors).all() and ratios[errors < 0.05].max() > 0.9


@pytest.mark.parametrize("names", [PLANE, DEGREES])
def test_a_cell_is_written_in_one_way_whatever_the_true_point(names):
    one, other = (released(point, names, grid=100) for point in [(1e-7, 1e-7), (-3e-7, -1e-9)])
    common = [{row.tobytes() for row in points[:50]} for points in (one, other)]
    every = [{row.tobytes() for row in points} for points in (other, one)]
    assert all(len(few - many) <= 1 for few, many in zip(common, every, strict=True))
    assert (one == 0).any() and not np.signbit(one[one == 0]).any()


def test_the_grid_follows_epsilon_and_is_written_in_few_digits():
    points = released((0.123456, 0.7), PLANE, epsilon=0.5, coordinates="plane")
    assert np.array_equal(points, points.round(1)) and not np.array_equal(points, points.round())


def test_a_pole_and_the_180th_meridian_each_have_one_name():
    snapped = Globe(0.01, 10).snapped(np.array([[5, -120, 180, -180, 540], [90, 90, 0, 0, 0]]))
    assert snapped.T.tolist() == [[0, 90], [0, 90], [-180, 0], [-180, 0], [-180, 0]]


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs extended precision")
def test_rounding_errors_stay_as_small_as_the_argument_needs():
    random = np.random.default_rng(0)
    shares, angles = random.random((3, 20_000)), random.uniform(0, 2 * np.pi, 20_000)

    def errors(surface, positions):
        given = positions, shares[2] * 106 / surface.epsilon, angles
        exact = surface.moved(*(one.astype(np.longdouble) for one in given))
        return np.abs(surface.moved(*given) - exact) / surface.grid, exact

    plane = Plane(0.01, 1e-4)
    assert errors(plane, shares[:2] * plane.extent)[0].max() < 2**-18
    error, exact = errors(Globe(1e-4, 0.01), np.array([360 * shares[0], 90 - 90 * shares[1] ** 9]))
    assert np.hypot(error[0] * np.cos(np.radians(exact[1])), error[1]).max() / METRE < 2**-18


def test_the_tail_reaches_beyond_that_of_one_double():
    class Extreme:
        def words(self, purpose, count):
            return np.zeros((count, 1), np.uint64)

        def uniform(self, purpose, count):
            return np.zeros((count, 1))

    assert blurred(Plane(1, 1), np.zeros((2, 1)), Extreme()).T.tolist() == [[179, 0]]


@pytest.mark.parametrize(
    ("names", "odd"),
    [
        (PLANE, [(1, np.nan), (np.nan, 2), (np.inf, 3), (4, -np.inf)]),
        (DEGREES, [(1, np.nan), (361, 2), (-181, 3), (4, 90.01)]),
    ],
)
def test_what_is_no_position_is_missing_in_both_coordinates(names, odd):
    method = ppdm.GeoNoise(keep_order=True)
    with pytest.warns(ppdm.Notice, match="^4 rows have half a position"):
        release = method.protect(table_of([*odd, (np.nan, np.nan), (5, 5)], names))
    assert np.isnan(release.table.to_numpy()).tolist() == [[True, True]] * 5 + [[False, False]]


def test_a_point_too_far_out_for_its_noise_is_clipped_and_still_blurred():
    with pytest.warns(ppdm.Notice, match="^500 positions are too far"):
        points = released((1e308, 0), PLANE, 500)
    assert np.abs(points[:, 0] - 10 * 2**32).max() < 2000 and points[:, 0].std() > 100


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (PLANE, {"grid": 1e-5}, "grid must be at least 0.0001 at epsilon = 0.01"),
        (DEGREES, {"grid": 0.001}, "grid must be from 0.01 to"),
        (DEGREES, {"epsilon": 1e-6}, "epsilon must be from 1e-05 to 10 for degrees"),
        (DEGREES, {"epsilon": 11}, "epsilon must be from 1e-05 to 10 for degrees"),
        (PLANE, {"radius": 1e-9}, "radius must be 0, or at least 0.0001"),
        (["a", "b"], {}, "None here is called x"),
    ],
)
def test_settings_that_cannot_keep_the_promise_are_refused_before_any_row(names, options, message):
    with pytest.raises(ppdm.UsageError, match=message):
        Runner(ppdm.GeoNoise(**options)).foreseen(table_of([(0, 0)], names).header)


def test_the_owner_alone_learns_how_far_epsilon_adds_up():
    users = [7] * 37 + [8] * 3 + [np.nan] * 50
    table = table_of([(user, 53, 8) for user in users], ["user", "lat", "lon"])
    method = ppdm.GeoNoise(radius=0, keep="user")
    with pytest.warns(ppdm.Notice, match="37 points, .* 0.37 for each metre"):
        release = Runner(method).release(LocalSource.of(table, chunk_rows=5))
    (guarantee,) = release.guarantees
    assert guarantee.model == "geo-indistinguishable at 0.01 per metre, for one point"
    assert guarantee.parameters == {
        "epsilon": 0.01,
        "radius": 0,
        "coordinates": "degrees",
        "user": "user",
        "x": "lon",
        "y": "lat",
    }
    assert guarantee.unchanged == ("user",) and "n times epsilon" in str(guarantee)
    assert "37" not in str(guarantee) and not any(x.size for x in release.state.arrays.values())


def test_a_table_without_rows_gives_none():
    with warnings.catch_warnings(action="error"):
        assert len(ppdm.GeoNoise().protect(table_of(np.empty((0, 2)), DEGREES)).table) == 0
