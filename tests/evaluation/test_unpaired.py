"""Releases whose rows are new, or in an unknown order."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.evaluation.test_evaluate import PAIRED
from tests.support import IRIS, run_cli
from weka_ppdm.evaluation.utility.centres import Clustered
from weka_ppdm.evaluation.utility.clustering import simple_kmeans
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.instances import to_instances

LINE = ppdm.Table.from_numpy([[0], [2], [10], [12]])


def rows(values, weights=None):
    table = ppdm.Table.from_numpy(np.array(values, float)[:, None])
    return replace(table, weights=None if weights is None else np.array(weights, float))


@pytest.mark.parametrize(
    ("release", "agreement", "ratio"),
    [
        (rows([11, 1]), 1, 1),
        (rows([0, 12]), 1, 2),
        (rows([0, 2]), 0.75, 41),
        (rows([6]), 0.5, 26),
        (rows([0, 4, 11], [3, 1, 1]), 1, 1),
        (rows([1, 11], [0, 5]), 1, 1),
        (rows([1, 11], [0, 0]), 1, 1),
        (rows([np.nan, np.nan]), None, None),
    ],
)
def test_centres_are_scored_on_the_original_rows(release, agreement, ratio):
    evaluation = ppdm.evaluate(LINE, release, 2)
    assert (evaluation.centre_agreement, evaluation.nicv_ratio) == pytest.approx((agreement, ratio))


def test_there_is_no_ratio_to_an_exact_fit():
    evaluation = ppdm.evaluate(rows([0.1, 0.1, 0.1, 0.7]), rows([0, 1]), 2)
    assert (evaluation.centre_agreement, evaluation.nicv_ratio) == (1, None)
    assert "fit exactly" in str(evaluation)


def test_the_centres_are_wekas_own():
    random = np.random.default_rng(0)
    values = np.where(random.random((200, 3)) < 0.1, np.nan, random.random((200, 3)))
    table = replace(ppdm.Table.from_numpy(values), weights=random.random(200))
    model = runtime.java_class("weka.clusterers.SimpleKMeans")()
    model.setNumClusters(4)
    model.buildClusterer(to_instances(table).jobject)
    wekas = [list(centre.toDoubleArray()) for centre in model.getClusterCentroids()]
    ours = Clustered(
        values, table.weights, simple_kmeans(table, 4, 1, ""), np.full(values.shape[1], False)
    ).centres()
    np.testing.assert_allclose(ours, wekas)


@pytest.mark.parametrize(
    "method",
    [
        ppdm.DPKMeans(clusters=2, epsilon=1000, bounds=(0, 8), attributes="3,4", seed=0),
        ppdm.DPSynthetic(rows=150, epsilon=1000, bounds=(0, 8), attributes="3-5", seed=0),
    ],
)
def test_new_rows_are_scored_and_never_paired(method):
    iris = ppdm.read(IRIS)
    release = method.protect(iris)
    evaluation = ppdm.evaluate(iris, release, 2)
    assert evaluation == ppdm.evaluate(iris, release.table, 2)
    assert evaluation.centre_agreement > 0.95 and 0.99 < evaluation.nicv_ratio < 1.2
    assert [getattr(evaluation, name) for name in PAIRED] == [None] * len(PAIRED)
    assert evaluation.left_out[:2] == iris.header.names[:2]
    assert "makes new rows" in str(evaluation) and "outside any epsilon" in str(evaluation)
    with pytest.raises(ppdm.PPDMError, match="cannot be aligned"):
        ppdm.evaluate(iris, release.table, 2, aligned=True)


@pytest.mark.slow
def test_a_file_of_centres_scores_as_it_did_when_it_was_made(tmp_path):
    output = tmp_path / "centres.arff"
    options = ["--clusters", 3, "--bounds", "0:8", "--epsilon", 10, "--evaluate"]
    made = run_cli("protect", "dp-kmeans", IRIS, "-o", output, *options)
    stored = json.loads(run_cli("evaluate", IRIS, output, "--clusters", 3, "--json").stdout)
    assert f"{stored['nicv_ratio']:.3f}  times" in made.stdout
    assert stored["linkage"] is None and "new rows" in stored["why_unpaired"]
    assert "outside any epsilon" in stored["warning"]


@pytest.mark.slow
def test_compare_sets_new_rows_beside_paired_ones(tmp_path):
    methods = [f"{name} --bounds 0:8" for name in ("dp-kmeans", "dp-synthetic", "local-dp")]
    result = run_cli(
        *("compare", IRIS, "--clusters", 3, "--repeats", 2, "--seed", 0),
        *(f"--method={method}" for method in methods),
        *("--csv", tmp_path / "out.csv"),
    )
    assert "outside any epsilon" in result.stderr and "makes new rows" in result.stderr
    outcomes = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [bool(one["linkage"]) for one in outcomes] == [False, False, True]
    assert all(float(one["nicv_ratio"]) > 1 for one in outcomes)
