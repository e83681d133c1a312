import gzip

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table
from weka_ppdm.support.errors import DataError


@pytest.mark.parametrize("suffix", [".arff", ".csv"])
def test_a_packed_file_is_the_plain_one_in_gzip(tmp_path, suffix):
    table, plain, packed = ppdm.read(IRIS), tmp_path / f"a{suffix}", tmp_path / f"a{suffix}.gz"
    ppdm.write(table, plain)
    ppdm.write(table, packed)
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
    assert_same_table(ppdm.read(packed), table)
    for damaged in packed.read_bytes()[:-9], plain.read_bytes():
        packed.write_bytes(damaged)
        with pytest.raises(DataError, match="cut short, damaged or not gzip"):
            ppdm.read(packed)
