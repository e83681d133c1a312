import json
import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from scripts.make_export import export
from tests.support import COMMAND, assert_refused, run_cli
from weka_ppdm.workflows.plans import chain, intake
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.proposal import draft
from weka_ppdm.workflows.plans.release import release
from weka_ppdm.workflows.reading import Reading

QUASI = "Date of birth,Sex,Post code"
STEP = 'method = "microaggregate"\nk = 5'
EXPORT = export(120, 1)


def planned(*edits, text=EXPORT):
    Path("a.csv").write_text(text, encoding="utf-8")
    plan = draft([Path("a.csv")], Reading(), Path("plan.toml")).text
    plan = re.sub(r"(?s)\[\[steps]].*(?=\[reading]\n)", f"[[steps]]\n{STEP}\n", plan)
    for old, new in edits:
        assert old in plan
        plan = plan.replace(old, new)
    Path("plan.toml").write_text(plan, encoding="utf-8")
    return read_plan(Path("plan.toml"))


def files():
    return sorted(path.name for path in Path().iterdir())


def protected(plan):
    table = chain.prepared(intake.admitted(plan), plan)
    return table, chain.protected(table, plan)


@pytest.mark.slow
def test_two_commands_from_another_folder_and_then_next_month():
    Path("work").mkdir()
    Path("a.csv").write_text(EXPORT, encoding="utf-8-sig")
    assert run_cli("plan", "a.csv", "-o", "work/plan.toml").returncode == 0
    first = run_cli("release", "work/plan.toml")
    assert first.returncode == 0 and "released before" not in first.stderr, first.stderr
    written = Path("work/a-release.arff").read_text()
    report = Path("work/a-release-report.html").read_text(encoding="utf-8")
    for secret in (r"Person \d", "example.org", "PX-", "Monday", r"\d\d\.\d\d\.\d{4}"):
        assert re.search(secret, EXPORT) and not re.search(secret, written)
        assert secret.startswith(r"\d") or not re.search(secret, report)
    table = ppdm.read("work/a-release.arff")
    assert table.header.names == (*QUASI.split(","), "BMI", "Glucose", "Diagnosis")
    assert all(re.fullmatch(r"\d{0,3}\*", label) for label in table.header.attributes[2].labels)
    assert [one.method for one in table.guarantees] == ["plan", "generalise", "suppress"]
    assert (
        run_cli("audit", "work/a-release.arff", "--quasi", QUASI, "--require-k", 5).returncode == 0
    )

    assert_refused(run_cli("release", "work/plan.toml"), "--force")
    Path("b.csv").write_text(export(90, 2).replace("n/a", ""), encoding="utf-8")
    again = run_cli("release", "work/plan.toml", "--input", "b.csv", "-o", "b-out.csv")
    assert again.returncode == 0 and "can undo each other" not in again.stderr
    assert len(ppdm.read("b-out.csv").guarantees) == 3 and Path("b-out-report.html").exists()
    assert json.loads(run_cli("audit", "b-out.csv", "--quasi", QUASI, "--json").stdout)["k"] >= 5
    assert ".weka-ppdm" not in again.stderr + "".join(files())


def test_a_chain_is_shuffled_and_its_rows_can_be_traced():
    noise = f'method = "noise"\nattributes = "Glucose"\n[[steps]]\n{STEP}\nalgorithm = "mdav"'
    table, made = protected(planned((STEP, noise)))
    assert list(made.source_rows) != sorted(made.source_rows)
    np.testing.assert_array_equal(
        made.table.to_numpy("Diagnosis"), table.to_numpy("Diagnosis")[made.source_rows]
    )
    assert [one.method for one in made.guarantees] == ["plan", "noise", "microaggregate"]
    assert not any(one.order_kept for one in made.guarantees)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            ";Notes;",
            ";Remarks;",
            "has 'Remarks', which plan.toml does not know. Was 'Notes' renamed",
        ),
        (";healthy\n", ";write to x@example.org\n", "'Diagnosis' seems to hold an e-mail"),
        (
            EXPORT.splitlines()[4][:5],
            EXPORT.splitlines()[3][:5],
            "'Patient No' repeats in 1 row",
        ),
        (";healthy\n", ";went home with her daughter\n", "'Diagnosis' seems to hold free text"),
        (";M;", ";M;;", r"line 6.*keys of \[reading\]"),
    ],
)
def test_an_export_that_has_changed_stops_the_release(old, new, message):
    plan = planned()
    Path("a.csv").write_text(EXPORT.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ppdm.DataError, match=message):
        release(plan, force=False)
    assert files() == ["a.csv", "plan.toml"]


def test_a_value_that_was_checked_may_pass():
    plan = planned(("version = 2", 'version = 2\nchecked = ["Diagnosis"]'))
    Path("a.csv").write_text(EXPORT.replace(";healthy\n", ";see www.example.org\n"), "utf-8")
    assert len(intake.admitted(plan)) == 120


def test_namesakes_pass_but_one_person_with_many_rows_does_not():
    ages = np.random.default_rng(0).integers(18, 90, 200)

    def visits(age_of):
        rows = (f"{row},Person {row % 50},{ages[age_of(row)]}\n" for row in range(200))
        return planned(text="visit_id,name,age\n" + "".join(rows))

    assert len(intake.admitted(visits(lambda row: row))) == 200
    with pytest.raises(ppdm.DataError, match=r"'name' repeats.*the same 'age'"):
        intake.admitted(visits(lambda row: row % 50))


@pytest.mark.slow
def test_a_birth_year_of_two_digits_needs_its_century_and_the_plan_keeps_it():
    Path("a.csv").write_text("born,x\n01-Jan-40,1\n31-Dec-41,2\n15-Mar-99,3\n")
    assert_refused(run_cli("plan", "a.csv", "-o", "plan.toml"), "--century")
    assert run_cli("plan", "a.csv", "-o", "plan.toml", "--century", 1920).returncode == 0
    plan = read_plan(Path("plan.toml"))
    assert list(chain.prepared(intake.admitted(plan), plan).columns[0]) == [1940, 1941, 1999]


@pytest.mark.parametrize(
    ("shown", "day"), [("25/03/1980", "1981-02-01"), ("3/25/80", "1981-01-02")]
)
def test_a_plan_remembers_which_of_day_and_month_comes_first(shown, day):
    plan = planned(text=f"born,x\n{shown},1\n4 May 1970,2\n1975-06-07,3\n")
    Path("a.csv").write_text("born,x\n01/02/1981,1\n5 May 1970,2\n")
    assert intake.admitted(plan).columns[0][0] == np.datetime64(day, "ms").astype(float)


def test_no_order_is_kept_that_would_misread_the_plans_own_export():
    plan = planned(text="born,x\n3/25/1980,1\n01.02.1981,2\n")
    assert intake.admitted(plan).columns[0][1] == np.datetime64("1981-02-01", "ms").astype(float)


def test_two_spellings_of_a_label_get_a_notice():
    plan = planned(text=EXPORT.replace(";healthy\n", ";Healthy\n", 9))
    with pytest.warns(ppdm.Notice, match="'Diagnosis' has both 'Healthy' and 'healthy'"):
        intake.admitted(plan)


def test_a_class_that_is_given_by_its_position():
    planned()
    Path("plan.toml").write_text(
        draft([Path("a.csv")], Reading().with_class("last"), Path("plan.toml")).text, "utf-8"
    )
    assert read_plan(Path("plan.toml")).class_attribute == "Diagnosis"


def test_an_orders_key_does_not_excuse_a_repeated_address():
    rows = "".join(f"{row},p{row % 20}@example.org,{20 + row % 7}\n" for row in range(120))
    with pytest.raises(ppdm.DataError, match="'email' repeats in 100 rows"):
        intake.admitted(planned(text=f"order id,email,age\n{rows}"))


def test_common_names_do_not_hide_a_few_people_with_many_rows():
    people = np.random.default_rng(0).integers(0, [12, 12, 90], (200, 3))
    rows = [f"F{first},L{last},T{town}\n" for first, last, town in people]
    head = "first name,last name,town\n"
    assert len(intake.admitted(planned(text=head + "".join(rows)))) == 200
    with pytest.raises(ppdm.DataError, match="'last name' repeats with the same 'town'"):
        intake.admitted(planned(text=head + "".join(rows + rows[:10] * 7)))


def test_two_steps_cannot_share_the_quasi_identifiers_out():
    step = 'method = "mondrian"\nquasi = '
    steps = f'{step}"Date of birth"\n[[steps]]\n{step}"Sex,Post code,BMI"'
    with pytest.raises(ppdm.DataError, match="together k is 1, not 5"):
        release(planned((STEP, steps)), force=False)


@pytest.mark.parametrize("output", ["", ".", "/", "~nobody9/x.arff"])
def test_an_output_that_is_no_file(output):
    with pytest.raises(ppdm.PPDMError, match="Cannot write"):
        release(planned(("a-release.arff", output)), force=True)


def test_every_quasi_identifier_needs_a_step():
    with pytest.raises(ppdm.UsageError, match=r"no step covers .*'Sex'"):
        protected(planned((STEP, 'method = "noise"')))


def test_a_release_that_fails_its_audit_is_not_kept(monkeypatch):
    def spoilt(made, path, **options):
        table = made.with_columns({0: np.arange(120.0)})
        ppdm.write(replace(table, guarantees=made.guarantees), path)

    monkeypatch.setattr("weka_ppdm.workflows.plans.release.write", spoilt)
    with pytest.raises(ppdm.DataError, match=r"a-release\.arff fails its audit.*k is 1"):
        release(planned(), force=False)
    assert files() == ["a.csv", "plan.toml"]


@pytest.mark.parametrize("name", ["a.csv", "plan.toml", "a-release.arff"])
def test_the_report_never_replaces_what_the_release_uses(name):
    with pytest.raises(ppdm.UsageError, match="already used"):
        release(planned(("a-release-report.html", name)), force=True)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "tsv.gz"])
def test_any_format_is_audited_as_written(suffix):
    step = 'method = "mondrian"\nk = 4\nl = 2'
    made = release(planned((STEP, step), ("release.arff", f"release.{suffix}")), force=False)
    assert made.audit.k >= 4 and made.audit.l >= 2
    assert ppdm.read(f"a-release.{suffix}").guarantees == tuple(made.guarantees)


@pytest.mark.slow
def test_a_private_step_releases_new_rows():
    step = (
        'method = "dp-synthetic"\nepsilon = 5\nattributes = ["Date of birth", "BMI", "Sex"]\n'
        'bounds = {"Date of birth" = [1900, 2025], BMI = [10, 60]}\nlabels = {Sex = ["F", "M"]}'
    )
    made = release(planned((STEP, step)), force=False)
    assert [one.method for one in made.guarantees] == ["dp-synthetic"] and made.audit is None
    assert ppdm.read("a-release.arff").header.names == ("Date of birth", "Sex", "BMI")


def test_a_month_stays_a_month_and_a_code_keeps_its_zeros():
    rows = "".join(f"2024-0{row % 9 + 1}-17 10:30,{1000 + 99 * row}\n" for row in range(100))
    Path("a.arff").write_text(
        "@relation r\n@attribute visit date 'yyyy-MM-dd HH:mm'\n@attribute zip real\n@data\n"
        + re.sub("(?m)^(.*),", r"'\1',", rows)
    )
    Path("plan.toml").write_text(draft([Path("a.arff")], Reading(), Path("plan.toml")).text)
    table, made = protected(read_plan(Path("plan.toml")))
    assert table.header.attributes[1].labels == ("0*", "1*")
    ppdm.write(made, "out.arff")
    assert len(re.findall(r"(?m)^2024-0\d,[01]\*$", Path("out.arff").read_text())) > 50


@pytest.mark.parametrize("long_codes", [1, 2])
def test_before_a_private_step_no_row_decides_how_another_code_is_cut(long_codes):
    codes = [2134] * 20 + [10115] * long_codes
    Path("a.csv").write_text("zip,n\n" + "".join(f"{code},1\n" for code in codes))
    Path("plan.toml").write_text(
        'version = 1\ninput = "a.csv"\noutput = "b.arff"\n[roles]\nzip = "quasi-identifier"\n'
        'n = "drop"\n[coarsen]\nzip = "first 2"\n[[steps]]\nmethod = "dp-synthetic"\n'
        'labels = {zip = ["02*", "10*", "21*"]}'
    )
    table, _ = protected(read_plan(Path("plan.toml")))
    assert table.header.attributes[0].labels == ("10*", "21*")


def test_shared_does_not_let_a_patients_visits_pass():
    rows = "".join(f"P{row % 40:04},{'FM'[row % 2]}\n" for row in range(120))
    text, shared = f"patient_id,sex\n{rows}", ("shared = []", 'shared = ["patient_id"]')
    by_row = [('= "person"', '= "identifier"'), ("state =", "# state =")]
    with pytest.raises(ppdm.DataError, match="'patient_id' repeats in 80 rows"):
        intake.admitted(planned(*by_row, ("\nperson =", "\n# person ="), shared, text=text))
    accepted = ('person = "patient_id"', 'person = "none"')
    assert len(intake.admitted(planned(*by_row, accepted, text=text))) == 120


def test_a_plan_without_a_state_warns_of_its_last_release(without_reports):
    plan = planned(("state =", "# state ="))
    release(plan, force=False)
    with pytest.warns(ppdm.Notice, match="can undo each other"):
        release(plan, force=True)


def test_a_key_whose_role_is_other_stops_the_release_unless_it_is_checked():
    text = "hid,age\n" + "".join(f"{row // 2},{18 + row * 7 % 60}\n" for row in range(120))
    other = ('hid = "household"', 'hid = "other"')
    with pytest.raises(ppdm.DataError, match=r"'hid' has the role other.*checked"):
        intake.admitted(planned(other, text=text))
    checked = ("version = 2", 'version = 2\nchecked = ["hid"]')
    assert protected(planned(other, checked, text=text))[1].table.header.names == ("hid", "age")


@pytest.mark.slow
def test_the_next_run_clears_the_draft_of_one_that_was_killed():
    planned()
    with subprocess.Popen([*COMMAND, "release", "plan.toml"], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not list(Path().glob(".*/a-release.arff")):
            time.sleep(0.01)
        run.kill()
    assert list(Path().glob(".*/a-release.arff"))
    assert run_cli("release", "plan.toml").returncode == 0
    assert not list(Path().glob(".*"))
