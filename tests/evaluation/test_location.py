import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.evaluation.positions import DEGREES, boxes, planar_cloak, walks
from tests.support import run_cli
from weka_ppdm.support.errors import Notice

pytestmark = pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
ONE_DEGREE = 111_195.08  # Metres along a great circle.


def evaluate(table, release, clusters=3, **options):
    return ppdm.evaluate(table, release, clusters, restarts=3, **options)


def test_figures_of_boxes_worked_out_by_hand():
    rows = [[0, 0, 0, 0], [1, 0, 1, 1], [2, 0, 7, 2], [3, 0, 10, 10]]
    table = ppdm.Table.from_numpy(rows, ["user", "time", "x", "y"])
    release = boxes([[7, 0, 0, 2, 0, 1], [8, 0, 0, 2, 0, 1], [9, 0, 6, 10, 0, 5]])
    evaluation = evaluate(table, release, 2)
    found = evaluation.to_dict()["location"]
    assert found["box_area"] == {"mean": 8, "median": 2, "mean_share": 0.08, "median_share": 0.02}
    users = evaluation.location.trajectories
    assert (users.promised_k, users.k, users.reaching_k) == (None, 1, 0.75)
    assert (users.suppressed_rows, users.merged_rows, users.mean_risk) == (1, None, 2 / 3)
    assert (evaluation.attributes, evaluation.left_out) == (("x", "y"), ())
    assert "8 square map units, or 8.0% of the data's extent" in str(evaluation)


def test_a_box_across_the_meridian_has_its_true_area():
    table = ppdm.Table.from_numpy([[0, 0, 179.75, -0.5], [1, 0, -179.75, 0.5]], DEGREES)
    release = boxes([[user, 0, 179.5, -179.5, -0.5, 0.5] for user in (0, 1)])
    found = evaluate(table, release, 1, aligned=True).location
    assert found.box_area.mean == pytest.approx(ONE_DEGREE**2, rel=1e-4)
    assert found.box_area.mean_share == pytest.approx(2)
    assert found.displacement.mean == pytest.approx(np.hypot(0.25, 0.5) * ONE_DEGREE, rel=1e-4)


@pytest.mark.parametrize("east", [0, 180])
@pytest.mark.parametrize(
    "method", [lambda: ppdm.TrajectoryCloak(k=5, seed=1), lambda: ppdm.GeoNoise(epsilon=0.01)]
)
def test_the_three_crowds_are_kept_on_either_side_of_the_globe(method, east):
    table = walks(east=east, names=DEGREES)
    evaluation = evaluate(table, method().protect(table))
    assert evaluation.attributes == ("lon", "lat")
    assert evaluation.distortion["lon"] < 0.1
    assert evaluation.nicv_ratio < 3
    assert evaluation.location.displacement.percentile_95 < 5_000
    west, east_edge, _, _ = evaluation.map.extent
    assert (east_edge - west) % 360 < 1


def test_displacement_follows_the_planar_laplace_distribution():
    table = walks(300, 10, names=DEGREES)
    moved = evaluate(table, ppdm.GeoNoise(epsilon=0.01, seed=1).protect(table))
    found = moved.location.displacement
    # A gamma distribution of shape 2 and scale 100 m.
    expected = pytest.approx((200, 167.8, 474.4), rel=0.07)
    assert (found.mean, found.median, found.percentile_95) == expected


def test_a_position_out_of_range_is_not_on_the_map():
    table = ppdm.Table.from_numpy(np.vstack([walks().to_numpy(), [0, 9, 999, 999]]), DEGREES)
    evaluation = evaluate(table, ppdm.GeoNoise().protect(table))
    assert evaluation.map.extent == pytest.approx((-0.4, 0.4, 60, 60), abs=0.1)


def test_blurred_degrees_need_no_guarantee_but_x_and_y_do():
    table = walks(names=DEGREES)
    moved = table.with_columns({3: table.columns[3] + 0.01})
    found = evaluate(table, moved, aligned=True).location
    assert found.displacement.mean == pytest.approx(ONE_DEGREE / 100)
    assert evaluate(walks(), walks(), aligned=True).location is None


def test_k_is_counted_and_not_trusted():
    table = walks()
    release = planar_cloak(k=5).protect(table).table
    assert evaluate(table, release).location.trajectories.reaching_k == 1
    index = release.header.positions["x_max"]
    widened = release.columns[index] + (np.arange(len(release)) == 0)
    edited = replace(release.with_columns({index: widened}), guarantees=release.guarantees)
    evaluation = evaluate(table, edited)
    assert evaluation.location.trajectories.k == 1
    assert evaluation.location.trajectories.reaching_k < 1
    assert "BREAKS the promised 5" in str(evaluation)
    assert evaluation.reidentification is None


def test_merged_rows_are_told_from_suppressed_ones():
    rows = np.vstack([walks().to_numpy(), [[0, 100, 0, 60], [0, 101, 0, 60]]])
    table = ppdm.Table.from_numpy(rows, ["user", "time", "x", "y"])
    release = planar_cloak(k=5, interval=2).protect(table, shuffle=False)
    users = evaluate(table, release).location.trajectories
    assert (users.merged_rows, users.suppressed_rows) == (90, 2)
    users = evaluate(table, release.table).location.trajectories
    assert (users.merged_rows, users.suppressed_rows) == (None, 92)
    assert users.suppressed_visits == pytest.approx(1 / 91)


def test_later_rows_have_boxes_and_no_trajectories():
    table, method = walks(), planar_cloak(k=5)
    found = evaluate(table, method.protect(table, state=method.fit(table))).location
    assert found.box_area.mean > 0
    assert found.trajectories is None


def test_boxes_of_unknown_attributes_say_what_is_missing():
    table = walks(names=("user", "time", "a", "b"))
    with pytest.warns(Notice, match="has boxes, but no Guarantee"):
        evaluation = evaluate(table, boxes([[0, 0, 0, 1, 0, 1]] * 3))
    assert evaluation.location is None


@pytest.mark.parametrize(("attribute", "holds"), [("time", False), ("y_min", False), ("v", True)])
def test_a_later_change_undoes_the_promise(attribute, holds):
    rows = np.column_stack([walks().to_numpy(), np.arange(180)])
    table = ppdm.Table.from_numpy(rows, ["user", "time", "x", "y", "v"])
    cloaked = planar_cloak(k=5).protect(table).table
    release = ppdm.AdditiveNoise(attributes=attribute).protect(cloaked)
    assert release.guarantees[0].model.startswith("trajectory 5" if holds else "before noise")
    users = evaluate(table, release).location.trajectories
    assert (users.promised_k, users.k >= 5) == (5 if holds else None, holds)


def test_a_cloak_undoes_an_earlier_k_of_rows():
    rows = np.column_stack([walks().to_numpy(), np.arange(180)])
    table = ppdm.Table.from_numpy(rows, ["user", "time", "x", "y", "v"])
    grouped = ppdm.Microaggregation(k=3, quasi="v", keep="user", person="none").protect(table).table
    assert planar_cloak(k=5).protect(grouped).guarantees[0].model.startswith("before cloak")


@pytest.mark.slow
def test_the_commands(tmp_path):
    raw, out, table = tmp_path / "raw.csv", tmp_path / "out.csv", tmp_path / "table.csv"
    ppdm.write(walks(names=DEGREES), raw)
    made = run_cli("protect", "cloak", raw, "-o", out, "--k", "5", "--evaluate")
    assert "km², or" in made.stdout
    assert "100.0%  of the original's 30 users" in made.stdout
    found = json.loads(run_cli("evaluate", raw, out, "--clusters", "3", "--json").stdout)
    assert found["location"]["trajectories"]["k"] >= 5
    assert "map" not in found
    assert "whole trajectory" in run_cli("audit", out, "--quasi", "time,x_min").stderr
    options = "--clusters", "3", "--repeats", "1", "--restarts", "1", "--csv", table
    run_cli("compare", raw, "--method", "cloak --k 5,15", *options)
    small, large = csv.DictReader(table.read_text().splitlines())
    assert (small["utility_axis"], small["risk_axis"]) == ("box_area", "trajectory_risk")
    assert float(small["box_area"]) < float(large["box_area"])
    assert float(small["trajectory_risk"]) > float(large["trajectory_risk"])


@pytest.mark.slow
def test_a_plan_takes_geo_noise(tmp_path):
    ppdm.write(walks(times=1, names=DEGREES), tmp_path / "raw.arff")
    plan = tmp_path / "plan.toml"
    start = (
        'version = 1\ninput = "raw.arff"\noutput = "out.arff"\n[roles]\nuser = "identifier"\n'
        'time = "drop"\nlon = "quasi-identifier"\nlat = "quasi-identifier"\n[[steps]]\n'
    )
    plan.write_text(f'{start}method = "geo-noise"\nepsilon = 0.01\n')
    assert run_cli("release", plan).returncode == 0
    page = (tmp_path / "out-report.html").read_text("utf-8")
    assert "Each position is blurred" in page
    assert "single out" not in page


def test_two_spellings_of_a_name_are_one_user():
    frame = walks().to_pandas()
    frame["user"] = [f"name {user}" + " " * (row % 2) for row, user in enumerate(frame["user"])]
    table = ppdm.Table.from_pandas(frame)
    found = evaluate(table, planar_cloak(seed=1).protect(table)).location.trajectories
    assert (found.users, found.reaching_k) == (found.released_users, 1)
