import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from tests.methods.cooperative.parties import HEADER, NAMES
from weka_ppdm.methods.cooperative.group import Address, Group, checked_name
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support.errors import DataError, FileError, Notice, UsageError
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.tree.inputs import SchemaOptions
from weka_ppdm.workflows.tree.party import LocalParty, make_group, make_party

CARDS = [Path(f"{name}.card") for name in NAMES]


@pytest.fixture(autouse=True)
def group(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for port, name in enumerate(NAMES, 7401):
        make_party(name, f"127.0.0.1:{port}", force=False)
    Path("header.arff").write_text(HEADER)
    made = make_group(
        Path("header.arff"), CARDS, Settings(), SchemaOptions(bounds="0:100"), Reading()
    )
    Path("group.json").write_bytes(made.to_bytes())
    return made


def test_a_key_is_never_replaced_silently():
    key = Path("east.key").read_bytes()
    Path("east.card").unlink()
    with pytest.raises(FileError, match=r"east\.key exists"):
        make_party("east", "127.0.0.1:7401", force=False)
    assert Path("east.key").read_bytes() == key and not Path("east.card").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_a_key_is_private():
    assert Path("east.key").stat().st_mode & 0o777 == 0o600
    Path("east.key").chmod(0o644)
    with pytest.warns(Notice, match="chmod 600"):
        Identity.load(Path("east.key"))


def test_a_card_is_no_key_and_a_new_key_is_not_in_the_group():
    with pytest.raises(DataError, match="not a key"):
        Identity.load(Path("east.card"))
    make_party("east", "127.0.0.1:7401", force=True)
    with pytest.raises(DataError, match="does not list the certificate"):
        LocalParty(Path("group.json"), Path("east.key"), Path("header.arff"), Reading())


def test_the_fingerprint_follows_the_meaning(group):
    Path("mailed.json").write_bytes(b"\xef\xbb\xbf" + group.to_bytes().replace(b"\n", b"\r\n"))
    assert Group.load(Path("mailed.json")).fingerprint == group.fingerprint
    swapped = replace(group.parties[0], certificate=Identity.create(Path("x.key")).certificate)
    others = [
        replace(group, settings=Settings(protocol="paper")),
        replace(group, parties=(swapped, *group.parties[1:])),
    ]
    assert group.fingerprint not in [other.fingerprint for other in others]


def test_a_sheet_gives_a_header_only_with_public_labels(group):
    Path("rows.csv").write_text("id,age,smoker,ward,outcome\n7,30,no,1,home\n8,41,no,2,home\n")
    shaping = SchemaOptions(bounds="0:100", drop="id")
    with pytest.raises(UsageError, match="'smoker' come from the rows"):
        make_group(Path("rows.csv"), CARDS, Settings(), shaping, Reading())
    shaping = replace(shaping, labels="smoker=no|yes,ward=1|2|3,outcome=home|readmitted")
    assert make_group(Path("rows.csv"), CARDS[::-1], Settings(), shaping, Reading()) == group


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda x: x.update(version=2), "newer"),
        (lambda x: x.update(format="other"), "not a whole group"),
        (lambda x: x.pop("header"), "needs its parties"),
        (lambda x: x["settings"].pop("protocol"), "needs its parties"),
        (lambda x: x["settings"].update(min_leaf="1"), "min-leaf"),
        (lambda x: x["parties"].pop(), "three parties"),
        (lambda x: x["parties"][0].update(certificate="AAAA"), "whole certificate"),
        (lambda x: x["parties"][0].update(name="NORTH"), "same name"),
        (lambda x: x["parties"][0].update(address="127.0.0.1:7402"), "same address"),
        (lambda x: x["parties"][0].update(certificate=x["parties"][1]["certificate"]), "same cert"),
    ],
)
def test_a_damaged_group_is_refused(group, damage, words):
    damage(stored := json.loads(group.to_bytes()))
    Path("group.json").write_text(json.dumps(stored))
    with pytest.raises(DataError, match=rf"group\.json.*{words}"):
        Group.load(Path("group.json"))


def test_addresses_and_names():
    for text in ("localhost:1", "127.0.0.1:65535", "[::1]:7401"):
        assert str(Address.parse(text)) == text
    for text in ("localhost", ":1", "a:0", "a:65536", "::1:7401", "[a]:1", "a..b:1", "a b:1"):
        with pytest.raises(UsageError):
            Address.parse(text)
    for name in ("", "../x", "a b", "-a", "a" * 41, "n\N{CYRILLIC SMALL LETTER O}rth", "a\n"):
        with pytest.raises(UsageError):
            checked_name(name)
