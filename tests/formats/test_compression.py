import gzip
import tracemalloc

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table
from weka_ppdm.errors import DataError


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


@pytest.mark.parametrize("suffix", [".arff.gz", ".csv.gz"])
def test_a_bomb_is_refused_before_it_is_unpacked(tmp_path, suffix):
    path = tmp_path / f"bomb{suffix}"
    path.write_bytes(gzip.compress(b"0\n" * (4 << 20)) * 500)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="compression bomb"):
            ppdm.read(path)
        assert tracemalloc.get_traced_memory()[1] < 200 << 20
    finally:
        tracemalloc.stop()
