"""With no option given, no name, key or free text goes out, and ordinary data loses nothing."""

import warnings

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.runner import doors
from tests.runner.exports import ROWS, common_names, export, names, saved, some
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.runner import screening
from weka_ppdm.runner.screening import Screening

COUNTER = np.arange(1, ROWS + 1)
LEFT_OUT = [
    *((name, names()) for name in ("Name", "c7", "patient", "Nachname")),
    ("c7", [name.upper() for name in names()]),
    ("c7", [name.lower().split()[0] + str(row) for row, name in enumerate(names())]),
    *((name, common_names()) for name in ("Resident Name", "Schoolchild", "School Counselor")),
    ("c7", some(*(name.lower() for name in common_names(6)))),
    ("c7", some(*(name.split()[0] for name in common_names(12)))),
    ("Last", some(*(name.split()[1] for name in names(60)))),
    ("c7", some("王芳", "李伟", "张敏", "刘洋")),
    ("Nominee", [*common_names(2), *["none"] * (ROWS - 2)]),
    ("UPN", [f"A{row // 3:04}" for row in COUNTER]),
    ("first_name", some("Kalo", "Miru", "Tevo")),
    ("doctor", some("Kalo", "Miru", "Tevo")),
    ("c7", [f"u{row}@example.org" for row in COUNTER]),
    ("c7", [f"+1 555 01{row:03}" for row in COUNTER]),
    ("phone", 5_550_100_000 + 37 * COUNTER),
    ("c7", 5_550_100_000 + 37 * COUNTER),
    ("ssn", 100_000_000 + 991 * COUNTER),
    *((name, COUNTER) for name in ("id", "No.", "row", "Unnamed: 0", "c7", "subjectid")),
    ("c7", np.random.default_rng(0).permutation(ROWS)),
    *((name, 5000 + 7 * COUNTER) for name in ("id", "pid", "patient_no", "CustomerID")),
    *((name, COUNTER // 3) for name in ("hid", "household_id")),
    ("notes", [f"rang about the result on day {row}" for row in COUNTER]),
    ("status", ["ask x@example.org", *some("open", "closed")[1:]]),
]
KEPT = [
    ("Name", some("setosa", "virginica")),
    ("region_id", some(1, 2, 3)),
    ("own_telephone", some("yes", "none")),
    ("body mass index", some(*range(18, 40))),
    ("word_freq_address", some(0, 0.25, 1.5)),
    ("phone_calls", some(*range(60))),
    ("year", 1800 + COUNTER),
    ("day", COUNTER),
    ("department", some("Human Resources", "Field Sales", "Public Affairs", "Legal Advice")),
    ("Q1", some("Strongly Agree", "Somewhat Agree", "Somewhat Disagree", "Strongly Disagree")),
    ("town", some("San Jose", "Charlotte", "New York", "El Paso", "Long Beach", "Austin")),
    ("Customer Satisfaction Index", some(*range(100))),
    ("band", some("(0.078125-0.218625]", "(0.218625-0.50125]")),
    ("revenue", 100_000_000 + 991 * COUNTER),
]


def cases(columns):
    ids = [f"{name}={values[0]}" for name, values in columns]
    return pytest.mark.parametrize(("name", "values"), columns, ids=ids)


def found_in(table):
    return list(Screening.of(LocalSource.of(table)).identifiers)


@cases(LEFT_OUT)
@pytest.mark.parametrize("form", ["csv", "weka"])
def test_an_identifier_is_left_out_and_named(name, values, form, tmp_path):
    table = ppdm.read(saved(export(**{name: values}), tmp_path, form))
    with pytest.warns(ppdm.Notice, match=f"Left out '{name}'.*keep"):
        release = ppdm.AdditiveNoise().protect(table)
    assert release.table.header.names == ("age", "pay", "grade")
    assert name in ppdm.AdditiveNoise(keep=[name]).protect(table).table.header.names


@cases(KEPT)
def test_an_ordinary_attribute_stays(name, values, tmp_path):
    assert found_in(ppdm.read(saved(export(**{name: values}), tmp_path))) == []


@pytest.mark.parametrize("door", [doors.script, doors.command_line, doors.batch, doors.worker])
@pytest.mark.parametrize(
    "method", [ppdm.Mondrian(), ppdm.DPSynthetic(bounds=(0, 1e5), labels="grade=a|b")], ids=repr
)
def test_no_door_lets_a_name_through(door, method, tmp_path):
    file = saved(export(id=COUNTER, name=names()), tmp_path, "weka")
    assert door(method, file, tmp_path)[0].header.names == ("age", "pay", "grade")


def test_a_range_does_not_cover_a_name_and_a_chosen_number_is_covered(tmp_path):
    table = ppdm.read(saved(export(id=COUNTER, name=names()), tmp_path, "weka"))
    assert ppdm.Mondrian(quasi="1-4").protect(table).guarantees[0].protected == ("age", "pay")
    chosen = ppdm.Mondrian(quasi="id,name,age").protect(table)
    assert chosen.guarantees[0].protected == ("id", "age")


def test_a_position_goes_out_only_if_it_is_covered(tmp_path):
    table = ppdm.read(saved(export(lat=52 + COUNTER / 997), tmp_path))
    assert "lat" in ppdm.Mondrian().protect(table).guarantees[0].protected
    first = ppdm.Mondrian(quasi="age").protect(table)
    for state in first.state, ppdm.Mondrian(quasi="age").fit(table):
        later = ppdm.Mondrian().protect(table, state=state)
        assert later.table.header.names == first.table.header.names == ("age", "pay", "grade")


def test_no_row_decides_which_attributes_a_private_release_has(tmp_path):
    method = ppdm.DPKMeans(bounds=(0, 1e5))
    table = ppdm.read(saved(export(c7=COUNTER, id=COUNTER), tmp_path))
    for rows in table, table.take(np.arange(ROWS) != 7):
        assert method.protect(rows).table.header.names == ("c7", "age", "pay")


def test_a_large_table_is_judged_on_a_sample_whatever_its_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(screening, "SAMPLE_ROWS", 60)
    table = ppdm.read(saved(export(c7=COUNTER, name=names()), tmp_path))
    for chunk_rows in 7, ROWS:
        screened = Screening.of(LocalSource.of(table, chunk_rows=chunk_rows))
        assert len(screened.sample) < 90 and list(screened.identifiers) == ["c7", "name"]


def test_weka_gets_the_header_that_it_was_told_without_the_row_numbers(tmp_path):
    table = ppdm.read(saved(export(c7=COUNTER), tmp_path))
    with doors.worker_for(ppdm.AdditiveNoise()) as ask:
        announced, (first, _, state) = ask("header", table)[0], ask("first", table)
        for released in first, ask("later", table, state)[0]:
            assert released.header == announced.header and np.isnan(released.columns[0]).all()


def test_a_table_of_identifiers_alone_is_refused():
    with pytest.raises(ppdm.DataError, match="Every attribute was left out"):
        ppdm.Mondrian().protect(ppdm.Table.from_pandas(pd.DataFrame({"name": names()})))


@pytest.mark.slow
def test_standard_data_sets_lose_nothing_and_repeat_nobody(public_data):
    folders = "arff-corpus/weka-data", "clustering", "microdata"
    paths = [path for folder in folders for path in (public_data / folder).glob("*.arff*")]
    losses = {}
    for path in paths:
        with warnings.catch_warnings(action="ignore"):
            screened = Screening.of(LocalSource.of(ppdm.read(path)))
        screened.check_people()
        if found := {*screened.identifiers, *screened.for_epsilon()}:
            losses[path.name] = found
    assert len(paths) > 30
    assert losses == {"ReutersCorn-test.arff": {"Text"}, "ReutersCorn-train.arff": {"Text"}}


@pytest.mark.parametrize(
    ("name", "labels", "spared"),
    [("town", 4, False), ("c7", 30, False), ("class", 30, True), ("grade2", 3, True)],
)
def test_a_guessed_class_is_spared_unless_it_is_like_a_quasi_identifier(name, labels, spared):
    frame = export().assign(**{name: pd.Categorical([f"v{row % labels}" for row in COUNTER])})
    table = ppdm.Table.from_pandas(frame.drop(columns="grade"))
    release = ppdm.Mondrian().protect(table)
    assert (name in release.guarantees[0].unchanged) is spared
    assert ppdm.Mondrian().protect(table, state=release.state).table.header == release.table.header
    assert name in ppdm.Mondrian().protect(table.with_class(name)).guarantees[0].unchanged


def test_a_spared_class_that_is_a_diagnosis_is_sensitive():
    illnesses = np.array(["flu", "cold", "gout"])
    frame = (
        export()
        .drop(columns="grade")
        .assign(diagnosis=lambda rows: illnesses[(rows.age - 18) // 24])
    )
    table = ppdm.Table.from_pandas(frame.astype({"diagnosis": "category"}))
    for method, least in (ppdm.Mondrian(), 2), (ppdm.Mondrian(l=1), 1):
        groups = method.protect(table).table.to_pandas().groupby(["age", "pay"], observed=True)
        assert groups.diagnosis.nunique().min() == least


@pytest.mark.parametrize("form", ["csv", "arff"])
def test_geo_noise_keeps_a_sheets_pseudonyms_and_takes_new_ones_later(form, tmp_path):
    def fixes(*users):
        frame = pd.DataFrame({"user": users * 4, "lat": 52.1, "lon": 13.4})
        return ppdm.read(saved(frame, tmp_path))

    first = ppdm.GeoNoise(epsilon=0.01).protect(fixes("a", "b"))
    later = ppdm.GeoNoise(epsilon=0.01).protect(fixes("b", "c"), state=first.state)
    for release, users in (first, {"a", "b"}), (later, {"b", "c"}):
        ppdm.write(release.table, file := tmp_path / f"out.{form}", force=True)
        assert set(ppdm.read(file).to_pandas().user) == users


def test_swapping_does_not_count_as_covering_an_exact_position():
    rows = np.random.default_rng(0).uniform([18, 48, 11], [90, 49, 12], (200, 3))
    table = ppdm.Table.from_numpy(rows, ["age", "latitude", "longitude"])
    assert ppdm.RankSwapping().protect(table).table.header.names == ("age",)
