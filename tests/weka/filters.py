"""Every method in the registry, and ways to run one in this process's JVM."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.tables import people, suiting
from weka_ppdm import TrajectoryCloak
from weka_ppdm.data.options import options_of
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.schemes import weka_options
from weka_ppdm.methods.differential.learners.base import PrivateLearner
from weka_ppdm.methods.registry import METHODS, SCHEMES
from weka_ppdm.weka import as_classifier, as_clusterer, as_filter, from_instances, to_instances

SEED = 918273645
# Not all, so that the class has another place in the output.
SOME = "age,debt,group"
PLANE = {"x": "age", "y": "pay", "coordinates": "plane"}
# Options that suit `numbers()`, for each method that needs any.
SAMPLE_OPTIONS = {
    "guarded-rd": {"clusters": 3},
    "rd": {"clusters": 3, "variance": 0.125},
    "noise": {"variance": 0.125},
    "geometric": {"variance": 0.125, "scale": True},
    "dp-kmeans": {"clusters": 3, "epsilon": 8, "bounds": "-5:25"},
    "dp-synthetic": {"epsilon": 8, "bounds": "-5:25", "attributes": SOME, "later": "pass"},
    "dp-bayes": {"epsilon": 8, "bounds": "-5:25"},
    "dp-tree": {"epsilon": 8, "bounds": "-5:25"},
    "dp-boost": {"epsilon": 8, "bounds": "-5:25"},
    "geo-noise": {"epsilon": 2, "grid": 1e-6, **PLANE},
    "local-dp": {"epsilon": 8, "bounds": "-5:25", "attributes": SOME},
    "microaggregate": {"k": 4, "effort": "quick"},
    "mondrian": {"k": 4, "values": "labels"},
    "generalise": {"k": 4},
    "elm-anonymity": {"k": 4},
    "suppress": {"k": 2},
    "pram": {"retain": 0.5},
    "swap": {"window": 0.5},
    "cloak": {
        "k": 3,
        "x": "age",
        "y": "pay",
        "grid": 0.125,
        "min_size": 0.5,
        "coordinates": "plane",
    },
    "noisy-bayes": {"filter": "LocalDPNoise -epsilon 24 -bounds -5:25 -seed 1"},
    "tree": {"parties": 4, "min_leaf": 2, "max_depth": 3, "bins": 5, "bounds": "-5:25"},
}
FILTERS = [method for method in METHODS if method.weka_package.startswith("weka.filters")]
PRIVATE_LEARNERS = [method for method in SCHEMES if issubclass(method, PrivateLearner)]
# A cloak's pseudonyms must be removed before most learners: see test_cloak.py.
WITHOUT_STRINGS = [method for method in FILTERS if method is not TrajectoryCloak]


def each(methods):
    return pytest.mark.parametrize("method", methods, ids=[method.name for method in methods])


every_filter = each(FILTERS)
every_scheme = each(SCHEMES)


def sample(method, **options):
    seed = {"seed": SEED} if "seed" in options_of(method) else {}
    return method(**{**seed, **SAMPLE_OPTIONS.get(method.name, {}), **options})


def flags(method):
    """Its options for weka-ppdm's own command line."""
    return [re.sub("^-(?=[a-z])", "--", word) for word in weka_options(method)]


def numbers(rows=90, seed=0):
    """age, pay and debt with some values missing, and a class."""
    return people(rows, seed).drop("name")


def numbers_for(method, *size, **seed):
    return suiting(method, numbers(*size, **seed))


def in_python(method, table, state=None):
    return method.protect(table, shuffle=None if state is None else False, state=state)


def java(name, *arguments):
    return runtime.java_class(name)(*arguments)


def java_scheme(method, **options):
    wraps = {"filters": as_filter, "clusterers": as_clusterer, "classifiers": as_classifier}
    return wraps[method.weka_package.split(".")[1]](sample(method, **options)).jobject


def refused(words):
    return pytest.raises(runtime.java_class("weka.core.WekaException"), match=words)


def answers_of(check):
    """What one of WEKA's checks of a scheme prints, by question."""
    system, report = runtime.java_class("java.lang.System"), java("java.io.ByteArrayOutputStream")
    standard_output = system.out
    system.setOut(java("java.io.PrintStream", report))
    try:
        check.doTests()
    finally:
        system.setOut(standard_output)
    return dict(re.findall(r"^(.+)\.\.\.(.+)$", report.toString(), re.MULTILINE))


def saved(scheme):
    stream = java("java.io.ByteArrayOutputStream")
    runtime.java_class("weka.core.SerializationHelper").write(stream, scheme)
    return bytes(stream.toByteArray())


def rows_of(table):
    return to_instances(table).jobject


def table_of(rows):
    from weka.core.dataset import Instances

    return from_instances(Instances(rows))


def next_batch(scheme, table):
    return table_of(runtime.java_class("weka.filters.Filter").useFilter(rows_of(table), scheme))


def first_batch(scheme, table):
    scheme.setInputFormat(rows_of(table))
    return next_batch(scheme, table)


def filtered(scheme, classifier):
    model = java("weka.classifiers.meta.FilteredClassifier")
    model.setFilter(scheme)
    model.setClassifier(java(classifier))
    return model


def distributions(model, table):
    return np.array([list(model.distributionForInstance(row)) for row in rows_of(table)])


def weighted(table):
    return replace(table, weights=np.arange(len(table)) % 4 / 4 + 0.25)
