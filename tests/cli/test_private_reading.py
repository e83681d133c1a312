"""Differential privacy is for one row, so no row may change how the others are read."""

from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import assert_refused, run_cli
from weka_ppdm.workflows.reading import Reading


def read(*cells, reading=None):
    Path("a.csv").write_text("n,x\n" + "".join(f'1,"{cell}"\n' for cell in cells))
    return (reading or Reading().with_rows_apart()).read(Path("a.csv"))


@pytest.mark.parametrize(
    ("cells", "one_more"),
    [
        (["7", "12", "30"], "007"),
        (["7", "12", "30"], "07,5"),
        (["2020-01-02", "2021-03-04"], "2021-03-04 12:00:01"),
        ([f"word{number}" for number in range(500)], "word0"),
    ],
)
def test_one_more_row_changes_neither_types_nor_other_rows(cells, one_more):
    before, after = read(*cells), read(*cells, one_more)
    assert before.header == after.header and before.header.class_index == after.header.class_index
    np.testing.assert_array_equal(before.columns[1], after.columns[1][:-1])


def test_text_is_nominal_however_varied():
    assert read(*(f"word{number}" for number in range(500))).header.class_index == 1


@pytest.mark.parametrize(
    ("cells", "flag"), [(["1.250", "1,5"], "--decimal"), (["01/02/2020", "13/02/2020"], "--types")]
)
def test_one_cell_does_not_settle_another(cells, flag):
    assert len(read(*cells, reading=Reading())) == 2
    protecting = ["protect", "dp-kmeans", "a.csv", "-o", "b.csv", "--bounds", "0:9"]
    assert_refused(run_cli(*protecting), "a.csv", flag)
    ppdm.Ledger.create("ledger", 1)
    assert_refused(run_cli("query", "a.csv", "count", "--epsilon", 1, "--ledger", "ledger"), flag)


def test_one_cell_does_not_overrule_a_header_pattern():
    Path("h.arff").write_text("@relation r\n@attribute n real\n@attribute x date dd/MM/yyyy\n@data")
    reading = Reading().fitted_to(ppdm.read("h.arff").header)
    with pytest.raises(ppdm.DataError, match=r"02/13/2020.*does not fit the pattern"):
        read("01/02/2020", "02/13/2020", reading=reading)
