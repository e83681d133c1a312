"""k and epsilon count people, so a table that repeats them is refused."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.runner import doors
from tests.runner.exports import ROWS, export, names, saved, some
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.engines import source
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.repeats import repeats_of
from weka_ppdm.runner.screening import Screening

ROW = np.arange(ROWS)
PERSON, ONE_TWICE = ROW // 4, np.maximum(ROW, 1)
NAMES = np.array(names())
AGES = np.random.default_rng(5).integers(18, 90, ROWS)
BIRTHS = pd.Timestamp("1950-01-01") + pd.to_timedelta(ROW * 83, "D")

REPEATED = {
    "a patient's number": {"patient_id": [f"P{one:04}" for one in PERSON]},
    "in two spellings": {"patient_id": ["p0001 ", *(f"P{one:04}" for one in ROW[1:])]},
    "a few patients": {"pid": 1 + ROW % 8},
    "a plain id": {"id": 100 + PERSON, "age": AGES[PERSON]},
    "a plain id, once": {"id": 100 + ONE_TWICE, "age": AGES[ONE_TWICE]},
    "a name and an age": {"visit_id": ROW, "name": NAMES[PERSON], "age": AGES[PERSON]},
    "who grows older": {"name": NAMES[PERSON], "age": AGES[PERSON] + ROW % 4},
    "one name and birth date": {"name": NAMES[ONE_TWICE], "dob": BIRTHS[ONE_TWICE]},
    "an address": {"email": [f"u{one}@example.org" for one in PERSON], "age": AGES[PERSON]},
    "beside a doctor's name": {"name": NAMES[PERSON], "doctor name": NAMES, "age": AGES[PERSON]},
    "beside an invoice": {
        "name": NAMES[PERSON],
        "invoice": [f"INV-{row}" for row in ROW],
        "age": AGES[PERSON],
    },
    "in capitals": {"c7": np.char.upper(NAMES[PERSON]), "age": AGES[PERSON]},
    "surname first": {
        "name": [", ".join(NAMES[1].split()[::-1]), *NAMES[1:]],
        "dob": BIRTHS[ONE_TWICE],
    },
    "a customer's number": {"Kundennummer": 1600 + 3 * PERSON},
    "an unknown number": {"loyalty_no": 1600 + 3 * PERSON, "age": AGES[PERSON]},
    "a name and a phone": {
        "name": NAMES[ONE_TWICE],
        "phone": 5_550_100_000 + 37 * ONE_TWICE,
        "age": AGES[ONE_TWICE],
    },
}
DIFFERENT = {
    "namesakes": {"name": NAMES[ROW % 190]},
    "many namesakes": {"name": NAMES[ROW % 60]},
    "first names": {"first_name": some("Kalo", "Miru", "Tevo", "Zanbel", "Lomi", "Ruka")},
    "households": {
        "hid": PERSON,
        "surname": [x.split()[1] for x in NAMES[PERSON]],
        "town": some("a", "b"),
    },
    "numbers inside a household": {"hid": PERSON, "pid": 1 + ROW % 4},
    "a family's phone": {"name": NAMES, "phone": 5_550_100_000 + 37 * PERSON},
    "a teacher's pupils": {"pupil_id": ROW, "teacher name": NAMES[PERSON], "age": AGES[PERSON]},
    "a class": {"form_no": 100 + PERSON, "age": AGES[PERSON], "sex": some("F", "M")},
    "a manager's number": {"employee_id": 1000 + ROW, "manager_employee_id": 1000 + PERSON},
    "a kind of patient": {"patient_id": 1000 + ROW, "patient_type_id": ROW % 3},
    "unknown numbers": {"patient_id": [f"P{one:04}" if one % 9 else "unknown" for one in ROW]},
}


def check(columns, folder):
    Screening.of(LocalSource.of(ppdm.read(saved(export(**columns), folder)))).check_people()


@pytest.mark.parametrize("case", REPEATED)
def test_repeated_people_are_seen(case, tmp_path):
    with pytest.raises(ppdm.DataError, match=r"several rows: '\w+'.*person to none"):
        check(REPEATED[case], tmp_path)


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_people_pass(case, tmp_path):
    file = saved(export(**DIFFERENT[case]), tmp_path)
    assert len(ppdm.Mondrian().protect(ppdm.read(file)).table) == ROWS


ROLES = {"patient_id": "drop", "age": "quasi-identifier", "pay": "other", "grade": "other"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "door", [doors.script, doors.command_line, doors.worker, partial(doors.plan, roles=ROLES)]
)
def test_each_door_refuses_until_person_is_none(door, tmp_path):
    file = saved(export(**REPEATED["a patient's number"]), tmp_path, "weka")
    with pytest.raises(ppdm.PPDMError, match="'patient_id' repeats in 150 rows"):
        door(ppdm.Mondrian(), file, tmp_path)
    assert "5-anonymous" in door(ppdm.Mondrian(person="none"), file, tmp_path)[1]


def test_dropping_or_keeping_the_identifier_changes_nothing_and_costs_nothing(tmp_path):
    table = ppdm.read(saved(export(**REPEATED["a patient's number"]), tmp_path))
    ledger, private = ppdm.Ledger.create(tmp_path / "l", 5), ppdm.DPKMeans(bounds=(0, 1e5))
    for run in (
        lambda: ppdm.Microaggregation().protect(table, drop="patient_id"),
        lambda: ppdm.Mondrian(keep="patient_id").protect(table),
        lambda: private.fit(table),
        lambda: ledger.protect(private, table),
        lambda: ledger.query(table, "count", epsilon=1),
    ):
        with pytest.raises(ppdm.DataError, match="'patient_id' repeats"):
            run()
    assert ledger.statement().left == 5
    assert ledger.query(table, "count", epsilon=1, person="none").left == 4
    assert len(ppdm.AdditiveNoise().protect(table).table) == ROWS


@pytest.mark.parametrize("seed", range(4))
def test_repeats_are_counted_exactly_in_groups(seed, monkeypatch):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "text": random.choice(["a", "A ", "b", "c", "d", None], 300),
            "number": random.choice([*range(30), np.nan], 300),
            "age": random.integers(0, 4, 300),
        }
    )
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 100)
    rows = LocalSource.of(ppdm.Table.from_pandas(frame), chunk_rows=37)
    found = repeats_of(rows, ["text", "number"], ["age"])
    known = frame.assign(text=frame.text.str.strip().str.lower()).dropna()
    sizes = known.groupby(["text", "number"]).size()
    assert (found.rows, found.pairs) == ((sizes - 1).sum(), (sizes * (sizes - 1) // 2).sum())


def test_a_variables_label_shows_that_namesakes_are_one_person():
    people = np.arange(200) % 50
    ages = np.random.default_rng(0).integers(18, 90, 50)[people].astype(float)
    names = np.array([f"Person {one}" for one in people], object)
    attributes = (Attribute("name", Kind.STRING), Attribute("v3", description="Age in years"))
    table = ppdm.Table(Header("survey", attributes), Columns.of([names, ages]))
    with pytest.raises(ppdm.DataError, match="the same 'v3'"):
        ppdm.Mondrian().protect(table)
