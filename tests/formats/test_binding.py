"""A Guarantee goes with its values: an edit withdraws it, and a change of format does not."""

from itertools import permutations
from pathlib import Path

import polars as pl
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS
from weka_ppdm.formats.parquet import METADATA_KEY

pytestmark = pytest.mark.usefixtures("in_empty_folder")
ROWS = """@relation mixed
@attribute pay numeric
@attribute zero numeric
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute note string
@attribute grade {1,2,30}
@data
{0 1.5,2 "01/02/1500 10:30",3 'it is',4 2}
{0 ?,1 -0.0,2 "01/02/2020 00:00",3 ?,4 30}
{0 7,1 3,2 ?,3 twelve}
"""


@pytest.fixture
def release():
    return ppdm.Microaggregation(algorithm="mdav").protect(ppdm.read(IRIS))


def rewrite(name, change):
    Path(name).write_bytes(change(Path(name).read_text("utf-8")).encode())


def assert_withdrawn(name):
    with pytest.warns(ppdm.Notice, match="no longer holds"):
        assert ppdm.read(name).guarantees == ()


@pytest.mark.parametrize("suffix", ["arff", "csv", "xrff"])
def test_one_edited_value_withdraws_it(release, suffix):
    ppdm.write(release, name := f"a.{suffix}")
    value = repr(float(release.table.columns[0][0]))
    rewrite(name, lambda text: text.replace(value.removesuffix(".0"), "9.75", 1))
    assert_withdrawn(name)


def test_values_swapped_between_rows_withdraw_it(release):
    ppdm.write(release, "a.parquet")
    metadata = {METADATA_KEY: pl.read_parquet_metadata("a.parquet")[METADATA_KEY]}
    rows = pl.read_parquet(Path("a.parquet").read_bytes())
    rows.write_parquet("same.parquet", metadata=metadata)
    assert ppdm.read("same.parquet").guarantees == release.table.guarantees
    rows.with_columns(pl.first().reverse()).write_parquet("a.parquet", metadata=metadata)
    assert_withdrawn("a.parquet")


def test_every_change_of_format_keeps_it():
    Path("in.arff").write_text(ROWS, "utf-8")
    release = ppdm.AdditiveNoise(attributes="pay", keep="note").protect(ppdm.read("in.arff"))
    for number, (one, other) in enumerate(permutations(["arff", "csv", "parquet", "xrff"], 2)):
        ppdm.write(release, f"{number}.{one}")
        ppdm.write(ppdm.read(f"{number}.{one}"), f"{number}.{other}")
        assert ppdm.read(f"{number}.{other}").guarantees == release.table.guarantees


@pytest.mark.parametrize("suffix", ["arff", "csv"])
def test_saving_it_again_in_another_style_keeps_it(release, suffix):
    ppdm.write(release, name := f"a.{suffix}")
    rewrite(name, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace(",Iris", ", Iris"))
    assert ppdm.read(name).guarantees == release.table.guarantees


def test_sorting_withdraws_only_a_claim_to_the_order(release):
    def sorted_rows(text):
        names, *rows = text.splitlines(keepends=True)
        return "".join([names, *sorted(rows)])

    ppdm.write(release, "shuffled.csv")
    ppdm.write(ppdm.AdditiveNoise().protect(ppdm.read(IRIS)), "kept.csv")
    rewrite("shuffled.csv", sorted_rows), rewrite("kept.csv", sorted_rows)
    assert ppdm.read("shuffled.csv").guarantees == release.table.guarantees
    assert_withdrawn("kept.csv")


def test_a_chain_shows_no_digest_of_the_rows_between_its_steps(release):
    ppdm.write(release, "first.arff")
    ppdm.write(ppdm.AdditiveNoise().protect(ppdm.read("first.arff")), "second.arff")
    assert Path("second.arff").read_text("utf-8").count('"digest": "') == 1
