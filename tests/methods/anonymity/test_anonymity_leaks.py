"""What a release could give away, or falsely claim, although its groups are big enough."""

from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.tables import people

ALL = [ppdm.Microaggregation, ppdm.Mondrian, ppdm.ELMAnonymity]
DIVERSE = ALL[:2]


def table_of(kind, *values, relation="r"):
    rows = "".join(f"{number},'{value}'\n" for number, value in enumerate(values))
    head = f"@relation '{relation}'\n@attribute age real\n@attribute d {kind}\n@data\n"
    Path("a.arff").write_text(head + rows, encoding="utf-8")
    return ppdm.read("a.arff")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("method", ALL)
def test_a_range_never_passes_over_text(method):
    table = table_of("string", *"abcd")
    with pytest.raises(ppdm.UsageError, match="'d' is string"):
        method(k=2, quasi="1-2").protect(table)
    assert method(k=2, quasi="1-2").protect(table, drop="d").guarantees[0].unchanged == ()


@pytest.mark.parametrize("method", DIVERSE)
@pytest.mark.parametrize(
    "twins", [("flu", "flu "), ("\xe9", "e\u0301"), ("flu", " "), ("HIV", "hiv"), ("HIV", "NA")]
)
def test_two_spellings_are_not_diverse(method, twins):
    table = table_of("string", *twins, *twins)
    with pytest.raises(ppdm.DataError, match="has 1 distinct value"):
        method(k=2, sensitive="d", l=2).protect(table)
    assert ppdm.audit(table.with_columns({0: np.ones(4)}), "age", "d").l == 1


def test_a_declared_label_that_no_row_keeps_leaves_the_header():
    table = table_of("{senator,nurse}", "senator", "nurse", "nurse")
    header = ppdm.Microaggregation(k=2, quasi="d", algorithm="mdav").protect(table).table.header
    assert header.attributes[header.positions["d"]].labels == ("nurse",)


@pytest.mark.parametrize("method", ALL)
def test_a_filters_options_leave_the_relation_name(method):
    table = table_of("string", *"ab", relation="r-weka.filters.SubsetByExpression-EAnn")
    assert method(k=2).protect(table).table.header.relation == f"r-{method.name}"


@pytest.mark.parametrize(("changed", "holds"), [("age", False), ("pay", False), ("debt", True)])
def test_a_later_step_withdraws_the_counts_that_it_changes(changed, holds):
    first = ppdm.Microaggregation(quasi="age", sensitive="pay", l=2, algorithm="mdav")
    release = ppdm.AdditiveNoise(attributes=changed).protect(first.protect(people()).table)
    assert release.guarantees[0].model.startswith("5-anonymous") == holds


def test_a_first_row_of_text_is_not_taken_for_names():
    Path("a.csv").write_text("bishop,flu\nnurse,flu\ncook,HIV\n")
    with pytest.raises(ppdm.DataError, match="--header-row 0"):
        ppdm.read("a.csv")
    assert len(ppdm.read("a.csv", header_row=1)) == 2
