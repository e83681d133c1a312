"""Linked tables, pseudonyms, shifts and derived attributes."""

import hmac
import os
import re
from base64 import b32encode
from pathlib import Path

import numpy as np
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
from weka_ppdm.support.files import readers_of
from weka_ppdm.support.readers import OWNER
from weka_ppdm.workflows.plans import derivation
from weka_ppdm.workflows.plans.parsing import read_plan

pytestmark = pytest.mark.usefixtures("without_reports")
STEPS = re.compile(r"(?s)\[\[steps]].*?(?=# identifier:|\[reading])")


def with_steps(text):
    Path("plan.toml").write_text(
        STEPS.sub(f"[[steps]]\n{text}\n", Path("plan.toml").read_text(), 1)
    )


def pseudonym(key, domain="patient_id"):
    """As docs/people.md defines it."""
    own = hmac.digest(
        bytes.fromhex(Path("plan.key").read_text()), f"pseudonym {domain}".encode(), "sha256"
    )
    return "p" + b32encode(hmac.digest(own, key.lower().encode(), "sha256")[:10]).decode().lower()


def joined(folder="may-out"):
    return read(folder, "visits.csv").merge(read(folder, "patients.csv"), on="patient_id")


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [None, *(f'method = "{x}"' for x in ("generalise", "mondrian", "microaggregate", "suppress"))],
)
def test_k_holds_for_people_on_the_join(step):
    planned()
    if step:
        with_steps(step)
    released()
    rows, patients = joined(), read("may-out/patients.csv")
    assert len(rows) == len(read("may-out/visits.csv")) > 0.97 * len(read("may/visits.csv"))
    assert min(fewest_people(rows, QUASI), fewest_people(patients, QUASI)) >= 5
    assert fewest_people(patients[~patients.patient_id.isin(rows.patient_id)], QUASI) >= 5
    assert rows.groupby(QUASI).diagnosis.nunique().min() > 1
    model = ppdm.read("may-out/visits.csv").guarantees[-1].privacy_model
    assert (model.k, model.unit, list(model.quasi)) == (5, "patient_id", QUASI)


def test_l_and_t_hold_on_the_visits():
    planned(("# l = 2", "l = 3\nt = 0.5"), ("# sensitive =", "sensitive ="))
    released()
    rows = joined()
    shares = pd.crosstab([rows[x] for x in QUASI], rows.diagnosis, normalize="index")
    assert (shares > 0).sum(axis=1).min() >= 3
    assert (shares - rows.diagnosis.value_counts(normalize=True)).abs().sum(axis=1).max() / 2 <= 0.5


@pytest.mark.slow
def test_a_persons_dates_move_together_and_only_the_key_leads_back():
    planned(('visit_id = "identifier"', 'visit_id = "pseudonym"'))
    released()
    raw = read("may/visits.csv")
    raw["visit_id"] = [pseudonym(key, "visit_id") for key in raw.visit_id]
    both = read("may-out/visits.csv").merge(raw, on="visit_id", suffixes=("", "_raw"))
    assert list(both.patient_id) == list(map(pseudonym, both.patient_id_raw))
    moves = [
        pd.to_datetime(both[x]) - pd.to_datetime(both[f"{x}_raw"])
        for x in ("admitted", "discharged")
    ]
    assert moves[0].equals(moves[1]) and moves[0].groupby(both.patient_id).nunique().max() == 1
    days = moves[0].dt.days
    assert 0 < days.abs().min() < days.abs().max() <= 365 and days.nunique() > 200
    stays = (pd.to_datetime(both.discharged_raw) - pd.to_datetime(both.admitted_raw)).dt.days
    assert list(both["days to discharged"].astype(int)) == list(stays)
    assert not both.patient_id_raw.is_monotonic_increasing
    assert (both.patient_id == both.patient_id.shift()).mean() < 0.05
    secret = Path("plan.key").read_text().strip().encode()
    assert [path.name for path, content in files().items() if secret in content] == ["plan.key"]
    assert readers_of("plan.key") == readers_of("plan.state") == OWNER
    if os.name == "posix":
        assert {Path(x).stat().st_mode & 0o777 for x in ("plan.key", "plan.state")} == {0o600}


@pytest.mark.slow
def test_a_third_table_belongs_to_people_through_their_visits():
    make_hospital.write(Path(), 600)
    visits = read("may/visits.csv").sample(900, replace=True, random_state=0)
    labs = visits[["visit_id"]].assign(taken=visits.admitted, glucose=np.arange(900) % 37 / 4)
    labs.to_csv("may/labs.csv", index=False)
    planned(files=("labs", "visits", "patients"))
    assert [table.name for table in read_plan(Path("plan.toml")).tables] == [
        "patients",
        "visits",
        "labs",
    ]
    released()
    rows = read("may-out/labs.csv").merge(joined(), on="visit_id")
    assert len(rows) == len(read("may-out/labs.csv")) > 850 and rows.taken.equals(rows.admitted)
    assert fewest_people(rows, QUASI) >= 5


@pytest.mark.slow
def test_a_quasi_identifier_of_visits_shows_one_value_for_each_person():
    make_hospital.write(Path(), 600)
    people = read("may/patients.csv").set_index("patient_id")

    def with_copies(rows):
        born = pd.to_datetime(rows.patient_id.map(people.born))
        age = (pd.to_datetime(rows.admitted) - born).dt.days // 365
        return rows.assign(sex=rows.patient_id.map(people.sex), age=age)

    edit("may/visits.csv", with_copies)
    planned()
    assert "'age' is blank for" in released()
    rows = read("may-out/visits.csv").merge(read("may-out/patients.csv"), on=["patient_id", "sex"])
    assert len(rows) == len(read("may-out/visits.csv")) and (rows.age != "").mean() > 0.5
    assert rows.groupby("patient_id").age.nunique().max() == 1
    assert fewest_people(rows, [*QUASI, "age"]) >= 5


@pytest.mark.slow
def test_keys_join_however_they_were_saved():
    make_hospital.write(Path(), 600)
    edit("may/patients.csv", lambda rows: rows.assign(patient_id=rows.patient_id.str[1:]))
    edit("may/visits.csv", lambda x: x.assign(patient_id=x.patient_id.str[1:].astype(float)))
    edit("may/patients.csv", lambda rows: rows.rename(columns={"patient_id": "id"}))
    planned()
    released()
    assert read("may-out/visits.csv").patient_id.isin(read("may-out/patients.csv").id).all()


def at(row, name, value):
    return lambda rows: rows.assign(**{name: rows[name].mask(rows.index == row, value)})


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("visits", at(6, "patient_id", "P1"), r"visits.csv: 'patient_id' is 'p1' in row 7.*orphan"),
        ("visits", at(6, "patient_id", ""), "visits.csv: 'patient_id' is missing in row 7"),
        ("patients", at(2, "patient_id", "n/a"), "patients.csv: 'patient_id' is missing in row 3"),
        (
            "patients",
            lambda rows: pd.concat([rows, rows[:1].assign(born="1901-01-01")]),
            r"the person 'p\d+' has two values of 'born'",
        ),
    ],
)
def test_a_fault_in_the_export_is_named_and_nothing_is_written(file, change, message):
    planned()
    edit(f"may/{file}.csv", change)
    before = files()
    with pytest.raises(ppdm.DataError, match=message):
        released()
    assert files() == before and not Path("may-out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("again", [False, True])
def test_if_the_last_file_cannot_take_its_name_none_does(again, monkeypatch):
    planned()
    if again:
        released()
    before, rename = files(), Path.replace

    def held_open(draft, target):
        if target == Path("may-out/visits.csv").resolve():
            raise PermissionError(13, "In use")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", held_open)
    with pytest.raises(ppdm.FileError, match="In use"):
        released(force=True)
    assert files() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"patients.patient_id"', '"patient.patient_id"', "Did you mean 'patients.patient_id'"),
        ('links = {patient_id = "patients.patient_id"}', "", "table 2: links: .*needs one"),
        ('name = "visits"', 'name = "patients"', "Two tables are named"),
        ('patient_id = "pseudonym"', 'patient_id = "other"', "is a key"),
        ('ward = "other"', 'sex = "other"\nward = "other"', "same role and rule in 'visits'"),
        ('method = "suppress"\nk = 5', 'method = "noise"', "every step must be one of k-anonymity"),
        ('"suppress"', '"suppress"\nquasi = "sex"', "last must cover all"),
        ('"suppress"', '"suppress"\nblanks = "any"', "takes a blank for a value"),
        ("version = 2", 'version = 2\ninput = "a.csv"', "each table has its own 'input'"),
        ("version = 2", "version = 2\nmax-withheld = 5", "a share from 0 to 1"),
        ("version = 2", 'version = 2\nledger = "a"', "nothing to charge"),
        ('to discharged"\n', 'to 2030-01-01"\n', "would tell the true 'admitted'"),
        ("from admitted", "from admited", r"\[derive\]: .*days from A to B"),
        ('name = "identifier"', 'name = "person"', "Which of 'name', 'patient_id'"),
        ('name = "identifier"', 'name = "identifier"\nhid = "pseudonym"', "who lives together"),
    ],
)
def test_a_mistake_in_the_plan(old, new, message):
    planned((old, new), people=100)
    with pytest.raises(ppdm.UsageError, match=message):
        read_plan(Path("plan.toml"))


@pytest.mark.parametrize(
    ("parent", "child", "decoy"),
    [
        ("id", "patient_id", "id"),
        ("id", "patient", "id"),
        ("patient_id", "patient_id", "employee_id"),
        ("patient_no", "PatientNo", "id"),
    ],
)
def test_a_counter_is_not_taken_for_the_link(parent, child, decoy):
    Path("may").mkdir()
    random = np.random.default_rng(0)
    people = {parent: range(1, 301), "age": random.integers(18, 90, 300)}
    counter = range(1, 251) if decoy == "id" else random.integers(1, 40, 250)
    visits = {decoy: counter, child: random.integers(1, 301, 250), "ward": "chest"}
    pd.DataFrame(people).to_csv("may/patients.csv", index=False)
    pd.DataFrame(visits).to_csv("may/visits.csv", index=False)
    planned(files=("visits", "patients"))
    plan = read_plan(Path("plan.toml"))
    assert (plan.name, plan.person, plan.linked[0].links) == (
        "patients",
        parent,
        {child: (0, parent)},
    )


@pytest.mark.parametrize(
    ("parent", "child", "form"),
    [("UPN", "PupilUPN", "A823{:09}"), ("Roll", "Roll", "{}"), ("XQ", "XQ", "A823{:09}")],
)
def test_a_key_of_an_unknown_name_joins(parent, child, form):
    Path("may").mkdir()
    random, keys = np.random.default_rng(0), [form.format(x) for x in range(1, 101)]
    people = {parent: keys, "age": random.integers(5, 18, 100)}
    pd.DataFrame(people).to_csv("may/patients.csv", index=False)
    visits = {child: random.choice(keys, 400), "ward": "chest"}
    pd.DataFrame(visits).to_csv("may/visits.csv", index=False)
    planned()
    assert read_plan(Path("plan.toml")).linked[0].links == {child: (0, parent)}


@pytest.mark.slow
def test_no_date_that_anyone_knows_is_shifted():
    make_hospital.write(Path(), 300)
    edit("may/patients.csv", lambda rows: rows.rename(columns={"born": "datum"}))
    edit("may/visits.csv", lambda x: x.assign(admitted=x.admitted + " 01:12:35", made="2025-06-01"))
    edit("may/visits.csv", at(3, "discharged", "9999-12-31"))
    planned()
    assert "'discharged' is taken as missing in 1 row" in released()
    rows = joined()
    assert "made" not in rows and rows.admitted.str.len().max() == 10 and rows.datum.nunique() < 20
    assert (rows.discharged == "").sum() == (rows["days to discharged"] == "").sum() == 1
    shifted = '"shift, day"\nmade = "shift"'
    planned(('made = "drop"', 'made = "other"'), ('"shift, day"', shifted))
    with pytest.raises(ppdm.DataError, match="same day in 'made'"):
        released(output="again")


def test_files_that_no_key_joins():
    make_hospital.write(Path(), 100)
    edit("may/visits.csv", lambda rows: rows.drop(columns="patient_id"))
    with pytest.raises(ppdm.DataError, match="No key joins"):
        planned()


def test_an_age_is_counted_in_birthdays():
    random = np.random.default_rng(0)
    born = pd.Series(pd.Timestamp("1936-02-29") + pd.to_timedelta(random.integers(0, 3, 999), "D"))
    seen = born + pd.to_timedelta(
        365 * random.integers(1, 90, 999) + random.integers(0, 25, 999), "D"
    )
    born[0] = pd.NaT
    dates = {"a to b": born, "c": seen}
    rule = derivation.parsed("age", "Years from a to b to c", dates)
    ages = rule.computed(
        lambda x: ((dates[x] - pd.Timestamp(0)) / pd.Timedelta(1, "ms")).to_numpy()
    )
    expected = seen.dt.year - born.dt.year - (seen.dt.strftime("%m%d") < born.dt.strftime("%m%d"))
    np.testing.assert_array_equal(ages, expected)
    since = derivation.parsed("x", "days from 1970-01-03 to c", dates)
    assert list(since.computed(lambda name: np.array([0, 3.5 * 86_400_000]))) == [-2, 1]


def test_one_row_with_several_dates_gets_an_age_and_keeps_its_stay():
    make_hospital.write(Path(), 600)
    stays = read("may/visits.csv").drop_duplicates("patient_id").merge(read("may/patients.csv"))
    stays.drop(columns=["patient_id", "visit_id", "name"]).to_csv("may/stays.csv", index=False)
    planned(files=["stays"])
    released()
    rows = read("may-out.csv")
    assert (
        "born" not in rows
        and rows.groupby(["age at admitted", "sex", "post_code"]).size().min() >= 5
    )
    lengths = [
        (pd.to_datetime(x.discharged) - pd.to_datetime(x.admitted)).dt.days for x in (stays, rows)
    ]
    assert sorted(lengths[0]) == sorted(lengths[1]) and sorted(rows.admitted) != sorted(
        stays.admitted
    )
    assert not Path("plan.key").exists()
