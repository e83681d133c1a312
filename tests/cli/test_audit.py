import json
from pathlib import Path

import openpyxl
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, run_cli

# As ARX and others write them: ranges, masked digits, and suppressed rows.
FOREIGN = """id;age;zip;pay
1;[20, 30[;476**;3
2;[20, 30[;476**;4
3;35;47905;5
4;35;47905;5
5;35;47905;9
6;*;*;3
7;*;*;9
"""


def audited(*arguments):
    result = run_cli("audit", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.slow
def test_a_release_from_another_tool():
    Path("a.csv").write_text(FOREIGN)
    figures = audited("a.csv", "--quasi", "age,zip", "--sensitive", "pay")
    assert (figures["k"], figures["l"], figures["unchecked"]) == (2, 2, ["id"])
    assert figures["t"] == pytest.approx((3 / 14 + 4 / 7 + 2 / 7) / 3)
    as_labels = audited("a.csv", "--quasi", "2-3", "--sensitive", "pay", "--types", "pay=nominal")
    assert as_labels["t"] == pytest.approx(4 / 7)
    with_id = audited("a.csv", "--quasi", "1-3")
    assert (with_id["k"], with_id["l"], with_id["t"], with_id["unique_rows"]) == (1, None, None, 7)
    assert with_id["singling_out"][0]["attribute"] == "id"


def test_values_are_compared_as_written():
    Path("a.csv").write_text("age,x\n30,a\n30.0,a\n")
    assert audited("a.csv", "--quasi", "age")["k"] == 1


def test_requirements_set_the_exit_code():
    Path("a.csv").write_text(FOREIGN)
    auditing = ["audit", "a.csv", "--quasi", "age,zip", "--sensitive", "pay"]
    met = run_cli(*auditing, "--require-k", 2, "--require-l", 2, "--require-t", 0.3572)
    assert met.returncode == 0 and "0.3572 is the farthest" in met.stdout
    for flag, value, words in [
        ("--require-k", 3, "k is 2, not 3: 4 rows"),
        ("--require-l", 3, "l is 2, not 3"),
        ("--require-t", 0.357, "above 0.357"),
    ]:
        unmet = run_cli(*auditing, flag, value)
        assert_refused(unmet, words)
        assert unmet.stdout == met.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--quasi", "sepal_lenght"], "Did you mean 'sepal_length'"),
        (["--quasi", "1-5", "--sensitive", "class"], "both sensitive and"),
        (["--quasi", "1", "--require-l", 2], "need --sensitive"),
        (["--quasi", "1", "--sensitive", "class", "--require-t", "nan"], "from 0 to 1"),
    ],
)
def test_bad_usage(arguments, words):
    assert_refused(run_cli("audit", IRIS, *arguments), words, code=2)


def test_an_empty_table_passes_no_audit():
    with pytest.raises(ppdm.DataError, match="no rows"):
        ppdm.audit(ppdm.read(IRIS).take(slice(0)), "1")


@pytest.mark.parametrize(
    "cells", [("", "NA"), ("", "?"), ("null", "N/A"), ("x", " x"), ("x", "x ")]
)
@pytest.mark.parametrize("more", [(), ("--sensitive", "d")])
def test_no_two_spellings_are_one_group(cells, more):
    Path("a.csv").write_text("zip,d\n" + "".join(f'"{cell}",flu\n' for cell in cells))
    assert audited("a.csv", "--quasi", "zip", *more)["k"] == 1


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_the_mark_of_an_empty_row_splits_no_group(name):
    Path("a.arff").write_text("@relation r\n@attribute x real\n@attribute y real\n@data\n?,1\n?,?")
    ppdm.write(ppdm.read("a.arff"), name)
    assert audited(name, "--quasi", "x")["k"] == 2


@pytest.mark.slow
def test_what_it_cannot_vouch_for_is_named():
    Path("a.csv").write_text(FOREIGN)
    assert "pay=nominal" in run_cli("audit", "a.csv", "--quasi", 2, "--sensitive", "pay").stderr
    Path("a.arff").write_text("@relation r\n@attribute x real\n@data\n1,{2}\n1,{3}")
    assert audited("a.arff", "--quasi", "x")["unchecked"] == ["(row weights)"]
    book = openpyxl.Workbook()
    book.active.append(["x"]), book.active.append([1])
    book.create_sheet("raw").sheet_state = "hidden"
    book.save("a.xlsx")
    assert "hidden sheets" in run_cli("audit", "a.xlsx", "--quasi", "x").stderr
