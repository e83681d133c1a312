"""The files that the product stores, and opens again."""

import io
import json
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from scripts.fuzz.samples import GUARANTEE, TREE_SETTINGS, card, table, tree_rows
from scripts.fuzz.target import Target, no_refusal, saved
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.interchange.values import texts_of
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
from weka_ppdm.workflows.models.loading import load_model
from weka_ppdm.workflows.plans.state import PlanState

_DESCRIPTION = "state.json"
_FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "fixtures"
_MODELS = _FIXTURES / "model" / "2"
_PLAN_STATE = _FIXTURES / "plan-state" / "1" / "plan.state"


@cache
def _sound_state() -> bytes:
    return AdditiveNoise().fit(table()).to_bytes()


def _archive(content: bytes, sound: bytes) -> bytes:
    """A whole archive, or else its description, whose changes would only fail a checksum."""
    if content.startswith(b"PK"):
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sound)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, content if name == _DESCRIPTION else old.read(name))
    return packed.getvalue()


def _description(archive: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return opened.read(_DESCRIPTION)


def _state(content: bytes) -> None:
    state = State.from_bytes(_archive(content, _sound_state()))
    from_text(method_named(state.method), {}, state).protect(table(), state=state)


@cache
def _sound_models() -> list[bytes]:
    return [path.read_bytes() for path in sorted(_MODELS.glob("*.model"))]


def _model(content: bytes) -> None:
    """The first byte chooses the arrays."""
    sound = _sound_models()[sum(content[:1]) % len(_sound_models())]
    model = load_model(saved("input.model", _archive(content[1:], sound)))
    str(model).encode()
    rows = table((_MODELS / "later.arff").read_bytes())
    assert len(model.predict(rows)) == len(rows)


def _plan_state(content: bytes) -> None:
    state = PlanState.from_bytes(_archive(content, _PLAN_STATE.read_bytes()), Path("plan.state"))
    placed = state.placed
    assert len(set(placed.keys)) == len(placed.histories) == len(placed.shown) == len(placed.given)
    assert all(history >= 0 for history in placed.histories)
    "".join(state.releases[-1].outputs)
    for recoding in placed.recodings.values():
        for index in (0, 1):
            attribute, codes = recoding.applied(
                table().header.attributes[index], table().columns[index]
            )
            texts_of(attribute, codes)
    with no_refusal():
        PlanState.from_bytes(state.to_bytes(), Path("copy.state"))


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
        str(guarantee.showing(["age"])).encode()


def _guarantees() -> list[bytes]:
    write(replace(table(), guarantees=(GUARANTEE,)), "release.xrff", force=True)
    own = path_beside("release.xrff").read_bytes()
    older = json.loads((_FIXTURES / "guarantee" / "1" / "every-model.json").read_bytes())
    newer = [Guarantee.from_dict(one).to_dict() for one in older]
    return [
        own,
        *(json.dumps(json.loads(own) | {"guarantees": [x]}).encode() for x in older + newer),
    ]


TARGETS = {
    "state": Target(_state, lambda: [_description(_sound_state()), _sound_state()]),
    "model": Target(
        _model, lambda: [bytes([at]) + _description(x) for at, x in enumerate(_sound_models())]
    ),
    "plan-state": Target(_plan_state, lambda: [_description(_PLAN_STATE.read_bytes())]),
    "ledger": Target(_ledger, _ledgers),
    "tree": Target(_tree, _trees),
    "group": Target(_group, _groups),
    "guarantee": Target(_guarantee, _guarantees),
}
