"""Degrees under the names x and y are refused, and small maps are not."""

import warnings

import numpy as np
import pytest

import weka_ppdm as ppdm

each_method = pytest.mark.parametrize("method", [ppdm.GeoNoise, ppdm.TrajectoryCloak])


def scattered(west, east, south, north, decimals=5, names=("x", "y")):
    positions = np.random.default_rng(0).uniform((west, south), (east, north), (60, 2))
    rows = np.column_stack([*np.divmod(np.arange(60), 2), positions.round(decimals)])
    return ppdm.Table.from_numpy(rows, ["user", "time", *names])


@each_method
@pytest.mark.parametrize(
    "box",
    [
        (10.7, 10.8, 59.9, 60),
        (-0.5, 0.3, 51.3, 51.7),
        (103.6, 104, 1.2, 1.5),
        (35.5, 35.8, 139.5, 139.9),
        (-125, -67, 25, 49),
        (-10, 30, 36, 60),
        (285, 287, 40, 41),
        (-180, 180, -60, 70),
    ],
)
def test_degrees_are_refused_until_coordinates_is_given(method, box):
    with pytest.raises(ppdm.UsageError, match=r"look like degrees. Set coordinates"):
        method().protect(scattered(*box))
    with warnings.catch_warnings(action="ignore", category=ppdm.Notice):
        method(coordinates="plane").protect(scattered(*box))


def test_codes_for_no_fix_do_not_hide_degrees():
    rows = scattered(10.7, 10.8, 59.9, 60).to_numpy()
    rows[:20, 2:], rows[20:24, 2:], rows[24:30, 2] = 0, 999, np.nan
    with pytest.raises(ppdm.UsageError, match="look like degrees"):
        ppdm.GeoNoise().protect(ppdm.Table.from_numpy(rows, ["user", "time", "x", "y"]))


@each_method
@pytest.mark.parametrize(
    "table",
    [
        scattered(0, 1, 0, 1),
        scattered(0, 50, 0, 30),
        scattered(0, 100, 0, 100),
        scattered(0, 300, 0, 80),
        scattered(-40, 40, -40, 40),
        scattered(40, 60, 40, 60, decimals=0),
        scattered(40, 60, 40, 60, decimals=1),
        scattered(40, 60, 40, 60, names=("easting", "northing")),
        scattered(597_000, 598_000, 6_643_000, 6_644_000),
    ],
)
def test_a_plane_needs_no_option_and_gets_no_notice(method, table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert method().protect(table).guarantees[0].parameters["coordinates"] == "plane"
    assert not any("coordinates" in str(one.message) for one in caught)
