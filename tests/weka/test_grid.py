"""Each scheme on WEKA's standard data sets: it runs, is greyed out, or names what it needs.

A sample runs by default, and all of the grid with WEKA_PPDM_WHOLE_GRID=1.
"""

import os

import pytest

import weka_ppdm as ppdm
from tests.weka.filters import every_scheme, java, rows_of
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.weka import as_filter

SAMPLE = "weather.nominal", "cpu", "labor"
NEEDS = {
    LocationMethod: "needs these attributes",
    ppdm.NoiseAwareBayes: "name its file with the release option",
}


@pytest.fixture(scope="module")
def tables(public_data):
    paths = sorted((public_data / "arff-corpus" / "weka-data").glob("*.arff"))
    chosen = [x for x in paths if x.stem in SAMPLE or os.environ.get("WEKA_PPDM_WHOLE_GRID")]
    return {path.stem: ppdm.read(path).with_class("last") for path in chosen}


def apply(scheme, rows):
    if hasattr(scheme, "buildClusterer"):
        return scheme.buildClusterer(rows)
    if hasattr(scheme, "buildClassifier"):
        return scheme.buildClassifier(rows)
    scheme.setInputFormat(rows)
    released = runtime.java_class("weka.filters.Filter").useFilter(rows, scheme)
    assert (
        released.numInstances() and released.classAttribute().type() == rows.classAttribute().type()
    )
    return released


@every_scheme
def test_a_scheme_at_its_defaults(method, tables):
    as_filter(ppdm.AdditiveNoise())  # This shows WEKA our classes.
    failures = {}
    for name, table in tables.items():
        scheme, rows = java(method.java_name()), rows_of(table)
        if issubclass(method, PrivateScheme):
            scheme.setOptions(["-bounds", "data"])
        if hasattr(scheme, "buildClusterer"):
            rows.setClassIndex(-1)
        try:
            if scheme.getCapabilities().test(rows):
                apply(scheme, rows)
        except runtime.java_class("java.lang.Exception") as error:
            needs = (words for kind, words in NEEDS.items() if issubclass(method, kind))
            if not any(words in str(error) for words in needs):
                failures[name] = str(error)
    assert not failures


@pytest.mark.parametrize(
    ("kinds", "offered"),
    [
        (["numeric", "numeric"], {ppdm.AdditiveNoise, ppdm.RankSwapping}),
        (["{a,b}", "{a,b,c}"], {ppdm.PRAM}),
        (["{a,b,c}", "numeric"], {ppdm.AdditiveNoise, ppdm.RankSwapping, ppdm.PRAM}),
        (["numeric", "{a,b}"], {ppdm.AdditiveNoise, ppdm.RankSwapping, ppdm.PRAM}),
        (["date", "{a,b,c}"], {ppdm.RankSwapping, ppdm.PRAM}),
    ],
)
def test_the_chooser_offers_a_filter_only_where_it_has_something_to_move(kinds, offered):
    as_filter(ppdm.AdditiveNoise())
    text = "@relation r\n@attribute x {}\n@attribute y {}\n@data\n".format(*kinds)
    rows = runtime.java_class("weka.core.Instances")(
        runtime.java_class("java.io.StringReader")(text)
    )
    rows.setClassIndex(1)
    data = runtime.java_class("weka.core.Capabilities").forInstances(rows)
    for method in (ppdm.AdditiveNoise, ppdm.RankSwapping, ppdm.PRAM):
        own = java(method.java_name()).getCapabilities()
        assert own.supportsMaybe(data) == own.test(rows) == (method in offered), method
