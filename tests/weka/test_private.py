"""What differential privacy asks of WEKA's side: saved models, later rows, labels and the class."""

import re
import struct
from dataclasses import replace

import numpy as np
import pytest

from tests.support import assert_refused, run_cli
from tests.tables import people
from tests.weka.filters import (
    SEED,
    each,
    first_batch,
    java_scheme,
    next_batch,
    numbers,
    rows_of,
    saved,
)
from weka_ppdm import DPKMeans, DPSynthetic, LocalDPNoise
from weka_ppdm.jvm import runtime

ROWS = 1237


def fit(method, scheme, table):
    if method is DPKMeans:
        scheme.buildClusterer(rows_of(table))
    else:
        first_batch(scheme, table)


def exact_values(table):
    """Each value and each usual statistic, as Java and as numpy would store it."""
    values = table.to_numpy("age,pay,debt")
    statistics = [function(values, axis=0) for function in (np.nansum, np.nanmean, np.nanstd)]
    doubles = np.concatenate([values[~np.isnan(values)], *statistics, [len(table)]])
    for order in "<>":
        yield from (struct.pack(f"{order}d", value) for value in doubles)
        yield struct.pack(f"{order}i", len(table))


def refused(words):
    return pytest.raises(runtime.java_class("weka.core.WekaException"), match=words)


@each([DPKMeans, DPSynthetic])
def test_a_saved_model_holds_nothing_exact_and_use_adds_nothing(method):
    table, scheme = people(ROWS), java_scheme(method, epsilon=0.5)
    scheme.setDoNotCheckCapabilities(True)
    raw = saved(rows_of(table))
    assert any(value in raw for value in exact_values(table))
    fit(method, scheme, table)
    content = saved(scheme)
    assert not any(value in content for value in exact_values(table))
    assert not re.search(rb"person \d", content) and str(SEED).encode() not in content
    if method is DPKMeans:
        scheme.distributionsForInstances(rows_of(table))
        scheme.clusterInstance(rows_of(table).get(0))
    else:
        next_batch(scheme, table.take(slice(20)))
    assert saved(scheme) == content


def test_a_saved_clusterer_holds_nothing_of_the_other_attributes():
    scheme = java_scheme(DPKMeans, attributes="age,pay")
    scheme.buildClusterer(rows_of(numbers()))
    assert b"debt" not in saved(scheme) and b"group" not in saved(scheme)


@each([DPKMeans, DPSynthetic])
def test_strings_are_refused_since_weka_would_save_them_beside_the_model(method):
    with refused("Cannot handle string attributes"):
        fit(method, java_scheme(method), people())


def test_later_rows_are_refused_unless_passed():
    scheme = java_scheme(DPSynthetic, later="refuse", rows=7)
    assert len(first_batch(scheme, numbers())) == 7
    with refused("set later to pass"):
        next_batch(scheme, numbers())
    assert scheme.output() is None


def test_an_empty_table_gets_synthetic_rows_like_any_other():
    assert len(first_batch(java_scheme(DPSynthetic, rows=7), numbers().take(slice(0)))) == 7


@each([DPSynthetic, LocalDPNoise])
@pytest.mark.parametrize(("before", "after"), [(3, 2), (2, 1), (0, 0), (1, None), (None, None)])
def test_the_class_keeps_its_name_or_is_left_out(method, before, after):
    table, scheme = numbers(), java_scheme(method)
    table = replace(table, header=replace(table.header, class_index=before))
    for batch in (first_batch, next_batch):
        assert batch(scheme, table).header.class_index == after


@each([DPSynthetic, LocalDPNoise])
def test_labels_that_weka_ppdm_read_from_the_rows_are_refused(method):
    table = numbers()
    *others, group = table.header.attributes
    attributes = (*others, replace(group, labels_inferred=True))
    table = replace(table, header=replace(table.header, attributes=attributes))
    with refused("not public"):
        first_batch(java_scheme(method, **({"delta": 0} if method.selects_labels else {})), table)
    if method.selects_labels:
        selected = first_batch(java_scheme(method, epsilon=500), table)
        assert selected.header.attributes[-1].labels == tuple(sorted(group.labels))
    output = first_batch(java_scheme(method, labels="group=c|a"), table)
    assert output.header.attributes[-1].labels == ("c", "a")


@pytest.mark.slow
def test_labels_that_weka_read_from_the_rows_are_refused(tmp_path):
    source = tmp_path / "visits.csv"
    source.write_text("ward,illness\neast,flu\nwest,rare\n")
    command = ["weka", "run", ".LocalDPNoise", "-i", source, "-labels", "ward=east|north"]
    result = run_cli(*command)
    assert "The labels of 'illness' come from the rows" in result.stderr
    assert "west" not in result.stdout


@pytest.mark.slow
def test_a_failed_clusterer_is_one_line_and_leaves_no_model(tmp_path):
    source = tmp_path / "few.csv"
    source.write_text("age\n31\n47\n")
    result = run_cli("weka", "run", ".DPKMeans", "-t", source, "-epsilon", 0, "-d", tmp_path / "m")
    assert_refused(result, "epsilon must be")
    assert list(tmp_path.iterdir()) == [source]
