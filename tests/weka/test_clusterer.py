"""DPKMeans wherever WEKA takes a clusterer."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import weka_ppdm as ppdm
from tests.support import assert_same_table, run_cli
from tests.weka.filters import (
    SEED,
    answers_of,
    first_batch,
    flags,
    java,
    java_scheme,
    numbers,
    refused,
    rows_of,
    sample,
    table_of,
    weighted,
)
from tests.weka.plain_weka import weka_run, weka_runs
from weka_ppdm import Attribute, DPKMeans, Header, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm.schemes import weka_options
from weka_ppdm.weka import as_clusterer, to_instances

LATER = numbers(40, seed=0)


def built(table, **options):
    scheme = java_scheme(DPKMeans, **options)
    scheme.buildClusterer(rows_of(table))
    return scheme


def pythons_clusters(first, later, **options):
    method = sample(DPKMeans, **options)
    clusters = method.protect(later, state=method.fit(first)).table.columns[0].astype(int).tolist()
    assert len(set(clusters)) > 1
    return clusters


@pytest.mark.slow
def test_checkclusterer_passes_what_applies():
    check = java("weka.clusterers.CheckClusterer")
    check.setClusterer(java_scheme(DPKMeans))
    answers = answers_of(check)
    # Weights are ignored, so this would only see the seed's noise change with them.
    del answers["clusterer uses instance weights (numeric predictors)"]
    assert len(answers) == 15
    assert {check: answer for check, answer in answers.items() if answer != "yes"} == {
        "updateable clusterer": "no",
        "multi-instance clusterer": "no",
        **{
            f"basic predict ({kind} predictors)": "no (OK error message)"
            for kind in ("nominal", "string", "date", "relational")
        },
    }


@pytest.mark.parametrize("algorithm", ["auto", "lloyd", "subsets", "plusplus", "grid", "outliers"])
def test_a_script_gets_pythons_centres_and_clusters(algorithm):
    table, method = weighted(numbers()), sample(DPKMeans, algorithm=algorithm)
    clusterer, release = as_clusterer(method), method.protect(table)
    clusterer.build_clusterer(to_instances(table))
    assert_same_table(table_of(clusterer.jobject.getClusterCentroids()), release.table)
    assert clusterer.jobject.guarantee() == str(release.guarantees[-1])
    assert clusterer.number_of_clusters == 3
    expected = method.protect(LATER, state=release.state).table.columns[0].tolist()
    assert [clusterer.cluster_instance(row) for row in to_instances(LATER)] == expected


def test_as_clusterer_takes_no_filter():
    with pytest.raises(ppdm.UsageError, match="needs a clusterer"):
        as_clusterer(ppdm.DPSynthetic())


def test_without_a_seed_no_two_builds_agree():
    assert len({str(built(numbers(), seed=None)) for _ in range(2)}) == 2


def test_the_text_has_the_centres_the_guarantee_and_a_warning():
    assert "No model built yet" in str(java_scheme(DPKMeans))
    header = Header("r", (Attribute("dose"), Attribute("seen", Kind.DATE, date_pattern="yyyy")))
    table = Table(header, Columns.of([np.linspace(0, 1e-7, 900), np.full(900, 1.6e12)]))
    options = {"attributes": "1-2", "bounds": "dose=0:1e-7,seen=2020-02-01:2020-12-01"}
    text, release = str(built(table, **options)), sample(DPKMeans, **options).protect(table)
    sizes, doses, years = (
        list(map(float, re.search(rf"^{title} +(.*)", text, re.MULTILINE)[1].split()))
        for title in ("Noisy size", "dose", "seen")
    )
    assert sizes == release.table.weights.tolist() and years == [2020] * 3
    np.testing.assert_allclose(doses, release.table.columns[0], rtol=1e-5)
    assert str(release.guarantees[-1]) in text and str(SEED) not in text
    assert re.search("NOT PRIVATE.*Clustered Instances.*classes-to-clusters", text, re.DOTALL)


def test_a_row_gets_one_cluster_in_any_form():
    scheme = built(numbers(), attributes="2-3")
    expected = pythons_clusters(numbers(), LATER, attributes="2-3")
    # Options are for the next build.
    scheme.setOptions(["-clusters", "5"])
    sparse = replace(LATER, columns=Columns({}, csr_array(LATER.to_numpy())))
    for rows in map(rows_of, [LATER, sparse, LATER.drop("age")]):
        assert [scheme.clusterInstance(row) for row in rows] == expected
        assert np.array(scheme.distributionsForInstances(rows)).argmax(axis=1).tolist() == expected
    headless = [java("weka.core.DenseInstance", 1.0, row.toDoubleArray()) for row in rows_of(LATER)]
    assert [scheme.clusterInstance(row) for row in headless] == expected
    assert not len(scheme.distributionsForInstances(rows_of(LATER.take(slice(0)))))


def test_rows_that_do_not_fit_are_refused():
    scheme = built(numbers())
    with refused("no numeric attribute 'pay'"):
        scheme.clusterInstance(rows_of(LATER.drop("pay")).get(0))
    with refused("needs 4 values, not 3"):
        scheme.clusterInstance(java("weka.core.DenseInstance", 3))


def test_a_failed_build_leaves_no_earlier_model():
    scheme = built(numbers())
    scheme.setOptions(["-epsilon", "0.01"])
    with refused("Give bounds"):
        scheme.buildClusterer(rows_of(numbers()))
    with refused("not built"):
        scheme.clusterInstance(rows_of(LATER).get(0))
    assert not scheme.guarantee()


def test_clusterevaluation_takes_the_class_away_after_the_build():
    evaluation = java("weka.clusterers.ClusterEvaluation")
    evaluation.setClusterer(built(numbers()))
    evaluation.evaluateClusterer(rows_of(LATER))
    assert list(evaluation.getClusterAssignments()) == pythons_clusters(numbers(), LATER)
    assert "Classes to Clusters" in evaluation.clusterResultsToString()


def test_filteredclusterer():
    remove, model = (
        java("weka.filters.unsupervised.attribute.Remove"),
        java("weka.clusterers.FilteredClusterer"),
    )
    remove.setAttributeIndices("first")
    model.setFilter(remove)
    model.setClusterer(java_scheme(DPKMeans))
    model.buildClusterer(rows_of(numbers().drop("group")))
    clusters = [model.clusterInstance(row) for row in rows_of(LATER.drop("group"))]
    assert clusters == pythons_clusters(numbers().drop("age"), LATER.drop("age"))


def test_addcluster():
    add = java("weka.filters.unsupervised.attribute.AddCluster")
    add.setClusterer(java_scheme(DPKMeans))
    clusters = first_batch(add, numbers()).columns[-1]
    assert clusters.tolist() == pythons_clusters(numbers(), numbers())


@pytest.mark.slow
def test_weka_run_and_the_command_line_agree_with_python(installed, tmp_path):
    train, test, model = (tmp_path / name for name in ("train.arff", "test.arff", "saved.model"))
    ppdm.write(numbers(), train)
    ppdm.write(LATER, test)
    method = sample(DPKMeans)
    build = [".DPKMeans", *weka_options(method), "-t", train]
    printed = weka_runs(
        installed, {"-T": [*build, "-T", test, "-d", model], "-c": [*build, "-c", "last"]}
    )
    for output, messages in printed.values():
        assert str(built(numbers())) in output, messages
    assert "Incorrectly clustered" in printed["-c"][0]
    expected = pythons_clusters(numbers(), LATER)
    counts = re.findall(r"(\d+) \( *\d+%", printed["-T"][0].partition("testing data")[2])
    assert list(map(int, counts)) == [count for count in np.bincount(expected) if count]

    loaded = weka_run(installed, ".DPKMeans", "-l", model, "-T", test, "-p", 0)
    assert list(map(int, loaded.stdout.split()[1::2])) == expected, loaded.stderr

    result = run_cli("protect", method.name, train, "-o", tmp_path / "out.arff", *flags(method))
    assert result.returncode == 0, result.stderr
    assert_same_table(ppdm.read(tmp_path / "out.arff"), method.protect(numbers()).table)
