import json
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.cli.files import create, files_in
from tests.support import IRIS, assert_refused, assert_same_table, run_cli

EUROPEAN = "größe;pay;class\n" + "".join(f"{n},5;{n % 7};{n % 2 + 1}\n" for n in range(40))
EUROPEAN_FLAGS = ["--encoding", "cp1252", "--separator", ";", "--types", "class=nominal"]


def succeeds(*arguments):
    result = run_cli(*arguments)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.slow
def test_values_and_guarantees_pass_through_every_format():
    release = ppdm.AdditiveNoise().protect(ppdm.read(IRIS)).table
    ppdm.write(release, source := "a.arff")
    for suffix in ("csv", "parquet", "tsv.gz", "xrff", "xlsx", "arff"):
        succeeds("convert", source, "-o", source := f"b.{suffix}")
    assert_same_table(ppdm.read(source), release)
    assert ppdm.read(source).guarantees == release.guarantees


def test_the_formula_guard_can_be_turned_off():
    create({"a.arff": "@relation r\n@attribute s string\n@data\n=1+1\n"})
    succeeds("convert", "a.arff", "-o", "guarded.csv")
    succeeds("convert", "a.arff", "-o", "bare.csv", "--no-formula-guard")
    assert "'=1+1" in Path("guarded.csv").read_text()
    assert "'" not in Path("bare.csv").read_text()


@pytest.mark.slow
def test_every_command_takes_the_reading_flags():
    create({"a.csv": EUROPEAN.encode("cp1252")})
    assert "0.5 to 39.5" in succeeds("info", "a.csv", *EUROPEAN_FLAGS).stdout
    protected = succeeds("protect", "noise", "a.csv", "-o", "b.csv", *EUROPEAN_FLAGS)
    assert "Left as they were: class" in protected.stdout
    judged = succeeds("evaluate", "a.csv", "b.csv", "--clusters", 2, "--json", *EUROPEAN_FLAGS)
    assert json.loads(judged.stdout)["accuracy_after"] is not None
    settings = ["--method", "noise", "--clusters", 2, "--repeats", 1]
    assert "a.csv" in succeeds("compare", "a.*", *settings, *EUROPEAN_FLAGS).stdout


@pytest.mark.slow
def test_a_shared_header_holds_every_files_values():
    create(
        {
            "in/test.csv": "grade,x,town\n1.0,,york\n2,,bath\n",
            "in/train.csv": "x,grade,town\n1,2,leeds\n2,top,york\n3,low,york\n",
            "in/unlike.csv": "y\n1\n",
        }
    )
    result = run_cli("convert", "in", "--to", "arff", "--out-dir", "out", "--shared-header")
    assert result.returncode == 1 and "unlike.csv: Its attributes differ" in result.stderr
    assert files_in("out") == ["test.arff", "train.arff"]
    train, test = ppdm.read("out/train.arff"), ppdm.read("out/test.arff")
    assert train.header.attributes == test.header.attributes
    assert test.to_liac()["data"] == [["1.0", None, "york"], ["2", None, "bath"]]
    assert train.to_liac()["data"][1] == ["top", 2, "york"]


@pytest.mark.slow
def test_a_shared_header_has_one_date_pattern_for_the_finest_times():
    create(
        {
            "in/a.arff": "@relation r\n@attribute d date dd/MM/yyyy\n@data\n03/01/1970\n",
            "in/b.csv": "d\n1970-01-02\n",
            "in/c.csv": "d\n1970-01-01 00:00:01.5\n",
        }
    )
    succeeds("convert", "in", "--to", "arff", "--out-dir", "out", "--shared-header")
    tables = [ppdm.read(f"out/{name}.arff") for name in "abc"]
    assert len({table.header.attributes[0].date_pattern for table in tables}) == 1
    assert [table.columns[0][0] for table in tables] == [2 * 864e5, 864e5, 1500]


@pytest.mark.slow
def test_new_rows_are_fitted_to_an_old_header():
    old = "@relation r\n@attribute x real\n@attribute c {z,1,2}\n@data\n"
    create({"old.arff": old, "new.csv": "c,x\n2,5\n", "bad.csv": "c,x\nq,5\n"})
    fit = ["--header-from", "old.arff"]
    succeeds("convert", "new.csv", "-o", "new.arff", *fit)
    assert ppdm.read("new.arff").header.attributes == ppdm.read("old.arff").header.attributes
    assert ppdm.read("new.arff").to_numpy().tolist() == [[5, 2]]
    assert_refused(run_cli("convert", "bad.csv", "-o", "bad.arff", *fit), "bad.csv", "'q'")
    over_it = run_cli("convert", "new.csv", "-o", "old.arff", "--force", *fit)
    assert_refused(over_it, "already used", code=2)


@pytest.mark.slow
@pytest.mark.parametrize("again", [[], ["--drop", "1"]])
def test_a_csv_test_file_gets_its_states_header(again):
    create({"train.csv": "id,x,c\n1,1,top\n2,5,low\n3,2,2\n", "test.csv": "id,x,c\n4,3,2\n"})
    succeeds("protect", "noise", "train.csv", "-o", "a.arff", "--drop", "1", "--save-state", "s")
    succeeds("protect", "noise", "test.csv", "-o", "b.arff", "--state", "s", *again)
    assert ppdm.read("b.arff").header.attributes == ppdm.read("a.arff").header.attributes
    assert ppdm.read("b.arff").to_liac()["data"][0][1] == "2"
