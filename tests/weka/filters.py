"""Every filter in the registry, and ways to run one in this process's JVM."""

from dataclasses import replace

import numpy as np
import pytest

from tests.tables import people
from weka_ppdm.bridge import jvm
from weka_ppdm.methods.method import Later, Role, RowRelation
from weka_ppdm.registry import METHODS
from weka_ppdm.weka import as_filter, from_instances, to_instances

SEED = 918273645
# Options that suit `numbers()`, for each method that needs any.
SAMPLE_OPTIONS = {
    "guarded-rd": {"clusters": 3},
    "rd": {"clusters": 3, "variance": 0.125},
    "noise": {"variance": 0.125},
    "geometric": {"variance": 0.125, "scale": True},
}
FILTERS = [method for method in METHODS if method.role is Role.FILTER]
ROW_FOR_ROW = [method for method in FILTERS if method.row_relation is not RowRelation.NEW]


def each(methods):
    return pytest.mark.parametrize("method", methods, ids=[method.name for method in methods])


every_filter = each(FILTERS)
# The others refuse later rows, so they cannot stand in front of a model.
row_for_row = each(ROW_FOR_ROW)
with_fresh_noise = each([method for method in FILTERS if method.later_rows is Later.FRESH_NOISE])


def sample(method, **options):
    return method(**{"seed": SEED, **SAMPLE_OPTIONS.get(method.name, {}), **options})


def numbers(rows=90, seed=0):
    """age, pay and debt with some values missing, and a class."""
    return people(rows, seed).drop("name")


def in_python(method, table, state=None):
    return method.protect(table, shuffle=False, state=state)


def java(name, *arguments):
    return jvm.java_class(name)(*arguments)


def java_filter(method, **options):
    return as_filter(sample(method, **options)).jobject


def rows_of(table):
    return to_instances(table).jobject


def table_of(rows):
    from weka.core.dataset import Instances

    return from_instances(Instances(rows))


def next_batch(scheme, table):
    return table_of(jvm.java_class("weka.filters.Filter").useFilter(rows_of(table), scheme))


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
