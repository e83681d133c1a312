"""The files that the product stores, and opens again."""

import io
import json
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from scripts.fuzz.samples import GUARANTEE, TREE_SETTINGS, card, table, tree_rows
from scripts.fuzz.target import Target, no_refusal, saved
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.data.state import State
from weka_ppdm.formats.io import write
from weka_ppdm.formats.sidecar import path_beside, read_guarantees
from weka_ppdm.methods.cooperative.group import Group
from weka_ppdm.methods.cooperative.threads import learn_together
from weka_ppdm.methods.cooperative.tree import Tree, as_text
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.registry import method_named
from weka_ppdm.privacy.ledger import LedgerFile
from weka_ppdm.runner.settings import from_text

_DESCRIPTION = "state.json"


@cache
def _sound_state() -> bytes:
    return AdditiveNoise().fit(table()).to_bytes()


def _state(content: bytes) -> None:
    """A whole archive, or else its description, whose changes would only fail a checksum."""
    if not content.startswith(b"PK"):
        packed = io.BytesIO()
        with (
            zipfile.ZipFile(io.BytesIO(_sound_state())) as old,
            zipfile.ZipFile(packed, "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, content if name == _DESCRIPTION else old.read(name))
        content = packed.getvalue()
    state = State.from_bytes(content)
    from_text(method_named(state.method), {}, state).protect(table(), state=state)


def _states() -> list[bytes]:
    with zipfile.ZipFile(io.BytesIO(_sound_state())) as archive:
        return [archive.read(_DESCRIPTION), _sound_state()]


def _ledger(content: bytes) -> None:
    ledger = LedgerFile(saved("input.ledger", content))
    json.dumps(ledger.statement().to_dict())
    left = ledger.statement().left
    assert ledger.charge(DifferentialPrivacy(epsilon=0.25), "a count", {}).left < left


def _ledgers() -> list[bytes]:
    path = Path("seed.ledger")
    path.unlink(missing_ok=True)
    LedgerFile.create(path, 2.5).charge(DifferentialPrivacy(epsilon=0.1), "a mean", {})
    return [path.read_bytes()]


def _tree(content: bytes) -> None:
    tree = Tree.from_bytes(content)
    with no_refusal():
        assert as_text(Tree.from_bytes(tree.to_bytes())).encode() == as_text(tree).encode()
    assert (abs(tree.distributions(table()).sum(axis=1) - 1) < 1e-9).all()


def _trees() -> list[bytes]:
    rows = tree_rows()
    return [learn_together(rows.schema, TREE_SETTINGS, [rows, rows])[0].tree.to_bytes()]


def _group(content: bytes) -> None:
    group = Group.load(saved("group.json", content))
    with no_refusal():
        assert Group.load(saved("copy.json", group.to_bytes())).fingerprint == group.fingerprint


def _groups() -> list[bytes]:
    return [Group(tree_rows().schema, TREE_SETTINGS, (card("east"), card("north"))).to_bytes()]


def _guarantee(content: bytes) -> None:
    saved(str(path_beside("release.xrff")), content)
    for guarantee in read_guarantees("release.xrff")[0]:
        str(guarantee.followed_by(GUARANTEE)).encode()
        json.dumps(guarantee.to_dict())


def _guarantees() -> list[bytes]:
    write(replace(table(), guarantees=(GUARANTEE,)), "release.xrff", force=True)
    return [path_beside("release.xrff").read_bytes()]


TARGETS = {
    "state": Target(_state, _states),
    "ledger": Target(_ledger, _ledgers),
    "tree": Target(_tree, _trees),
    "group": Target(_group, _groups),
    "guarantee": Target(_guarantee, _guarantees),
}
