"""Microaggregation in blocks, as a cluster runs it. The local engine stands in."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.engines.clusters import spark_source
from tests.methods.anonymity.test_microaggregation import telling, with_secret
from tests.support import assert_same_table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Engine
from weka_ppdm.methods.anonymity import blockwise, microaggregation
from weka_ppdm.methods.anonymity.microaggregation import Microaggregation
from weka_ppdm.runner.run import Runner

rng = np.random.default_rng
BLOCK_ROWS = 200


class Cluster(LocalSource):
    engine = Engine.SPARK


@pytest.fixture(autouse=True)
def blocks(monkeypatch):
    """The sizes of the blocks that were searched."""
    monkeypatch.setattr(microaggregation, "BLOCK_ROWS", BLOCK_ROWS)
    monkeypatch.setattr(blockwise, "SAMPLE_ROWS", 500)
    sizes, grouped = [], Microaggregation._grouped

    def measured(self, points, *rest):
        sizes.append(len(points))
        return grouped(self, points, *rest)

    monkeypatch.setattr(Microaggregation, "_grouped", measured)
    return sizes


def released(table, chunk_rows=400, shuffle=False, **options):
    method = Microaggregation(**{"seed": 1, "effort": "quick", **options})
    return Runner(method, shuffle=shuffle).release(Cluster.of(table, chunk_rows=chunk_rows)).whole()


def loss(table, release):
    before, after = table.to_numpy("1-3"), release.table.to_numpy("1-3")
    return np.square((after - before) / before.std(axis=0)).mean()


@pytest.mark.parametrize("seed", range(12))
def test_k_l_and_t_hold_across_the_whole_table(seed, blocks):
    random, kind = rng(seed), [Kind.NOMINAL, Kind.NUMERIC][seed % 2]
    table = telling(int(random.integers(500, 1200)), kind)
    gaps = random.random((4, len(table))) < 0.03 * (seed % 3)
    table = table.with_columns(dict(enumerate(np.where(gaps, np.nan, table.stack(range(4))))))
    demands = [{"l": 3}, {"t": 0.2}, {"l": 2, "t": 0.35}, {}][seed // 3]
    k, algorithm = int(random.integers(2, 9)), str(random.choice(["mdav", "search"]))
    release = released(table, k=k, sensitive="secret", algorithm=algorithm, seed=seed, **demands)
    found = ppdm.audit(release.table, "1-3", "secret")
    assert found.k >= k and found.l >= demands.get("l", 0) and found.t <= demands.get("t", 1) + 1e-9
    assert found.rows / found.groups < 25
    assert len(blocks) > 2 and max(blocks) < 1.3 * BLOCK_ROWS
    np.testing.assert_array_equal(release.table.columns[3], table.columns[3])


def test_it_loses_little_more_than_one_search_of_the_whole(monkeypatch):
    monkeypatch.setattr(microaggregation, "BLOCK_ROWS", 1000)
    table = telling(3000)
    whole = Microaggregation(seed=1, effort="quick").protect(table, shuffle=False)
    assert loss(table, released(table)) < 1.12 * loss(table, whole)


@pytest.mark.parametrize("shuffle", [False, True])
def test_the_cut_of_the_rows_does_not_show(shuffle):
    one, other = (
        released(telling(700), rows, shuffle, sensitive="secret", l=2) for rows in (31, 700)
    )
    assert_same_table(one.table, other.table)
    assert (np.diff(one.source_rows) > 0).all() != shuffle


@pytest.mark.slow
def test_identical_rows_make_no_oversized_block(blocks):
    points = np.where(np.arange(2000)[:, None] < 1900, 0.1, rng(0).normal(5, 1, (2000, 3)))
    release = released(with_secret(points, np.zeros(2000)))
    assert max(blocks) < 1.3 * BLOCK_ROWS
    assert (release.table.columns[0] == 0.1).sum() > 1850


def test_a_label_that_no_group_keeps_leaves_the_header():
    town = Attribute("town", Kind.NOMINAL, ("lone", "north", "south"), labels_inferred=True)
    codes = np.append(0, 1 + np.arange(600) % 2).astype(float)
    header = Header("t", (town, Attribute("x")))
    release = released(ppdm.Table(header, Columns.of([codes, rng(0).random(601)]))).table
    assert release.header.attributes[0].labels == ("north", "south")
    np.testing.assert_array_equal(release.columns[0][1:], codes[1:] - 1)


def test_one_block_is_what_one_machine_gives():
    table = telling(BLOCK_ROWS)
    ours = released(table, 50, sensitive="secret", l=2)
    method = Microaggregation(seed=1, effort="quick", sensitive="secret", l=2)
    local = method.protect(table, shuffle=False)
    assert_same_table(ours.table, local.table)
    assert ours.state.to_bytes() == local.state.to_bytes()


@pytest.mark.slow
def test_the_state_of_several_blocks_is_refused(tmp_path):
    table = telling(500)
    state = released(table).state
    with pytest.raises(ppdm.UsageError, match="keeps no state for more than 200 rows"):
        state.save(tmp_path / "state")
    with pytest.raises(ppdm.UsageError, match="keeps no state"):
        Microaggregation(effort="quick").protect(table, state=state)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "words"), [({"l": 2}, "cannot be met in blocks of 800"), ({"l": 3}, "at most 2")]
)
def test_what_blocks_cannot_meet_is_refused(options, words):
    table = with_secret(rng(0).normal(size=(2000, 3)), np.arange(2000) == 7)
    with pytest.raises(ppdm.DataError, match=words):
        released(table, sensitive="secret", **options)


def test_blocks_that_judge_t_by_their_own_rows_release_nothing(monkeypatch):
    grouped = Microaggregation._grouped

    def by_own_rows(self, points, values, demands, randomness):
        own = demands.of(
            KAnonymity(k=self.k, quasi=(), t=self.t), [(np.bincount(values[:, 0]), False)]
        )
        return grouped(self, points, values, own, randomness)

    monkeypatch.setattr(Microaggregation, "_grouped", by_own_rows)
    with pytest.raises(ppdm.DataError, match="did not reach its guarantee"):
        released(telling(1200), sensitive="secret", t=0.2)


def test_executors_give_the_rows_that_the_stand_in_does(spark, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(microaggregation, "BLOCK_ROWS", BLOCK_ROWS)
    table, options = telling(700), {"sensitive": "secret", "l": 2, "t": 0.4}
    method = Microaggregation(seed=1, effort="quick", **options)
    with spark_source(spark, table) as rows:
        release = Runner(method, shuffle=False).release(rows).whole()
    assert_same_table(release.table, released(table, **options).table)


def test_blocks_refuse_to_count_people():
    rows = np.column_stack([np.arange(1000) // 2, rng(0).normal(size=1000)])
    with pytest.raises(ppdm.UsageError, match="cannot count people"):
        released(ppdm.Table.from_numpy(rows, ["who", "x"]), person="who")
