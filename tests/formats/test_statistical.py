"""SPSS, Stata and SAS, judged by pandas and by pyreadstat's own labelling."""

import struct
import warnings
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import weka_ppdm as ppdm
from scripts.fuzz import handmade, parser_process
from tests.support import IRIS, assert_refused, assert_same_table, run_cli
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.evaluation.risk.audit import Design
from weka_ppdm.formats.io import check_output
from weka_ppdm.formats.native import UnparsedError, parsed
from weka_ppdm.support.errors import DataError, Notice, UsageError
from weka_ppdm.workflows.audit import audit_file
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


@pytest.fixture(autouse=True)
def one_parser_process(request):
    """Only the tests of damage need the process that the product starts for each file."""
    with nullcontext() if "damaged" in request.node.name else parser_process.kept():
        yield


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
            "v4": np.array([0, 2, 3])[rng.integers(1, 4, rows) - 1],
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
            "v4": {0: "flu", 2: "cold", 3: "gout", 4: "SECRET of a deleted row"},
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


@pytest.mark.slow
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


def test_a_transport_file_that_ends_within_a_row_is_refused():
    pyreadstat.write_xport(pd.DataFrame(np.ones((20, 3)), columns=list("abc")), "a.xpt")
    Path("a.xpt").write_bytes(Path("a.xpt").read_bytes()[:-80])
    with pytest.raises(DataError, match="damaged"):
        ppdm.read("a.xpt")


def test_sas_reads_as_pandas_reads_it():
    rows = [[0.5, "flu", 9], [-2, "cold", -400]]
    Path("a.sas7bdat").write_bytes(handmade.sas7bdat(["x", "ill", "day"], rows, ["day"]))
    table, judged = ppdm.read("a.sas7bdat"), pd.read_sas("a.sas7bdat", encoding="utf-8")
    assert all(values(table, name) == judged[name].tolist() for name in ("x", "ill", "day"))


def test_the_encoding_that_is_given_is_used():
    """Stata's old files declare none, and any bytes pass for cp1252."""
    pd.DataFrame({"t": ["Омск".encode("cp1251").decode("latin-1")]}).to_stata("a.dta", version=114)
    assert values(ppdm.read("a.dta", encoding="cp1251"), "t") == ["Омск"]


def with_two_kinds_of_blank(kind):
    """Its x has a value in three rows, one kind of blank in two, and another in one."""
    others = {"s": [1.0, 2, 9, 1, 2, 9]}
    frame = pd.DataFrame({"x": [1.0, 1, 1, 8, 8, 9], **others})
    match kind:
        case "declared.sav":
            pyreadstat.write_sav(frame, kind, missing_ranges={"x": [8, 9], "s": [9]})
        case "text.sav":
            texts = frame.assign(x=["a", "a", "a", "", "", "z"])
            pyreadstat.write_sav(texts, kind, missing_ranges={"x": ["z"]})
        case "labelled.sav":
            labels = {"x": {8: "Refused", 9: "Don't know"}}
            pyreadstat.write_sav(frame, kind, variable_value_labels=labels)
        case "lettered.dta":
            lettered = frame.assign(x=[1.5, 1.5, 1.5, "a", "a", "b"])
            pyreadstat.write_dta(lettered, kind, missing_user_values={"x": ["a", "b"]})
        case "lettered.xpt":
            pyreadstat.write_xport(frame.assign(x=[1, 1, 1, None, None, None])[["s", "x"]], kind)
            before, _, after = Path(kind).read_bytes().rpartition(b"." + bytes(7))
            Path(kind).write_bytes(before + b"B" + bytes(7) + after)
        case "lettered.sas7bdat":
            blank, letter = (
                struct.unpack("<d", bytes([0] * 5 + [x, 255, 255]))[0] for x in (254, 253)
            )
            rows = [[x, 1] for x in (1, 1, 1, blank, blank, letter)]
            Path(kind).write_bytes(handmade.sas7bdat(["x", "s"], rows))
        case "nan.parquet":
            pl.DataFrame({"x": [1.0, 1, 1, None, None, np.nan], **others}).write_parquet(kind)
        case "times.parquet":
            times = pl.Series([5000, 5000, 5000, 0, 0, 1]).cast(pl.Datetime("us"))
            pl.DataFrame({"x": times, **others}).write_parquet(kind)
    return Path(kind)


@pytest.mark.parametrize(
    "kind",
    [
        *("declared.sav", "text.sav", "labelled.sav", "lettered.dta", "lettered.xpt"),
        *("lettered.sas7bdat", "nan.parquet", "times.parquet"),
    ],
)
def test_an_audit_tells_apart_what_the_file_does(kind):
    path = with_two_kinds_of_blank(kind)
    assert ppdm.audit(ppdm.read(path), "x").k == 3
    assert audit_file(path, Reading(), "x", "s").rows_by_group_size == {1: 1, 2: 2, 3: 3}
    assert audit_file(path, Reading(), "x", design=Design(blanks="any")).strict_k == 1


def test_a_missing_code_is_no_sensitive_value():
    path = with_two_kinds_of_blank("declared.sav")
    assert audit_file(path, Reading(), "s", "x").l == 1


def stored_labels(data, suffix):
    ppdm.write(data, f"out.{suffix}", force=True)
    frame, about = getattr(pyreadstat, f"read_{suffix}")(f"out.{suffix}")
    return frame, about.variable_value_labels


@both
def test_codes_keep_their_meaning(suffix):
    labels = {"ill": {0: "well", 1: "ill"}, "scale": {-1: "less", 0: "unused", 5: "more"}}
    frame = pd.DataFrame({"ill": [1, 0] * 10, "scale": [5, 5, -1, -1] * 5, "x": np.arange(20) / 7})
    pyreadstat.write_sav(frame, "a.sav", variable_value_labels=labels)
    del labels["scale"][0]
    table = ppdm.read("a.sav")
    for data in (table, ppdm.AdditiveNoise().protect(table)):
        written, found = stored_labels(data, suffix)
        assert found == labels and sorted(written["scale"]) == sorted(frame["scale"])
    texts = {"flag": ["1", "0"], "true": [True, False], "odd": ["01", "1"]}
    written, found = stored_labels(ppdm.Table.from_pandas(pd.DataFrame(texts)), suffix)
    assert written.values.tolist() == [[1, 1, 1], [0, 0, 2]] and found["odd"] == {1: "01", 2: "1"}


def test_codes_do_not_give_away_what_a_method_hid():
    """Codes that number the labels as the rows first show them tell of the first row."""
    towns = dict(enumerate(["Ulm", "Bonn", "Kiel", "Gera", "Jena"], 11))
    frame = pd.DataFrame({"town": list(towns) * 4, "x": np.arange(20) / 7})
    pyreadstat.write_sav(frame, "a.sav", variable_value_labels={"town": towns})
    made = ppdm.Mondrian(k=2, quasi="x").protect(ppdm.read("a.sav").with_class(None))
    assert stored_labels(made, "sav")[1]["town"] == dict(enumerate(sorted(towns.values()), 1))


@pytest.mark.parametrize("labels", [None, "header"])
@pytest.mark.parametrize("rows_apart", [False, True])
def test_differential_privacy_shows_no_rare_or_unused_label_and_no_code(labels, rows_apart):
    named = {1: "cold", 2: "SECRET rare", 3: "flu", 4: "SECRET unused"}
    frame = pd.DataFrame({"ill": [1, 3] * 400 + [2, 777]})
    pyreadstat.write_sav(frame, "a.sav", variable_value_labels={"ill": named})
    table = ppdm.read("a.sav", rows_apart=rows_apart)
    assert "SECRET unused" not in table.header.attributes[0].labels
    made = ppdm.DPSynthetic(epsilon=2, labels=labels, seed=1).protect(table)
    assert stored_labels(made, "sav")[1] == {"ill": {1: "cold", 2: "flu"}}
    assert b"SECRET" not in made.state.to_bytes()
    with pytest.raises(UsageError, match="not public"):
        ppdm.LocalDPNoise(epsilon=2, labels=labels).protect(table)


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


@pytest.mark.slow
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


@pytest.mark.slow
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
    _, about = getattr(pyreadstat, f"read_{suffix}")(f"survey-release.{suffix}")
    assert about.variable_value_labels["v4"] == {0: "flu", 2: "cold", 3: "gout"}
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


@pytest.mark.slow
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
