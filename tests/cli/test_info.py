import numpy as np
import pytest
from scipy import sparse

import weka_ppdm as ppdm
from tests.cli.files import create
from tests.support import IRIS, run_cli
from weka_ppdm.data.parts import Parts
from weka_ppdm.workflows.info import summary_of

MIXED = """@relation r
@attribute x real
@attribute born date yyyy-MM-dd
@attribute s string
@attribute c {a,b}
@data
-1.5,2001-02-03,abc,a
?,1999-12-31,?,b,{3}
7,?,?,b
"""


def test_each_attribute_is_described_and_a_broken_file_is_located():
    create({"a.arff": MIXED.replace("7,", "oops,"), "b.arff": MIXED})
    ppdm.write(ppdm.AdditiveNoise().protect(ppdm.read(IRIS)), "c.parquet")
    result = run_cli("info", ".")
    assert result.returncode == 1 and "a.arff, line 9" in result.stderr
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[:6]] == [
        "b.arff: relation 'r', 3 rows, 4 attributes, 4 missing values, row weights that sum to 5",
        "# attribute type missing values",
        "1 x numeric 1 -1.5 to 7",
        "2 born date yyyy-MM-dd 1 1999-12-31 to 2001-02-03",
        "3 s string 2 3 to 3 characters",
        "4 c nominal, class 0 2 labels: 'a', 'b'",
    ]
    assert "Guarantee of noise" in result.stdout


def test_sparse_figures_count_the_omitted_zeros():
    values = np.array([[0, 2, np.nan, 0, np.nan], [3, 1, -1, 0, np.nan], [4, 5, 0, 0, np.nan]])
    tables = ppdm.Table.from_scipy(sparse.csr_array(values)), ppdm.Table.from_numpy(values)
    for table in tables:
        np.testing.assert_array_equal(
            [
                (one.missing, one.least, one.greatest)
                for one in summary_of(Parts.of(table)).contents
            ],
            [(0, 0, 4), (0, 1, 5), (1, -1, 0), (0, 0, 0), (3, np.nan, np.nan)],
        )


@pytest.mark.slow
def test_a_wide_file_is_listed_in_full_only_on_request():
    ppdm.write(ppdm.Table.from_scipy(sparse.eye(300)), "a.arff")
    assert "and 100 more" in run_cli("info", "a.arff").stdout
    assert "x300" in run_cli("info", "a.arff", "--all").stdout
