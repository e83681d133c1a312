from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.evaluation.positions import DEGREES, boxes, planar_cloak, walks
from tests.evaluation.report.reports import report, text

pytestmark = pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
SIZES = "maps => maps.map(map => [map.getBBox().width, map.getBBox().height])"


@pytest.mark.slow
@pytest.mark.parametrize("east", [0, 180])
def test_the_map_has_true_proportions_anywhere(opened, east):
    table = walks(east=east, names=DEGREES)
    page = opened(report(table, ppdm.TrajectoryCloak(k=5).protect(table)))
    (wide, tall), (boxes_wide, boxes_tall) = page.eval_on_selector_all(".map g", SIZES)
    _, _, lon, lat = walks(names=DEGREES).columns
    assert wide / tall == pytest.approx(np.ptp(lon) * np.cos(np.pi / 3) / np.ptp(lat), rel=0.02)
    assert wide <= boxes_wide < 2_000
    assert tall <= boxes_tall
    assert page.locator(".paths path").count() == 30
    words = page.locator("#map").inner_text()
    assert "owner alone" in words
    assert ("across the 180th meridian" in words) == bool(east)


def test_the_verdict_speaks_of_users_and_not_of_rows():
    table = walks()
    page = report(table, planar_cloak(k=5).protect(table))
    verdict = text(page, "verdict")
    assert "shares their whole trajectory with at least 4 others" in verdict
    assert "not where the group went" in verdict
    for untrue in ("Every row looks like", "Left out", "Left as they were", "does not cover"):
        assert untrue not in verdict


def test_a_broken_trajectory_stops_the_release():
    table = walks()
    release = planar_cloak(k=5).protect(table).table
    index = release.header.positions["time"]
    later = release.columns[index] + 50 * (np.arange(len(release)) == 0)
    edited = replace(release.with_columns({index: later}), guarantees=release.guarantees)
    verdict = text(report(table, edited), "verdict")
    assert verdict.startswith("Do not publish: this file does not match its Guarantee. 5 users")


def test_blurred_positions(opened):
    table = walks(names=["user", "time", "<b>lon", "lat"])
    release = ppdm.GeoNoise(epsilon=0.01, x="<b>lon").protect(table)
    page = opened(report(table, release))
    verdict = page.locator("#verdict").inner_text()
    assert "0.01 for each metre" in verdict
    assert "adds up over a person's places" in verdict
    assert "differential privacy" not in verdict
    assert page.locator(".map .dots").count() == 2
    assert "<b>lon runs from" in page.locator("#map").inner_text()


def test_one_spot_can_be_drawn(opened):
    table = ppdm.Table.from_numpy([[user, 0, 5, 5] for user in range(4)], DEGREES)
    page = opened(report(table, boxes([[user, 0, 5, 5, 5, 5] for user in range(4)])))
    assert page.locator(".map").count() == 2


@pytest.mark.slow
def test_a_large_map_is_a_sample():
    table = walks(1_000, 30)
    user, time, x, y = table.columns
    page = report(table, boxes(np.column_stack([user, time, x - 0.1, x + 0.1, y - 0.1, y + 0.1])))
    assert "is a sample" in text(page, "map")
    assert len(page[page.index('id="map"') : page.index('id="clusters"')]) < 200_000
