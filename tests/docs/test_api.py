"""docs/api.md describes the public names as they are."""

import inspect
import re
from dataclasses import fields

import pytest

import weka_ppdm as ppdm
import weka_ppdm.sklearn
import weka_ppdm.weka
from tests.engines.clusters import require_spark
from tests.support import IRIS, ROOT
from weka_ppdm.methods.cooperative.classifier import TreeModel
from weka_ppdm.methods.estimation.estimates import Estimates
from weka_ppdm.methods.learner import Model
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import SCHEMES
from weka_ppdm.privacy.ledger import Charge, Statement
from weka_ppdm.workflows.queries.answer import Answer

MODULES = (ppdm, weka_ppdm.sklearn, weka_ppdm.weka)


def documented():
    """Each class or module of docs/api.md, with its parts and the arguments that they are given."""
    from weka_ppdm.runner.spark import SparkRelease

    unnamed = (*MODULES, Answer, Charge, Estimates, Model, SparkRelease, Statement, TreeModel)
    owners = {name: getattr(ppdm, name) for name in ppdm.__all__}
    owners |= {one.__name__: one for one in unnamed} | {"Each method": Method}
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    found = {}
    for names, parts in re.findall(r"^\| ([^|]+) \|(?! Public)([^|]*)\|", page, re.MULTILINE):
        for name in names.replace("`", "").split(", "):
            listed = found.setdefault(owners[name], {})
            for part, arguments in re.findall(r"`(\w+)(\(.*?\))?`", parts):
                listed[part] = re.findall(r"\w+", arguments) if arguments else None
    return found


def arguments_of(owner, part):
    function = owner if part == owner.__name__ else getattr(owner, part)
    return [one for one in inspect.signature(function).parameters.values() if one.name != "self"]


@pytest.fixture(autouse=True)
def all_is_importable():
    require_spark()


def test_what_is_exported_is_what_the_docs_describe():
    described = documented()
    for module in MODULES:
        for name in module.__all__:
            found = getattr(module, name)
            assert name in described[module] or found in described or found in SCHEMES, name
        assert set(described[module]) <= set(module.__all__)
    assert {scheme.__name__ for scheme in SCHEMES} <= set(ppdm.__all__)


def test_each_documented_part_exists_with_just_those_arguments():
    for owner, parts in documented().items():
        for part, listed in parts.items():
            if listed is not None:
                assert listed == [one.name for one in arguments_of(owner, part)], part
            elif part == "name" and owner is Method:
                assert all(scheme.name for scheme in SCHEMES)
            else:
                assert hasattr(owner, part) or part in [one.name for one in fields(owner)], part


def test_the_state_of_dp_kmeans_names_its_centres():
    state = ppdm.DPKMeans(clusters=3, bounds=(0, 8), seed=1).fit(ppdm.read(IRIS))
    assert (state.centroids.shape, state.sizes.shape) == ((3, 4), (3,))
