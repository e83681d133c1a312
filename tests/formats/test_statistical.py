"""SPSS, Stata and SAS, judged by pandas and by pyreadstat's own labelling."""

import warnings
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, assert_same_table, run_cli
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.formats.io import check_output
from weka_ppdm.formats.native import UnparsedError, parsed
from weka_ppdm.support.errors import DataError, Notice, UsageError
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.proposal import draft
from weka_ppdm.workflows.plans.release import release
from weka_ppdm.workflows.reading import Reading

pytestmark = pytest.mark.usefixtures("in_empty_folder")
both = pytest.mark.parametrize("suffix", ["sav", "dta"])
BY_PANDAS = {"sav": pd.read_spss, "dta": pd.read_stata}
LABELS = {
    "v1": "Respondent ID",
    "v2": "Sex",
    "v3": "Age",
    "v4": "Diagnosis",
    "v5": "Score",
    "v12": "Date of birth",
}


def values(table, name):
    return [None if pd.isna(x) else x for x in table.to_pandas()[name]]


def descriptions(table):
    return {one.name: one.description for one in table.header.attributes}


def read_noting(path, **options):
    with warnings.catch_warnings(record=True, action="always") as said:
        return ppdm.read(path, **options), " ".join(str(one.message) for one in said)


def survey(suffix, rows=120):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "v1": 1000 + rng.permutation(rows),
            "v2": rng.integers(1, 3, rows),
            "v3": rng.integers(20, 80, rows),
            "v4": rng.integers(1, 4, rows),
            "v5": rng.normal(size=rows).round(1),
            "v12": [date(1950 + x, 3, 1 + x % 28) for x in rng.integers(0, 40, rows).tolist()],
        }
    )
    getattr(pyreadstat, f"write_{suffix}")(
        frame,
        path := f"survey.{suffix}",
        file_label="SECRET study",
        column_labels=LABELS,
        variable_value_labels={
            "v2": {1: "male", 2: "female"},
            "v4": {1: "flu", 2: "cold", 3: "gout", 4: "SECRET of a deleted row"},
        },
        **({"note": "SECRET note"} if suffix == "sav" else {}),
    )
    return path


def test_labels_and_missing_codes_of_spss():
    columns = {
        "likert": [3, 1, 2, 9, 1],
        "age": [34, 99, 51, 90, 18],
        "town": [1, 2, 3, 3, 7],
        "income": [10.5, -1, -8, 3, 0],
        "code": ["a", "b", "", "x", "a"],
    }
    pyreadstat.write_sav(
        pd.DataFrame(columns),
        "a.sav",
        variable_value_labels={
            "likert": {1: "low", 2: "medium", 3: "high", 4: "unused", 9: "Refused"},
            "age": {99: "Don't know/Refused", 90: "90 or older"},
            "town": {1: "Newport", 2: "Newport", 3: "7"},
            "code": {"a": "Alpha"},
        },
        missing_ranges={"likert": [9], "income": [{"lo": -9, "hi": -1}], "code": ["x"]},
    )
    table, said = read_noting("a.sav")
    assert table.header.attributes[0].labels == ("low", "medium", "high")
    assert values(table, "likert") == ["high", "low", "medium", None, "low"]
    assert values(table, "age") == [34, None, 51, 90, 18]
    assert values(table, "town") == ["Newport (1)", "Newport (2)", "7", "7", "7 (no label)"]
    assert values(table, "income") == [10.5, None, None, 3, 0]
    assert values(table, "code") == ["Alpha", "b", None, None, "Alpha"]
    assert all(words in said for words in ("no answer", "share a label", "that no row has"))
    assert values(ppdm.read("a.sav", missing="90 or older"), "age") == [34, None, 51, None, 18]


def test_no_row_decides_a_type_under_differential_privacy():
    kinds = []
    for rows in ([1, 5], [1, 5, 2, 3]):
        labels = {"x": {1: "never", 5: "always"}}
        pyreadstat.write_sav(pd.DataFrame({"x": rows}), "a.sav", variable_value_labels=labels)
        (apart,) = ppdm.read("a.sav", rows_apart=True).header.attributes
        assert apart.kind is Kind.NOMINAL and apart.labels_inferred
        header = ppdm.read("a.sav").header
        kinds.append((header.attributes[0].kind, "x" in header.origin.doubts))
    assert kinds == [(Kind.NOMINAL, False), (Kind.NUMERIC, True)]


@pytest.mark.parametrize("version", [114, 118])
def test_statas_dates_read_as_pandas_reads_them(version):
    units = ["tc", "td", "tw", "tm", "tq", "th", "ty"]
    times = pd.to_datetime(["1931-08-17 10:11:12", None, "2024-12-31 00:00:01"])
    frame = pd.DataFrame(dict.fromkeys(units, times) | {"c": pd.Categorical(["é", None, "b"])})
    frame.to_stata("a.dta", convert_dates={x: x for x in units}, write_index=False, version=version)
    table, judged = ppdm.read("a.dta"), pd.read_stata("a.dta")
    for name in frame:
        assert values(table, name) == [None if pd.isna(x) else x for x in judged[name]]


def test_statas_lettered_missing_values_and_sas_transport():
    frame = pd.DataFrame({"x": [1.5, "a", 3.0]})
    pyreadstat.write_dta(frame, "a.dta", missing_user_values={"x": ["a"]})
    assert values(ppdm.read("a.dta"), "x") == [1.5, None, 3]
    frame = pd.DataFrame({"D": [date(1955, 2, 3), None], "T": ["a", "b"], "X": [0.5, 2]})
    pyreadstat.write_xport(frame, "a.xpt", column_labels={"D": "Born"})
    table = ppdm.read("a.xpt")
    assert values(table, "D") == [pd.Timestamp(1955, 2, 3), None]
    assert values(table, "X") == [0.5, 2] and descriptions(table)["D"] == "Born"


@both
def test_pandas_reads_ours_with_their_labels(suffix):
    frame = pd.DataFrame(
        {
            "x": [0.1, np.nan, -1e300],
            "größe": pd.Categorical(["z", None, "é"], ["z", "é"]),
            "day": pd.to_datetime(["1901-02-03", "2024-02-29", None]),
            "time": pd.to_datetime(["1955-02-03 04:05:06", None, "2024-02-29 23:59:59"]),
        }
    )
    table = ppdm.Table.from_pandas(frame)
    ppdm.write(table, f"a.{suffix}")
    assert_same_table(ppdm.read(f"a.{suffix}"), table)
    judged = BY_PANDAS[suffix](f"a.{suffix}")
    judged["day"] = pd.to_datetime(judged["day"])
    for name in frame:
        assert [None if pd.isna(x) else x for x in judged[name]] == values(table, name)
    assert [path.name for path in Path().iterdir()] == [f"a.{suffix}"]


@both
def test_awkward_names_and_labels_come_back(suffix):
    names = ["Date of birth", "Date_of_birth", "AGE", "age", "1st", "with", "str5", "é" * 35, "a."]
    # pyreadstat would call the label sets of the first and the eleventh q110.
    names = ["q11", *names, "q1"]
    frame = pd.DataFrame({x: pd.Categorical([f"{x}!", "b"]) for x in names})
    frame["long"] = pd.Categorical(["x" * 300 + "a", "x" * 300 + "b"])
    frame["instant"] = pd.to_datetime(["1969-12-31 23:59:59.999", "2100-01-01 00:00:00.001"])
    table = ppdm.Table.from_pandas(frame)
    with pytest.warns(Notice, match="cannot hold the names"):
        ppdm.write(table, f"a.{suffix}")
    back = ppdm.read(f"a.{suffix}")
    assert back.header.names == table.header.names
    assert all(values(back, name) == values(table, name) for name in frame)
    assert BY_PANDAS[suffix](f"a.{suffix}")["Date_of_birth"][0] == "Date_of_birth!"


@both
def test_what_cannot_be_written_is_refused(suffix):
    for table, words in (
        (ppdm.Table.from_numpy([[1]], ["a " * 200]), "too long"),
        (ppdm.Table.from_numpy([[np.inf]]), "too large"),
        (ppdm.Table.from_pandas(pd.DataFrame({"t": ["x" * 40_000]})), "bytes"),
    ):
        with pytest.raises(DataError, match=words):
            ppdm.write(table, f"a.{suffix}")
    assert not list(Path().iterdir())
    with pytest.raises(UsageError, match="only read"):
        check_output("a.xpt", force=False)


@both
def test_a_release_keeps_variable_labels_and_its_guarantee_and_nothing_else(suffix):
    table = ppdm.read(survey(suffix))
    private = ppdm.DPSynthetic(epsilon=5, attributes="v2,v3,v4", bounds="0:100", seed=1)
    for number, (method, source) in enumerate(
        [
            (ppdm.AdditiveNoise(), table),
            (ppdm.Mondrian(k=5, quasi="v2,v3,v12"), table),
            (private, ppdm.read(f"survey.{suffix}", rows_apart=True)),
        ]
    ):
        made = method.protect(source)
        for out in (f"{number}.{suffix}", f"{number}.parquet", f"{number}.arff"):
            ppdm.write(made, out)
        back = ppdm.read(f"{number}.{suffix}")
        assert back.guarantees == made.table.guarantees
        assert "v1" not in back.header.names
        assert descriptions(back) == {name: LABELS[name] for name in back.header.names}
        assert descriptions(ppdm.read(f"{number}.parquet")) == descriptions(back)
    assert not [path for path in Path().glob("[0-9].*") if b"SECRET" in path.read_bytes()]
    frame, _ = getattr(pyreadstat, f"read_{suffix}")(f"0.{suffix}")
    getattr(pyreadstat, f"write_{suffix}")(frame.assign(v3=0), f"0.{suffix}")
    assert not ppdm.read(f"0.{suffix}").guarantees


@both
def test_a_plan_takes_roles_from_labels_and_audits_what_it_wrote(suffix):
    text = draft([Path(survey(suffix))], Reading(), Path("plan.toml")).text
    Path("plan.toml").write_text(text, "utf-8")
    plan = read_plan(Path("plan.toml"))
    assert [plan.roles[name] for name in LABELS] == [
        *("identifier", "quasi-identifier", "quasi-identifier"),
        *("sensitive", "other", "quasi-identifier"),
    ]
    made = release(plan, force=False)
    written = BY_PANDAS[suffix](f"survey-release.{suffix}")
    groups = written.groupby(["v2", "v3", "v12"], observed=True, dropna=False).size()
    assert groups.min() == made.audit.k >= 5
    back = ppdm.read(f"survey-release.{suffix}")
    assert back.guarantees == tuple(made.guarantees)
    assert descriptions(back) == {name: LABELS[name] for name in back.header.names}


def test_a_description_is_stored_only_if_there_is_one():
    header = Header("r", (Attribute("a"), Attribute("b", description="Bee")))
    stored = header.to_dict()
    assert "description" not in stored["attributes"][0]
    assert Header.from_dict(stored).attributes[1].description == "Bee"
    assert replace(header, attributes=(Attribute("b"),)).attributes[0].description == "Bee"


@both
def test_a_damaged_file_is_read_or_refused(suffix):
    whole, rng = Path(survey(suffix)).read_bytes(), np.random.default_rng(0)
    for size in (0, 100, len(whole) - 30):
        Path(f"a.{suffix}").write_bytes(whole[:size])
        with pytest.raises(DataError, match="damaged"):
            ppdm.read(f"a.{suffix}")
    for _ in range(3):
        content = np.frombuffer(whole, np.uint8).copy()
        content[rng.integers(0, 1500, 6)] = 255
        Path(f"a.{suffix}").write_bytes(content.tobytes())
        try:
            assert len(ppdm.read(f"a.{suffix}").header.names) == len(LABELS)
        except DataError as error:
            assert "\n" not in str(error)


def test_a_parser_that_fails_is_an_error_here():
    with pytest.raises(UnparsedError):
        parsed("sas7bdat", b"junk")


def test_info_shows_labels_and_goes_on_after_any_unreadable_file():
    for name in ("a.sas7bdat", "a.doc"):
        Path(name).write_bytes(b"junk")
    assert_refused(run_cli("info", "a.sas7bdat"), "damaged")
    result = run_cli("info", "a.sas7bdat", "a.doc", survey("sav"), IRIS)
    assert result.returncode == 2 and "a.doc" in result.stderr
    assert "Date of birth" in result.stdout and "150 rows" in result.stdout
