"""Public names, arguments, flags and WEKA options are documented, and never go away."""

from dataclasses import fields

import pytest

import weka_ppdm as ppdm
from tests.compatibility import surface
from tests.engines.clusters import require_spark
from tests.support import IRIS
from weka_ppdm.methods.registry import SCHEMES


@pytest.fixture(autouse=True)
def all_is_importable():
    require_spark()


def test_the_interface_is_as_recorded():
    now, recorded = surface.facts(), surface.recorded()
    gone, new = ("\n".join(sorted(lines)) for lines in (recorded - now, now - recorded))
    assert not gone, f"Removing or changing these breaks users' programs. Put them back:\n{gone}"
    assert not new, (
        "Additions are fine, unless old calls would now need them. To promise these too, run "
        f"python -m tests.compatibility.surface\n{new}"
    )


def test_what_is_exported_is_what_the_docs_describe():
    documented = surface.documented()
    for module in surface.MODULES:
        for name in module.__all__:
            found = getattr(module, name)
            assert name in documented[module] or found in documented or found in SCHEMES, name
        assert set(documented[module]) <= set(module.__all__)
    assert {scheme.__name__ for scheme in SCHEMES} <= set(ppdm.__all__)


def test_each_documented_part_exists_with_just_those_arguments():
    for owner, parts in surface.documented().items():
        for part, listed in parts.items():
            if listed is not None:
                assert listed == [one.name for one in surface.arguments_of(owner, part)], part
            elif part == "name" and owner is surface.Method:
                assert all(scheme.name for scheme in SCHEMES)
            else:
                assert hasattr(owner, part) or part in [one.name for one in fields(owner)], part


def test_the_state_of_dp_kmeans_names_its_centres():
    state = ppdm.DPKMeans(clusters=3, bounds=(0, 8), seed=1).fit(ppdm.read(IRIS))
    assert (state.centroids.shape, state.sizes.shape) == ((3, 4), (3,))
