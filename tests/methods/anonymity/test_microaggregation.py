import signal
import threading
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import assert_same_table
from tests.tables import blobs
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.methods.anonymity.constraints import Constraints, distance
from weka_ppdm.methods.anonymity.micro import ensemble, halving, search
from weka_ppdm.methods.anonymity.micro.neighbours import nearest_other, neighbours_of
from weka_ppdm.methods.blocks import blocks_of, grouped_apart
from weka_ppdm.methods.mdav import mdav, mdav_in_blocks
from weka_ppdm.privacy.anonymity import EquivalenceClasses, SensitiveDistribution
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.cores import THREAD_LIMIT

rng = np.random.default_rng
ALGORITHMS = ["mdav", "search"]
# sdcMicro 5.8.1's, at k = 3, 5 and 10.
MDAV_LOSSES = {
    "census": [5.692, 9.088, 14.156],
    "tarragona": [16.933, 22.462, 33.193],
    "eia": [0.483, 1.667, 3.840],
}


def protected(table, **options):
    method = ppdm.Microaggregation(**{"seed": 1, "effort": "quick", **options})
    return method.protect(table, shuffle=False).table


def loss(table, **options):
    release = protected(table, **options)
    before, after = (one.to_numpy(release.guarantees[0].protected) for one in (table, release))
    return 100 * np.square((after - before) / before.std(axis=0)).mean()


def with_secret(points, values, kind=Kind.NOMINAL):
    secret = Attribute("secret", kind, tuple("abcdefgh") if kind is Kind.NOMINAL else ())
    attributes = (*(Attribute(f"x{index}") for index in range(points.shape[1])), secret)
    return ppdm.Table(Header("t", attributes), Columns.of([*points.T, values.astype(float)]))


def telling(rows, kind=Kind.NOMINAL):
    """A table whose first attribute says much of its secret."""
    points = rng(0).normal(size=(rows, 3))
    return with_secret(points, np.clip(points[:, 0] + rng(1).normal(4, 1, rows), 0, 7) // 1, kind)


def partitions(rows, k):
    """Every way to put the rows in groups of at least k."""
    if not rows:
        yield []
    for mask in range(2 ** len(rows) // 2):
        group = [rows[0], *(row for bit, row in enumerate(rows[1:]) if mask >> bit & 1)]
        if len(group) >= k:
            for rest in partitions([row for row in rows if row not in group], k):
                yield [group, *rest]


@pytest.mark.parametrize("name", MDAV_LOSSES)
def test_mdav_loses_what_sdcmicro_does(public_data, name):
    table = ppdm.read(public_data / "microdata" / f"{name}.arff")
    assert [round(loss(table, algorithm="mdav", k=k), 3) for k in (3, 5, 10)] == MDAV_LOSSES[name]


@pytest.mark.parametrize(
    ("name", "k", "reference"), [("census", 3, 4.692), ("tarragona", 10, 30.117), ("eia", 5, 0.729)]
)
def test_even_a_quick_search_is_near_a_long_one(public_data, name, k, reference):
    assert loss(ppdm.read(public_data / "microdata" / f"{name}.arff"), k=k) <= 1.02 * reference


@pytest.mark.parametrize("most_rows", [0, ensemble.MOST_ROWS], ids=["compiled", "numpy"])
@pytest.mark.parametrize("seed", range(6))
def test_search_finds_the_optimum_of_a_tiny_table(monkeypatch, seed, most_rows):
    monkeypatch.setattr(ensemble, "MOST_ROWS", most_rows)
    points, k = rng(seed).lognormal(size=(9, 2)), 2 + seed % 2
    scores = points / points.std(axis=0)
    least = min(
        sum(scores[group].var(axis=0).sum() * len(group) for group in groups)
        for groups in partitions(list(range(9)), k)
    )
    assert loss(ppdm.Table.from_numpy(points), k=k) == pytest.approx(100 * least / points.size)


@pytest.mark.parametrize("k", [3, 5])
def test_a_small_table_loses_as_little_as_in_the_compiled_search(monkeypatch, k):
    table = ppdm.Table.from_numpy(rng(k).lognormal(size=(90, 3)))
    ours = loss(table, k=k, effort="normal")
    monkeypatch.setattr(ensemble, "MOST_ROWS", 0)
    assert ours <= 1.01 * loss(table, k=k, effort="normal")


@pytest.mark.parametrize("seed", range(30))
def test_any_small_table_gets_groups_of_k_that_are_no_worse_than_mdavs(seed):
    random, k = rng(seed), 1 + seed % 5
    shape = random.integers(k, 40), random.integers(1, 4)
    points = random.integers(random.choice([2, 5, 1000]), size=shape) * 10.0 ** (seed % 3 * 6 - 6)
    start = mdav(points, k)
    numbers = ensemble.searched_side_by_side(points, k, start, 0.2, random)
    assert np.bincount(numbers).min() >= k
    losses = [search.information_loss(points, one) for one in (numbers, start)]
    assert losses[0] <= losses[1] + 1e-9 * points.var()


def test_search_keeps_clusters_whose_size_is_no_multiple_of_k():
    table = ppdm.Table.from_numpy(blobs(70, 3, clusters=10) + 1000 * (np.arange(70) % 10)[:, None])
    assert loss(table) < 0.001 < 0.1 < loss(table, algorithm="mdav")


@pytest.mark.parametrize("demands", [{}, {"sensitive": "secret", "l": 3, "t": 0.3}])
def test_a_seed_repeats_in_blocks_on_any_number_of_cores(monkeypatch, demands):
    monkeypatch.setattr(search, "BLOCK_ROWS", 200)
    table, releases = telling(900), []
    for threads in "13":
        monkeypatch.setenv(THREAD_LIMIT, threads)
        releases.append(protected(table, **demands))
    assert_same_table(*releases)
    assert loss(table, **demands) < loss(table, algorithm="mdav", **demands)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", [Kind.NOMINAL, Kind.NUMERIC])
@pytest.mark.parametrize("demand", [{"l": 4}, {"t": 0.2}])
def test_l_and_t_are_met_with_small_groups(algorithm, kind, demand):
    release = protected(telling(600, kind), algorithm=algorithm, sensitive="secret", **demand)
    found = ppdm.audit(release, "1-3", "secret")
    assert found.l >= demand.get("l", 1) and found.t <= demand.get("t", 1) + 1e-9
    assert found.k >= 5 and found.rows / found.groups < 20


@pytest.mark.parametrize("kind", [Kind.NOMINAL, Kind.NUMERIC])
def test_the_searchs_distance_is_the_final_counts(kind):
    values, numbers = rng(0).integers(0, 7, 200), rng(1).permutation(200) % 50
    table = with_secret(np.zeros((200, 1)), np.where(values, values, np.nan), kind)
    demands = Constraints.of(
        KAnonymity(k=2, quasi=(), t=0.1), [(np.bincount(values), kind is Kind.NUMERIC)]
    )
    ours = [distance(demands, 0, np.sort(values[numbers == group])) for group in range(50)]
    whole = SensitiveDistribution.of(table.header.attributes[1], table.columns[1], np.ones(200))
    pairs, counts = np.unique([numbers, values], axis=1, return_counts=True)
    np.testing.assert_allclose(ours, whole.distances(*pairs, counts), atol=1e-12)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_labels_dates_and_gaps_are_grouped_with_their_like(algorithm):
    attributes = (
        Attribute("pay"),
        Attribute("born", Kind.DATE, date_pattern="yyyy-MM-dd"),
        Attribute("job", Kind.NOMINAL, tuple("abcdefghijkl")),
    )
    kinds = [[1, 0, 0], [1, 0, 1], [np.nan, 0, 1], [1, 864e5, 1], [2, np.nan, np.nan]]
    rows = rng(0).permutation(np.repeat(kinds, 5, axis=0))
    table = ppdm.Table(Header("t", attributes), Columns.of(list(rows.T)))
    release = protected(table, algorithm=algorithm, quasi="1-3")
    assert_same_table(replace(release, header=table.header), table)


@pytest.mark.parametrize("k", [70, 299, 300, 301])
def test_k_may_be_more_than_a_rows_neighbours_or_a_block(monkeypatch, k):
    monkeypatch.setattr(search, "BLOCK_ROWS", 100)
    sizes = EquivalenceClasses.on(protected(ppdm.Table.from_numpy(blobs(600)), k=k), range(4)).sizes
    assert sizes.min() >= k and len(sizes) > 600 // (2 * k)


def test_pauses_for_ctrl_c_change_nothing(monkeypatch):
    table, options = telling(300), {"algorithm": "mdav", "sensitive": "secret", "t": 0.3}
    expected = protected(table, **options)
    monkeypatch.setattr("weka_ppdm.methods.mdav._STEP_VALUES", 1)
    monkeypatch.setattr(halving, "_STEP_ROWS", 1)
    assert_same_table(protected(table, **options), expected)


@pytest.mark.slow
def test_ctrl_c_ends_an_endless_search(monkeypatch):
    points, values = blobs(500), np.zeros((500, 0), np.int64)
    demands, anneal = Constraints.of(KAnonymity(k=5, quasi=()), []), search.anneal
    steps = []

    def counted(*arguments):
        anneal(*arguments)
        steps.append(1)
        if len(steps) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(search, "_STAGES", [(counted, 1, 0.1)])
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        search.searched(points, values, demands, 100, Randomness.create(1))
    assert len(steps) < 500 and threading.active_count() == threads


def test_mdav_in_blocks_keeps_every_group_and_loses_little():
    points = rng(0).random((1003, 2))
    numbers = mdav_in_blocks(points, 5, most_rows=300)
    assert sorted(np.bincount(numbers)) == [5] * 197 + [6] * 3
    assert search.information_loss(points, numbers) < 1.2 * search.information_loss(
        points, mdav(points, 5)
    )


def test_a_cut_through_ties_follows_the_next_axis():
    points = np.column_stack([np.repeat([-100, 0, 0, 100], 25), rng(0).random(100)])
    low, high = (points[rows] for rows in blocks_of(points, 2))
    assert low[low[:, 0] == 0, 1].max() < high[high[:, 0] == 0, 1].min()


def test_blocks_share_no_group():
    blocks = [np.array([0, 2]), np.array([1, 3])]
    assert list(grouped_apart(blocks, lambda _, rows: rows // 2, "Grouping")) == [0, 2, 1, 3]


@pytest.mark.parametrize("width", [2, 30])
def test_neighbours_are_near_and_copies_count_once(width):
    points = np.zeros((60, width))
    points[:, 0] = np.repeat(2.0 ** (np.arange(20) / 4), 3)
    neighbours, scales = neighbours_of(points, 2, 1, rng(0))
    assert (neighbours // 3)[3:].tolist() == [[row // 3, row // 3 - 1] for row in range(3, 60)]
    np.testing.assert_allclose(scales[3:], (points[3:, 0] - points[:-3, 0]) ** 2)
    assert list(nearest_other(points[[0, 1, 2, 30, 33]], np.arange(5))) == [1, 0, 1, 4, 3]


def test_work_stays_bounded_when_a_rare_value_makes_groups_huge(monkeypatch):
    points, kick, work = rng(0).normal(size=(3000, 3)), search.kick, []

    def counted(part, temperatures):
        kick(part, temperatures)
        work.append(part.run["work"][0] / part.run["until"][0])

    monkeypatch.setattr(search, "_STAGES", [(counted, 1, 0.1)])
    release = protected(with_secret(points, np.arange(3000) < 4), sensitive="secret", l=2)
    assert len(EquivalenceClasses.on(release, [0, 1, 2]).sizes) == 4 and work[-1] < 2
