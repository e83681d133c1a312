"""Releasing the same people again."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import weka_ppdm as ppdm
from scripts import make_hospital
from tests.workflows.plans.hospital import (
    QUASI,
    edit,
    fewest_people,
    files,
    planned,
    read,
    released,
)
from tests.workflows.plans.test_tables import at, joined, with_steps
from weka_ppdm.data.columns import DAY
from weka_ppdm.workflows.plans.key import PlanKey

pytestmark = pytest.mark.usefixtures("without_reports")


def across(earlier="may-out", later="june-out"):
    new, old = (read(folder, "patients.csv") for folder in (later, earlier))
    return new.merge(old, on="patient_id", how="left", suffixes=("", "_before"))


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "method"), [(0, None), (1, "mondrian"), (2, "microaggregate")])
def test_people_look_as_they_did_and_new_ones_hide_among_each_other(seed, method):
    planned(people=1_000, seed=seed)
    if method:
        with_steps(f'method = "{method}"')
    released()
    assert "undo each other" not in released("june", earlier=[Path("may-out")])
    both = across()
    old = both.dropna()
    assert all(old[name].equals(old[f"{name}_before"]) for name in QUASI)
    assert len(old) > 950 and len(both) - len(old) >= 45
    assert fewest_people(both, list(both.columns[1:])) >= 5
    assert fewest_people(joined("june-out"), QUASI) >= 5
    again = read("may-out/visits.csv").merge(read("june-out/visits.csv").drop_duplicates())
    assert len(again) > 0.95 * len(read("may-out/visits.csv"))


@pytest.mark.slow
def test_a_lone_newcomer_waits_for_others():
    planned()
    released()
    shutil.copytree("may", "week")
    edit("week/patients.csv", lambda rows: pd.concat([rows, read("june/patients.csv")[-1:]]))
    assert "the rows of 1 of 601 people are withheld" in released("week")
    assert set(read("week-out/patients.csv").patient_id) == set(
        read("may-out/patients.csv").patient_id
    )
    released("june")
    assert across().born_before.isna().sum() == 30


@pytest.mark.slow
def test_a_group_that_has_lost_members_is_withheld_and_too_many_stop_the_release():
    planned()
    released()
    shutil.copytree("may", "half")
    gone = read("may/patients.csv").patient_id[::2]
    for name in ("patients", "visits"):
        edit(f"half/{name}.csv", lambda rows: rows[~rows.patient_id.isin(gone)])
    with pytest.raises(ppdm.DataError, match="over the plan's max-withheld"):
        released("half")
    planned(("version = 2", "version = 2\nmax-withheld = 0.9"))
    assert "are withheld" in released("half", earlier=[Path("may-out")])
    assert fewest_people(joined("half-out"), QUASI) >= 5


@pytest.mark.slow
def test_one_who_has_moved_looks_as_before_but_keys_that_changed_hands_are_refused():
    planned()
    released()
    edit("june/patients.csv", at(0, "sex", "X"))
    assert "'sex' has changed for 1" in released("june")
    assert "X" not in set(read("june-out/patients.csv").sex)
    for name in ("post_code", "sex", "born"):
        edit(
            "june/patients.csv",
            lambda rows, name=name: rows.assign(**{name: list(rows[name][::-1])}),
        )
        with pytest.raises(ppdm.DataError, match=f"have another '{name}' now"):
            released("june", "july")


@pytest.mark.slow
def test_a_value_of_visits_that_has_changed_is_blank_for_the_whole_group():
    make_hospital.write(Path(), 600)
    for month in ("may", "june"):
        edit(f"{month}/visits.csv", lambda rows: rows.assign(town="Lyon"))
    moved = read("may/visits.csv").patient_id[0]
    edit("june/visits.csv", lambda x: x.assign(town=x.town.mask(x.patient_id == moved, "Nice")))
    planned()
    released()
    released("june", earlier=[Path("may-out")])
    rows = joined("june-out")
    assert set(rows.town) == {"Lyon", ""} and fewest_people(rows, [*QUASI, "town"]) >= 5


@pytest.mark.slow
def test_two_groups_that_are_blanked_alike_do_not_count_as_one():
    Path("may").mkdir()
    keys, ages = [f"P{x:03}" for x in range(40)], [30] * 5 + [60] * 5 + [45] * 30
    pd.DataFrame({"patient_id": keys, "sex": "F"}).to_csv("may/patients.csv", index=False)
    pd.DataFrame({"patient_id": keys, "age": ages}).to_csv("may/visits.csv", index=False)
    planned(("version = 2", "version = 2\nmax-withheld = 0.5"))
    released()
    shutil.copytree("may", "june")
    later = pd.DataFrame({"patient_id": ["P000", "P005"], "age": [31, 61]})
    edit("june/visits.csv", lambda rows: pd.concat([rows.drop([1, 2, 3, 4]), later]))
    edit("june/patients.csv", lambda rows: rows.drop([1, 2, 3, 4]))
    assert "blank for the 6 of their groups" in released("june")
    both = joined("june-out").merge(joined(), on="patient_id")
    assert fewest_people(both, ["age_x", "age_y"]) == 5


def replace_the_key():
    Path("plan.key").write_text("ab" * 32)


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        (Path("plan.key").unlink, "The key plan.key is missing"),
        (Path("plan.state").unlink, "The state plan.state is missing"),
        (
            lambda: [Path(x).unlink() for x in ("plan.state", "plan.key")],
            "state plan.state is miss",
        ),
        (lambda: [Path(x).unlink() for x in ("plan.state", "plan.toml.log")], "plan.state is miss"),
        (replace_the_key, "plan.key is not the key of plan.state"),
        (lambda: Path("plan.key").write_text("ab"), "key plan.key is damaged"),
        pytest.param(
            lambda: Path("plan.key").chmod(0o644),
            "Others can read the key",
            marks=pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's"),
        ),
        (lambda: Path("plan.state").write_text("x"), "state plan.state is damaged"),
        (lambda: planned(("k = 5", "k = 6")), "have changed since its last release"),
        (lambda: planned(('"first 3"', '"first 4"')), "have changed since its last release"),
    ],
)
def test_a_series_that_cannot_go_on_says_why_and_writes_nothing(mishap, message):
    planned(people=200)
    released()
    mishap()
    before = files()
    with pytest.raises(ppdm.PPDMError, match=message):
        released("june")
    assert files() == before


@pytest.mark.slow
def test_a_plan_may_change_while_its_first_release_is_written_over():
    planned()
    released()
    planned(("k = 5", "k = 9"))
    assert "can undo each other" in released(force=True)
    assert fewest_people(joined(), QUASI) >= 9


@pytest.mark.slow
def test_a_previous_release_with_other_groups_stops_the_next():
    planned()
    with_steps('method = "mondrian"')
    released()
    shutil.copytree("may-out", "handed-over")
    with_steps('method = "microaggregate"')
    released(force=True)
    with pytest.raises(ppdm.DataError, match="previous release together, k is 1, not 5"):
        released("june", earlier=[Path("handed-over")])
    assert not Path("june-out").exists()


def test_without_pseudonyms_the_state_must_know_the_previous_release():
    planned(files=["patients"])
    released()
    released("june", earlier=[Path("may-out.csv")])
    old, new = (read(f"{month}-out.csv").groupby(QUASI).size() for month in ("may", "june"))
    assert new.min() >= 5 and (new.reindex(old.index) == old).mean() > 0.8
    assert not Path("plan.key").exists()
    ppdm.write(ppdm.Mondrian().protect(ppdm.read("may-out.csv")), "other.csv")
    with pytest.raises(ppdm.DataError, match=r"other\.csv was not made with plan\.state"):
        released("june", "july", earlier=[Path("other.csv")])


def test_a_key_gives_the_same_codes_and_shifts_in_every_version():
    key = PlanKey(bytes(range(32)))
    assert list(key.pseudonyms("patient_id", ["17"])) == ["pqs23mdt4aw6yldyr"]
    assert list(key.offsets(["17", "p2"]) / DAY) == [256, -107]
