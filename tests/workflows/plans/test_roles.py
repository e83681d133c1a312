"""The proposed roles, for columns as exports really have them."""

import csv
import tomllib
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from weka_ppdm.workflows.plans.coarsening import Period, Prefix
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.proposal import draft
from weka_ppdm.workflows.reading import Reading

ROWS = 300
random = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def the_same_draws_in_any_order():
    random.bit_generator.state = np.random.default_rng(1).bit_generator.state


def some(*values):
    return list(random.choice(values, ROWS))


def numbers(low, high, form="{}"):
    return [form.format(number) for number in random.integers(low, high, ROWS)]


def words(count):
    syllables = ["ka", "lo", "mi", "ru", "te", "vo", "zan", "bel"]
    return ["".join(random.choice(syllables, 3)).title() for _ in range(count)]


def rarely(usual, *values):
    return [*values, *[usual] * (ROWS - len(values))]


NAMES = some(*(f"{a} {b}" for a, b in zip(words(200), words(200), strict=True)))
BIRTHS = [f"{day % 28 + 1:02}.{day % 12 + 1:02}.{1940 + day % 61}" for day in range(ROWS)]
COUNTER = list(range(1, ROWS + 1))

LEFT_OUT = [
    *((name, NAMES) for name in ("Name", "Patient", "contact", "c7", "Geburtsname", "Doctor")),
    *((name, some(*words(8))) for name in ("first_name", "Surname", "Vorname", "Prénom")),
    *((name, numbers(1, 10**6, "u{}@example.org")) for name in ("E-Mail", "c7", "diagnosis")),
    *((name, COUNTER) for name in ("id", "", "Row", "patientid", "Kundennummer", "No.", "#")),
    *((name, numbers(10**7, 10**8)) for name in ("Policy number", "c7", "salary_account_no")),
    *((name, numbers(1, 10**5, "AB-{:06}")) for name in ("Vertragsnr", "c7", "school_id")),
    *((name, numbers(10**6, 10**7, "+49 30 {}")) for name in ("Tel.", "c7", "city")),
    *((name, numbers(10**6, 10**7, "+4930{}")) for name in ("Handy", "c7")),
    ("patient_id", numbers(1, 40)),
    ("c7", some(*numbers(10000, 99999)[:30])),
    ("c7", some(*words(60))),
    ("c7", some(*NAMES[:8])),
    ("c7", numbers(1, 255, "192.0.2.{}")),
    ("Street", numbers(1, 200, "{} High Road")),
    ("lat", numbers(1000, 9999, "52.{}")),
    ("Bemerkung", some("ok", "rang twice")),
    ("history", some("came in with her brother who lives next door", "none to speak of")),
    ("status", [*["open", "closed"] * (ROWS // 2 - 1), "open", "ask x@example.org"]),
    ("spare", [""] * ROWS),
    *((name, some(*NAMES[:15])) for name in ("Salarié", "income", "Policyholder")),
    *((name, numbers(10**9, 10**10)) for name in ("Beitragskonto", "Balance acct", "income")),
    ("Salary account", numbers(10**7, 10**8)),
    *((name, rarely("none", *NAMES[:8])) for name in ("Referred by", "Tutor", "c7")),
    ("Medical condition", rarely("none", "call her brother about the result")),
    ("Treatment notes", some("none", "seen")),
    ("Contact", rarely("no", "555-0108")),
    ("Postal address", some("1 Elm St", "2 Elm St")),
    ("N+1", some(*words(14))),
    *((name, numbers(10**5, 10**6, "51.{}")) for name in ("Breitengrad", "X")),
    ("Eintritt", numbers(44_000, 46_000, "{}.4505")),
    *((name, numbers(1, 100)) for name in ("hid", "pid", "household_id")),
    *((name, numbers(50, 400, "{}.25")) for name in ("sampling_weight", "pweight", "PERWT")),
    *((name, numbers(1, 30)) for name in ("psu", "STRATUM", "pernum", "line_no")),
    ("Badge", numbers(1, 999)),
    ("Sort code", numbers(10, 99, "65-29-{}")),
]
QUASI = [
    *((name, BIRTHS) for name in ("DOB", "Geburtsdatum", "date_de_naissance", "c7")),
    *((name, numbers(1000, 99999, "{:05}")) for name in ("ZIP", "PLZ", "postalCode", "zipcode")),
    ("Postcode", numbers(1, 9, "SW{0}A {0}AA")),
    *((name, numbers(18, 90)) for name in ("Age", "Alter", "patient_age")),
    *((name, some("m", "f")) for name in ("Sex", "Geschlecht", "c7")),
    *((name, some(*words(30))) for name in ("City", "city_name", "Wohnort", "Job title")),
    *((name, numbers(1940, 2005)) for name in ("birth_year", "c7")),
    ("zip", numbers(10_000, 99_999, "{}-1234")),
    ("C.P.", numbers(1000, 9999, "0{}")),
    ("How old are you?", numbers(18, 90)),
    ("Q2", some(*["Male", "Female"] * 9, "Non-binary")),
    ("c7", some("M.", "Mme")),
    ("education-num", numbers(1, 17)),
    *((name, numbers(1, 7)) for name in ("educ", "marst", "work_type")),
    *((name, numbers(17, 40, "{}.5")) for name in ("bmi", "Weight (kg)")),
    *((name, numbers(7, 12)) for name in ("NCYear", "year_group", "HHSize")),
    ("gender_id", numbers(1, 3)),
]
SENSITIVE = [
    ("Diagnosis", some("Flu", "Type 2 Diabetes", "Heart Failure", "Kidney Stones", "Lung Cancer")),
    ("diagnosis_code", numbers(10, 60, "E{}.9")),
    ("drug name", some(*words(25))),
    ("Sum insured", numbers(10_000, 900_000)),
    ("Household income", numbers(20_000, 90_000)),
    ("Income", numbers(20_000, 90_000)),
    ("income band", some("10000-19999", "50000-100000")),
    ("cholesterol", numbers(120, 320)),
    *((name, some(0, 1)) for name in ("hypertension", "stroke", "has_arthritis", "COPD")),
    *((name, some("Y", "N")) for name in ("HIVStatus", "SENStatus", "FSM", "General health")),
    ("policy_premium", numbers(200, 3000)),
]
OTHER = [
    ("number_of_visits", numbers(0, 30)),
    ("Nota media", numbers(1, 10, "{}.5")),
    ("product_name", some("Basic", "Plus", "Max")),
    ("How good is our phone support?", numbers(1, 6)),
    ("policy_type", some("basic", "full")),
    ("PhoneService", some("yes", "no")),
    ("health_plan", some("basic", "full")),
    ("patient_status", some("in", "out")),
    ("weight", numbers(500, 999, "{}.5")),
]


def planned(**columns):
    with Path("a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    text = draft([Path("a.csv")], Reading(), Path("plan.toml")).text
    Path("plan.toml").write_text(text, encoding="utf-8")
    return read_plan(Path("plan.toml"))


@pytest.mark.parametrize(
    ("name", "values", "roles"),
    [
        pytest.param(name, values, roles, id=f"{name}={str(values[0])[:12]}")
        for roles, cases in {
            ("identifier", "drop", "household", "weight", "person"): LEFT_OUT,
            ("quasi-identifier",): QUASI,
            ("sensitive",): SENSITIVE,
            ("other",): OTHER,
        }.items()
        for name, values in cases
    ],
)
def test_a_column_gets_its_role(name, values, roles):
    plan = planned(**{"years of age": numbers(18, 90), name: values, "x": numbers(1, 9)})
    assert list(plan.roles.values())[1] in roles


def test_dates_and_post_codes_are_cut_short():
    visits = [f"2024-{day % 12 + 1:02}-{day % 28 + 1:02}" for day in range(ROWS)]
    plan = planned(born=BIRTHS, zip=numbers(10000, 10500), plz=numbers(10**4, 10**5))
    assert plan.coarsen == {"born": Period("year"), "zip": Prefix(3), "plz": Prefix(1)}
    assert planned(visit=visits).coarsen == {"visit": Period("month")}


@pytest.mark.parametrize(
    ("columns", "methods"),
    [
        ({"age": numbers(18, 90), "sex": some("f", "m")}, ["generalise", "suppress"]),
        (
            {"born": BIRTHS, "zip": numbers(10000, 10500), "height": numbers(150, 200)},
            ["generalise", "suppress"],
        ),
        (
            {"height": numbers(150, 200), "bmi": numbers(180, 350), "sex": some("f", "m")},
            ["microaggregate"],
        ),
    ],
)
def test_labels_are_generalised_and_measurements_are_averaged(columns, methods):
    assert [step.name for step in planned(**columns).steps] == methods


def test_a_survey_gets_one_weight_and_its_household():
    homes, weights = [row // 3 for row in range(ROWS)], numbers(20, 400, "{}.5")
    columns = {"hh_weight": weights, "pweight": weights, "hid": homes, "age": numbers(1, 90)}
    assert list(planned(**columns).roles.values())[:3] == ["drop", "weight", "household"]
    assert planned(age=numbers(1, 90), wgt=numbers(50, 99)).roles["wgt"] == "drop"
    unusable = columns | {"pweight": [0, *weights[1:]], "hid": ["", *homes[1:]]}
    assert list(planned(**unusable).roles.values())[:3] == ["weight", "drop", "identifier"]
    normalised = {"hhwt": weights, "pwt": numbers(5, 15, "{}e-1"), "age": numbers(1, 90)}
    assert list(planned(**normalised).roles.values())[:2] == ["drop", "weight"]


def test_a_code_that_shows_a_quasi_identifier_is_dropped():
    office = random.integers(0, 12, ROWS)
    plan = planned(region=office // 4, office=office, mood=random.integers(0, 12, ROWS))
    assert list(plan.roles.values()) == ["quasi-identifier", "drop", "other"]


def test_a_season_beside_a_shifted_date_is_dropped():
    began = np.datetime64("2021-01-01") + random.integers(0, 3 * 365, ROWS)
    months = began.astype("datetime64[M]").astype(int) % 12
    terms = np.array(["spring", "summer", "autumn"])[months // 4]
    columns = {"began": began, "ended": began + 5, "term": terms, "mood": numbers(1, 30)}
    roles = planned(age=numbers(1, 90), **columns).roles
    assert [roles[name] for name in columns] == ["other", "other", "drop", "other"]


def test_no_exact_value_stands_in_for_a_households_number():
    homes = np.arange(ROWS) // 3
    income, ratio = random.lognormal(10, 0.5, 100).round()[homes], random.random(100)[homes]
    own = {"age": numbers(1, 90), "pay": numbers(100, 900)}
    plan = planned(hid=homes, income=income, ratio=ratio.round(2), **own)
    assert (list(plan.coarsen), plan.roles["ratio"]) == (["income"], "drop")
    bands = plan.coarsen["income"].applied(ppdm.Attribute("income"), income, apart=False)[1]
    assert len(set(bands)) > 3 and min(len(set(homes[bands == x])) for x in set(bands)) > 1


def test_a_first_row_is_never_taken_for_names():
    with pytest.raises(ppdm.DataError, match="--header-row 0"):
        planned(**{NAMES[0]: NAMES[::-1], "a@example.org": some("b@example.org"), "Q": some("z")})


def test_without_a_quasi_identifier_all_but_the_class_are():
    plan = planned(x=numbers(1, 9), y=numbers(1, 9), kind=some("a", "b"))
    assert (plan.steps[0].quasi, plan.class_attribute) == (("x", "y"), "kind")


def test_a_plan_holds_no_value_and_no_bounds():
    planned(Name=NAMES, age=numbers(18, 90), pay=numbers(31_415, 31_420), illness=some("gout"))
    text = Path("plan.toml").read_text()
    assert not any(word in text for word in (*NAMES, "3141", "gout", "bounds"))


@pytest.mark.parametrize(
    "name", ['a"b', "a.b", "x\n[steps]", "a=b,c", "\\", "1", "été # 😀", "\x7f"]
)
def test_any_name_stays_a_name(name):
    plan = planned(**{"age": numbers(18, 90), name: some("a", "b"), f"illness {name}": some("c")})
    assert list(plan.roles) == ["age", name, f"illness {name}"]
    edited = Path("plan.toml").read_text(encoding="utf-8").replace("# sensitive =", "sensitive =")
    assert tomllib.loads(edited)["steps"][0]["sensitive"] == f"illness {name}"
