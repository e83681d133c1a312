"""One table in which people have several rows, or live in households."""

from pathlib import Path

import pytest

import weka_ppdm as ppdm
from scripts import make_hospital
from tests.workflows.plans.hospital import QUASI, edit, fewest_people, planned, read, released
from tests.workflows.plans.test_tables import at, with_steps
from weka_ppdm.privacy.ledger import LedgerFile

pytestmark = pytest.mark.usefixtures("without_reports")
NO_STATE = ("\nstate =", "\n# state =")


@pytest.fixture(autouse=True)
def stays(in_an_empty_folder):
    """Each has its patient's attributes, and a number that leads a test back to it."""
    make_hospital.write(Path(), 400)
    rows = read("may/visits.csv").merge(read("may/patients.csv")).drop(columns="visit_id")
    rows.assign(score=[f"{row}.5" for row in rows.index]).to_csv("may/stays.csv", index=False)


def traced(file="stays", *names):
    raw = read(f"may/{file}.csv")[["score", "patient_id", *names]]
    return read("may-out.csv").merge(raw, on="score", suffixes=("", "_raw"))


@pytest.mark.parametrize("edits", [[], [NO_STATE]])
def test_k_counts_people_and_their_dates_move_together(edits):
    planned(*edits, files=["stays"])
    released()
    assert "patient_id" not in read("may-out.csv")
    rows = traced("stays", "admitted")
    assert len(rows) == len(read("may/stays.csv")) and fewest_people(rows, QUASI) >= 5
    assert rows.groupby("patient_id")[QUASI].nunique().max().max() == 1
    moves = rows.admitted.astype("M8[s]") - rows.admitted_raw.astype("M8[s]")
    assert moves.groupby(rows.patient_id).nunique().max() == 1 < moves.nunique()
    assert Path("plan.key").exists() != bool(edits)


@pytest.mark.parametrize("edits", [[], [NO_STATE]])
def test_two_birth_dates_stop_the_release(edits):
    planned(*edits, files=["stays"])
    repeated = read("may/stays.csv").patient_id.duplicated().idxmax()
    edit("may/stays.csv", at(repeated, "born", "1901-01-01"))
    with pytest.raises(ppdm.DataError, match="two values of 'born'"):
        released()


def test_a_visits_key_does_not_pass_for_the_person():
    edit("may/stays.csv", lambda rows: rows.assign(visit_id=[f"V{x}" for x in rows.index]))
    edits = [('person = "patient_id"', 'person = "visit_id"'), ('= "person"', '= "drop"')]
    planned(*edits, files=["stays"])
    with pytest.raises(ppdm.DataError, match="several rows"):
        released()


@pytest.mark.parametrize("edits", [[], [("\nperson =", "\n# person ="), NO_STATE]])
def test_what_a_household_shares_stays_the_same_for_its_members(edits):
    def in_homes(rows):
        homes = rows.index // 3
        scores = [f"{row}.5" for row in rows.index]
        return rows.assign(hid=homes + 1000, post_code=list(rows.post_code[homes]), score=scores)

    edit("may/patients.csv", in_homes)
    planned(*edits, files=["patients"])
    released()
    rows = traced("patients", "hid")
    assert len(rows) == 400 and rows.groupby("hid").post_code.nunique().max() == 1
    assert fewest_people(rows, QUASI, "hid") >= 5


def test_a_private_step_counts_people_and_charges_the_plans_ledger():
    planned(("version = 2", 'version = 2\nledger = "a.ledger"'), files=["stays"])
    with_steps(
        'method = "dp-synthetic"\nepsilon = 3\nattributes = "sex"\nlabels = {sex = ["F", "M"]}'
    )
    with pytest.raises(ppdm.FileError, match=r"a\.ledger"):
        released()
    ledger = LedgerFile.create("a.ledger", 4)
    released()
    assert ppdm.read("may-out.csv").guarantees[-1].privacy_model.unit == "patient_id"
    assert "patient_id" in str(ledger.statement())
    with pytest.raises(ppdm.PPDMError, match="left"):
        released(output="again")
    assert not Path("again-out.csv").exists()
