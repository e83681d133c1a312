import json

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS
from weka_ppdm.support.errors import DataError, FileError, Notice


@pytest.fixture(scope="module")
def release():
    return ppdm.AdditiveNoise().protect(ppdm.read(IRIS))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx"])
def test_guarantees_travel_beside_a_file_and_go_with_it(tmp_path, release, name):
    ppdm.write(release, tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {name, f"{name}.guarantee.json"}
    assert ppdm.read(tmp_path / name).guarantees == release.table.guarantees != ()
    ppdm.write(ppdm.read(IRIS), tmp_path / name, force=True)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_guarantee_does_not_vouch_for_other_rows(tmp_path, release):
    ppdm.write(release, tmp_path / "out.csv")
    ppdm.write(ppdm.read(IRIS), tmp_path / "raw.csv")
    (tmp_path / "raw.csv").replace(tmp_path / "out.csv")
    with pytest.warns(Notice, match="has changed"):
        assert ppdm.read(tmp_path / "out.csv").guarantees == ()


def test_a_damaged_guarantee_is_named(tmp_path, release):
    ppdm.write(release, tmp_path / "out.csv")
    (tmp_path / "out.csv.guarantee.json").write_text("{")
    with pytest.raises(DataError, match=r"guarantee\.json: The Guarantee is damaged"):
        ppdm.read(tmp_path / "out.csv")


@pytest.mark.parametrize("name", ["k", "l", "t", "quasi", "mixed"])
@pytest.mark.parametrize("value", [{}, [[]], True, 10**400], ids=["map", "list", "true", "huge"])
def test_a_claim_of_the_wrong_type_is_damage(tmp_path, name, value):
    ppdm.write(
        ppdm.Microaggregation(algorithm="mdav").protect(ppdm.read(IRIS)), tmp_path / "out.csv"
    )
    stored = json.loads((sidecar := tmp_path / "out.csv.guarantee.json").read_text())
    stored["guarantees"][0]["privacy_model"][name] = value
    sidecar.write_text(json.dumps(stored))
    with pytest.raises(DataError, match="The Guarantee is damaged"):
        ppdm.read(tmp_path / "out.csv")


def test_no_file_is_written_without_its_guarantee(tmp_path, release):
    (tmp_path / "out.csv.guarantee.json").mkdir()
    with pytest.raises(FileError):
        ppdm.write(release, tmp_path / "out.csv", force=True)
    assert not (tmp_path / "out.csv").exists()
