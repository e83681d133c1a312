from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

import weka_ppdm as ppdm
from tests.support import assert_refused, assert_same_table, run_cli
from tests.tables import blobs, people
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.methods.anonymity.elm import steps
from weka_ppdm.methods.anonymity.elm.assignment import Assignment
from weka_ppdm.methods.anonymity.elm.kmeans import constrained_kmeans, seeded_centres
from weka_ppdm.methods.anonymity.elm.learners import Machine, bagged, vote
from weka_ppdm.methods.anonymity.elm.seeds import UNLABELLED, commonest, grouped_sample, grown
from weka_ppdm.methods.blocks import centres_of
from weka_ppdm.methods.mdav import mdav
from weka_ppdm.support.cores import THREAD_LIMIT

rng = np.random.default_rng


def table_of(values, labels=None):
    attributes = [Attribute(f"x{index}") for index in range(values.shape[1])]
    columns = list(values.T.astype(float))
    if labels is not None:
        attributes.append(Attribute("label", Kind.STRING))
        columns.append(np.array([None if one < 0 else f"l{one}" for one in labels], dtype=object))
    return ppdm.Table(Header("t", tuple(attributes)), Columns.of(columns))


def group_sizes(release):
    values = release.table.to_numpy(release.guarantees[-1].protected)
    return Counter(map(str, values.tolist())).values()


def sse(points, groups):
    return ((points - centres_of(points, groups)[groups]) ** 2).sum()


def cheapest(costs, least, most):
    """The optimum, by a linear programme."""
    rows, clusters = costs.shape
    sizes, seated = np.tile(np.eye(clusters), rows), np.repeat(np.eye(rows), clusters, axis=1)
    limits = np.repeat([most, -least], clusters)
    return linprog(costs.ravel(), np.vstack([sizes, -sizes]), limits, seated, np.ones(rows)).fun


@pytest.mark.parametrize("seed", range(40))
def test_the_assignment_is_optimal_from_a_cold_or_a_warm_start(seed):
    random = rng(seed)
    k = int(random.integers(2, 9))
    rows = int(random.integers(k, 60))
    clusters, assignment = rows // k, Assignment(rows, k)
    most = k + 1 if clusters * (k + 1) >= rows else 2 * k - 1
    for distinct_costs in random.permutation([2, 5, 10**6, 10**6]):
        costs = random.integers(distinct_costs, size=(rows, clusters)) / 7
        costs += random.integers(3, size=clusters) * distinct_costs / 7
        groups = assignment.assign(costs)
        sizes = np.bincount(groups, minlength=clusters)
        assert k <= sizes.min() <= sizes.max() <= most
        assert costs[np.arange(rows), groups].sum() == pytest.approx(cheapest(costs, k, most))


def test_kmeans_stops_where_no_assignment_is_cheaper():
    points = rng(0).normal(size=(83, 2))
    groups = constrained_kmeans(points, points[:20], 4)
    costs = cdist(points, centres_of(points, groups), "sqeuclidean")
    assert sse(points, groups) == pytest.approx(cheapest(costs, 4, 5))


def test_a_machine_with_a_node_for_each_row_fits_any_labels():
    points, labels = rng(0).normal(size=(12, 3)), rng(1).choice([3, 8, 20], 12)
    assert (Machine.trained(points, labels, 12, rng(2)).predict(points) == labels).all()


def test_seven_different_machines_vote_better_than_one():
    points = rng(0).normal(size=(2000, 2))
    quadrants = (points > 0) @ [1, 2]
    machines = bagged(points[:60], quadrants[:60], rng(1))
    assert len({len(machine.biases) for machine in machines}) == 7
    predictions = np.array([machine.predict(points) for machine in machines])
    voted, votes = vote(machines, points)
    assert list(votes) == [max(Counter(row).values()) for row in predictions.T]
    assert (votes == (predictions == voted).sum(axis=0)).all()
    assert np.mean(voted == quadrants) > np.mean(predictions == quadrants) > 0.7


def test_a_tenth_of_the_rows_start_with_labels():
    labels = grouped_sample(blobs(300), 5, rng(0))
    assert list(np.bincount(labels[labels != UNLABELLED])) == [5] * 6


@pytest.mark.parametrize("rate", [0.1, 0.25, 0.5, 1])
def test_the_seed_set_grows_to_the_rate_with_right_labels(rate):
    truth = np.arange(300) % 3
    given = np.where(np.arange(300) < 30, truth, UNLABELLED)
    labels = grown(blobs(300), given, rate, rng(0))
    seeds = labels != UNLABELLED
    assert seeds[:30].all() and seeds.sum() == 300 * rate
    assert (labels[seeds] == truth[seeds]).all()


def test_the_commonest_labels_start_clusters_and_rows_fill_the_rest():
    points = np.arange(8.0)[:, None] ** 2
    labels = commonest(np.array([7, 7, 2, 4, 4, 4, -1, -1]), 2, rng(0))
    assert list(labels) == [7, 7, -1, 4, 4, 4, -1, -1]
    centres = seeded_centres(points, labels, 4, rng(0)).ravel()
    assert list(centres[:2]) == [50 / 3, 0.5] and len(set(centres[2:]) & set(points.flat)) == 2


@pytest.mark.parametrize("axis", [0, 1])
def test_labels_steer_the_groups(axis):
    corners = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (3, 1))
    method = ppdm.ELMAnonymity(k=6, labels="label", seed=0)
    release = method.protect(table_of(corners + 0.5, corners[:, axis]), shuffle=False)
    values = release.table.to_numpy(["x0", "x1"]) - 0.5
    assert (values[:, axis] == corners[:, axis]).all() and (values[:, 1 - axis] == 0.5).all()
    assert any("'label' steered the grouping" in one for one in release.guarantees[0].caveats)


AWKWARD = {
    "plain": lambda values: values,
    "duplicates": np.rint,
    "all equal": np.zeros_like,
    "a constant": lambda values: values * [1, 0, 1],
    "gaps": lambda values: np.where(values > 0.5, np.nan, values),
    "all missing": lambda values: values * np.nan,
    "an outlier": lambda values: np.vstack([[1e99, 0, 0], values[1:]]),
}


@pytest.mark.parametrize("spoil", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize(
    ("rows", "k"), [(2, 2), (3, 2), (5, 5), (9, 5), (10, 5), (29, 10), (97, 3)]
)
def test_awkward_tables_and_labels_are_k_anonymous(spoil, rows, k):
    values, numbers = spoil(rng(rows).normal(size=(rows, 3))), np.arange(rows)
    one_row, each_its_own = np.where(numbers, -1, 0), numbers
    for labels in None, one_row, each_its_own, numbers % 2, numbers % 4 - 1:
        method = ppdm.ELMAnonymity(k=k, labels=None if labels is None else "label", seed=0)
        sizes = group_sizes(method.protect(table_of(values, labels)))
        assert min(sizes) >= k and sum(sizes) == rows


def test_a_nominal_class_can_give_the_labels():
    release = ppdm.ELMAnonymity(labels="group", label_rate=1).protect(people())
    assert min(group_sizes(release)) >= 5
    assert release.guarantees[0].protected == ("age", "pay", "debt")


def test_the_class_is_not_the_default_label():
    table, method = people(), ppdm.ELMAnonymity(seed=0)
    other = table.with_columns({4: rng(0).integers(3, size=len(table)).astype(float)})
    assert_same_table(*(method.protect(one).table.drop("group") for one in (table, other)))


def test_it_loses_less_than_mdav_on_a_small_table():
    draws = rng(0).normal(size=(5, 300, 3))
    ours = sum(sse(points, steps.elm_groups(points, None, 5, 0.5, rng(1))) for points in draws)
    assert ours < sum(sse(points, mdav(points, 5)) for points in draws)


@pytest.mark.parametrize(("rows", "k"), [(1003, 5), (1019, 20), (401, 2)])
def test_blocks_keep_the_sizes_and_repeat_on_any_number_of_threads(monkeypatch, rows, k):
    monkeypatch.setattr(steps, "BLOCK_ROWS", 100)
    values = rng(0).normal(size=(rows, 2))
    # Most blocks have no labelled row.
    table = table_of(values, np.where(values[:, 0] > 2, 0, -1))
    releases = []
    for threads in "1", "4":
        monkeypatch.setenv(THREAD_LIMIT, threads)
        releases.append(ppdm.ELMAnonymity(k=k, labels="label", seed=0).protect(table))
    assert_same_table(releases[0].table, releases[1].table)
    assert set(group_sizes(releases[0])) == {k, k + 1}
    assert releases[0].table.to_numpy(["x0", "x1"]).var() > 0.85


def test_what_cannot_be_done_is_refused():
    method, table = ppdm.ELMAnonymity(labels="label"), table_of(blobs(20), np.full(20, -1))
    with pytest.raises(ppdm.DataError, match="'label' is missing in every row"):
        method.protect(table)
    with pytest.raises(ppdm.UsageError, match="do not drop it"):
        method.protect(table, drop="label")
    with pytest.raises(ppdm.UsageError, match="labels names 2 attributes"):
        replace(method, labels="1-2").protect(table)
    with pytest.raises(ppdm.DataError, match="k can be at most 20"):
        ppdm.ELMAnonymity(k=5000).protect(table)
    with pytest.raises(ppdm.UsageError, match=r"at most 1,000\. Use microaggregate"):
        ppdm.ELMAnonymity(k=1001).protect(table_of(blobs(3000)))


@pytest.mark.slow
def test_the_command_writes_k_alike_rows(tmp_path):
    source, out = tmp_path / "in.arff", tmp_path / "out.arff"
    ppdm.write(people(), source)
    command = ["protect", "elm-anonymity", source, "-o", out, "--k", 4, "--quasi", "age,pay"]
    assert_refused(run_cli(*command, "--label-rate", 50), "label-rate", "at most 1", code=2)
    result = run_cli(*command, "--labels", "group", "--label-rate", 0.3)
    assert result.returncode == 0, result.stderr
    rows = out.read_text(encoding="utf-8").split("@data")[1].strip().splitlines()
    assert min(Counter(tuple(row.split(",")[:2]) for row in rows).values()) >= 4
