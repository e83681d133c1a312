import dataclasses
import stat
import sys
import zipfile

import numpy as np
import pytest
from scipy import sparse, stats

import weka_ppdm as ppdm
from tests.support import assert_same_table
from tests.tables import people
from weka_ppdm.data import state as state_format
from weka_ppdm.data.header import Kind
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.files import whole_file

HEADER = people().header


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("age,debt", [1, 3]),
        ("debt, age", [1, 3]),
        ("1,3-5", [0, 2, 3, 4]),
        ("first-last", [0, 1, 2, 3, 4]),
        ("Last", [4]),
        (["pay", "1"], [0, 2]),
    ],
)
def test_selections(selection, expected):
    assert HEADER.find(selection) == expected


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ("Age", "Did you mean 'age'"),
        ("zzz", "Choose from 'name', 'age'"),
        ("0", "1 to 5"),
        ("4-2", "1 to 5"),
        ("2-999999999", "1 to 5"),
        ("", "no attribute ''"),
        ("group", "'group' is nominal, but only numeric"),
    ],
)
def test_bad_selections(selection, message):
    with pytest.raises(ppdm.UsageError, match=message):
        HEADER.find(selection, [Kind.NUMERIC])


def test_a_span_passes_over_other_kinds_and_a_name_wins_over_a_position():
    assert HEADER.find("first-last", [Kind.NUMERIC]) == [1, 2, 3]
    odd = ppdm.Table.from_numpy([[0, 0, 0]], ["2", "a,b", "1"]).header
    assert (odd.find("2"), odd.find("a,b")) == ([0], [1])


def test_the_class_is_a_nominal_last_attribute_and_follows_its_column():
    assert HEADER.class_index == 4
    assert people().drop("name").header.class_index == 3
    assert people().drop("group").header.class_index is None
    assert people().with_class("pay").header.class_index == 2


@pytest.mark.parametrize("value", [0, -1, float("nan"), "0.2", True])
def test_an_option_out_of_range_says_what_would_do(value):
    with pytest.raises(ppdm.UsageError, match="variance must be a number, above 0"):
        ppdm.AdditiveNoise(variance=value)


def test_columns_can_be_sliced():
    table = ppdm.Table.from_scipy(sparse.csr_array([[1.0, 0, 3], [0, 5, 6]]))
    for columns in (table.columns, ppdm.Table.from_numpy(table.to_numpy()).columns):
        assert [column.tolist() for column in columns[:2]] == [[1, 0], [0, 5]]
        assert [column.tolist() for column in columns[-1:9]] == [[3, 6]]


def test_regroup_gathers_each_key_in_order():
    source = LocalSource.of(people(), chunk_rows=7)
    groups = source.regroup(lambda chunk: chunk.table.columns[4].astype(int), "")
    seen = groups.reduce(lambda chunk: [set(chunk.table.columns[4])], list.__add__, "")
    assert seen == [{0}, {1}, {2}]
    assert_same_table(groups.collect("").in_order().table, people())


def test_draws_are_uniform_and_unrelated():
    draws = Randomness.create(1).series(20_000)
    uniform = np.vstack([draws.uniform("one", 3), draws.uniform("other", 3)])
    assert stats.kstest(uniform.ravel(), "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef(uniform) - np.eye(6)).max() < 0.03


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path, force=True) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_its_owner_can_read_a_state(tmp_path):
    ppdm.GuardedRD().fit(people()).save(tmp_path / "state")
    assert stat.S_IMODE((tmp_path / "state").stat().st_mode) == 0o600


def test_a_damaged_or_newer_state_is_refused(monkeypatch):
    state = ppdm.GuardedRD().fit(people())
    content = state.to_bytes()
    for damaged in (b"", content[:-30], content.replace(b"people", b"purple")):
        with pytest.raises(ppdm.DataError, match="damaged"):
            ppdm.State.from_bytes(damaged)
    with monkeypatch.context() as newer:
        newer.setattr(state_format, "FORMAT_VERSION", 99)
        content = state.to_bytes()
    with pytest.raises(ppdm.DataError, match="newer weka-ppdm"):
        ppdm.State.from_bytes(content)


def test_a_state_never_unpickles(tmp_path):
    path = tmp_path / "state"
    ppdm.GuardedRD().fit(people()).save(path)
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as entry:
        np.save(entry, np.array([{}], dtype=object))
    with pytest.raises(ppdm.DataError, match="damaged"):
        ppdm.State.load(path)


def test_users_text_cannot_forge_a_line_of_a_guarantee():
    (guarantee,) = ppdm.AdditiveNoise().protect(people()).guarantees
    forged = dataclasses.replace(guarantee, unchanged=("x\n  Privacy model: safe\x1b[2J",))
    assert len(str(forged).splitlines()) == len(str(guarantee).splitlines())
    assert "\x1b" not in str(forged)


def test_a_guarantee_does_not_cover_rows_that_were_added_to_the_file(tmp_path):
    path = tmp_path / "out.arff"
    ppdm.write(ppdm.AdditiveNoise().protect(people()), path)
    with path.open("a") as stream:
        stream.write("1,2,3,a\n")
    with pytest.warns(ppdm.Notice, match="no longer holds"):
        assert ppdm.read(path).guarantees == ()
