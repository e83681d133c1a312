"""What passes between the parties, and the tree that comes of it."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from scipy import stats

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.cooperative import gains
from weka_ppdm.methods.cooperative.account import tables_that_fit
from weka_ppdm.methods.cooperative.learning import learn, shared_out
from weka_ppdm.methods.cooperative.network import PartyError
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.methods.cooperative.threads import Queues, learn_together
from weka_ppdm.methods.cooperative.tree import Leaf, Tree, as_dot, as_text
from weka_ppdm.privacy.bins import Binning


def table_of(*columns, labels="abc"):
    attributes = [
        ppdm.Attribute(f"x{i}", Kind.NOMINAL, tuple(labels)) for i in range(len(columns) - 1)
    ]
    header = ppdm.Header("r", (*attributes, ppdm.Attribute("y", Kind.NOMINAL, ("yes", "no"))))
    return ppdm.Table(header, Columns.of([np.array(column, float) for column in columns]))


def noisy(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    values = random.integers(0, 3, (6, rows))
    return table_of(*values, (values[:3].sum(axis=0) + random.integers(0, 3, rows)) > 4)


def shares_of(table, cuts, schema=None):
    schema = schema or Schema.of(table.header)
    return [
        PartyRows.of(table.take(rows), schema) for rows in np.split(np.arange(len(table)), cuts)
    ]


def learned(table, cuts=(1, 2), schema=None, **settings):
    shares = shares_of(table, cuts, schema)
    return learn_together(shares[0].schema, Settings(**settings), shares)


@dataclass
class Tapped:
    """Records all that a party receives, and can spoil what it sends in one round."""

    links: Queues
    spoil: dict = field(default_factory=dict)
    received: list = field(default_factory=list)

    def __getattr__(self, name):
        return getattr(self.links, name)

    def exchange(self, outgoing, size):
        change = self.spoil.get(len(self.received), lambda content: content)
        self.received.append(self.links.exchange({x: change(y) for x, y in outgoing.items()}, size))
        return self.received[-1]


def tapped(shares, settings, spoil=None):
    """Each party's tap and its run. The last party is the one that spoils."""
    taps = [Tapped(links) for links in Queues.between(len(shares))]
    taps[-1].spoil = spoil or {}
    each = settings if isinstance(settings, list) else [settings] * len(shares)

    def run(tap, own, rows):
        try:
            return learn(tap, rows.schema, own, rows)
        finally:
            tap.leave()

    with ThreadPoolExecutor(len(shares)) as pool:
        return taps, [pool.submit(run, *one) for one in zip(taps, each, shares, strict=True)]


def words_of_counts(tap, sender):
    """After the check and the keys or sizes, each level has three rounds. The first has counts."""
    return [np.frombuffer(one[sender], "<u4") for one in tap.received[2:-1:3]]


@pytest.mark.parametrize("protocol", ["masked", "paper"])
def test_only_the_papers_protocol_shows_a_partys_counts(protocol):
    shares = shares_of(noisy(), [1000, 2000])
    [tap, *_], _ = tapped(shares, Settings(protocol=protocol, min_leaf=1))
    for sender in (1, 2):
        everything = b"".join(one[sender] for one in tap.received)
        secrets = [
            shares[sender].counts(feature, 1).astype("<u4").tobytes() for feature in range(6)
        ]
        assert any(secret in everything for secret in secrets) == (protocol == "paper")
        words = np.concatenate(words_of_counts(tap, sender))
        uniform = stats.chisquare(np.bincount(words.view(np.uint8), minlength=256)).pvalue > 1e-9
        assert len(words) > 2000 and uniform == (protocol == "masked")


def test_the_receiver_cannot_lift_a_mask_that_is_not_its_own(monkeypatch):
    # With its own streams known to it, they are as good as absent.
    from weka_ppdm.methods.cooperative.masks import Masks

    agree = Masks.agree
    monkeypatch.setattr(
        Masks, "agree", lambda self, party, key: party and self._me and agree(self, party, key)
    )
    shares = shares_of(noisy(), [1000, 2000])
    [tap, *_], _ = tapped(shares, Settings(min_leaf=1))
    one, other = (words_of_counts(tap, sender) for sender in (1, 2))
    sums = [shares[1].counts(feature, 1) + shares[2].counts(feature, 1) for feature in (0, 1)]
    np.testing.assert_array_equal(one[0] + other[0], np.ravel(sums))
    words = np.concatenate(one)
    assert np.mean(words <= 3000) < 0.01 and len(np.unique(words)) > len(words) - 5


def test_masks_are_fresh_in_each_run():
    shares = shares_of(noisy(300), [100, 200])
    first, second = (words_of_counts(tapped(shares, Settings())[0][0], 1)[0] for _ in range(2))
    assert np.mean(first == second) < 0.2


@pytest.mark.parametrize("criterion", ["gain", "gain-ratio"])
def test_neither_tree_nor_masked_traffic_shows_who_has_the_rows(criterion):
    table, seen = noisy(600), set()
    for cuts in [(200, 400), (0, 0), (1, 599), (600, 600)]:
        taps, runs = tapped(shares_of(table, cuts), Settings(criterion=criterion))
        sizes = tuple(len(x) for tap in taps for one in tap.received for x in one.values())
        seen.add((sizes, *{run.result().tree.to_bytes() for run in runs}))
    assert len(seen) == 1
    [paper, _] = learned(table, [77], protocol="paper", criterion=criterion)
    assert paper.tree.nodes == runs[0].result().tree.nodes


def test_gain_and_gain_ratio_are_quinlans():
    outlook = np.array([[[2, 3], [4, 0], [3, 2], [0, 0]]])
    assert gains.scores(outlook, Settings(min_leaf=1)) == pytest.approx(0.247, abs=5e-4)
    ratio = gains.scores(outlook, Settings(min_leaf=1, criterion="gain-ratio"))
    assert ratio == pytest.approx(0.156, abs=5e-4)


@pytest.mark.parametrize("seed", range(5))
def test_min_leaf_and_max_depth_bound_what_the_tree_shows(seed):
    table = noisy(400, seed)
    tree = learned(table, min_leaf=4 + seed, max_depth=3)[0].tree
    sizes = [sum(node.counts) for node in tree.nodes if isinstance(node, Leaf)]
    assert min(sizes) >= 4 + seed and len(sizes) > 5
    assert "|  |  x" in as_text(tree) and "|  |  |" not in as_text(tree)
    assert np.mean(tree.distributions(table).argmax(axis=1) == table.columns[-1]) > 0.75


def test_a_small_branch_is_hidden_and_predicted_from_its_siblings():
    table = table_of([0] * 6 + [1] * 5 + [2], [0] * 6 + [1] * 6)
    tree = learned(table)[0].tree
    assert as_text(tree) == "Id3\n\n\nx0 = a: yes\nx0 = b: no\nx0 = c: null"
    assert json.loads(tree.to_bytes())["nodes"][0] == {"feature": 0, "children": [1, 2, None, None]}
    np.testing.assert_allclose(tree.distributions(table)[-1], [6 / 11, 5 / 11])
    with pytest.raises(ppdm.DataError, match="fewer than 13 rows"):
        learned(table, min_leaf=13)


def test_the_class_of_a_hidden_row_causes_no_split():
    for hidden in (0, 1):
        tree = learned(table_of([0] * 10 + [1] * 10 + [2], [1] * 20 + [hidden]))[0].tree
        assert as_text(tree) == "Id3\n\n: no"


def test_bins_have_open_ends_and_missing_is_a_branch():
    ages, nan = [-5, 17.9, 18, 200, np.nan, np.nan, 30], np.nan
    table = table_of(ages, [0, 0, 1, 1, 0, 0, nan])
    header = replace(table.header, attributes=(ppdm.Attribute("age"), table.header.attributes[1]))
    table = replace(table, header=header)
    with pytest.raises(ppdm.UsageError, match="'age' needs public bins"):
        Schema.of(header)
    tree = learned(table, schema=Schema.of(header, Binning(bins="age=0:18:120")), min_leaf=1)[
        0
    ].tree
    assert as_text(tree).splitlines()[3:] == [
        "age = [0, 18): yes",
        "age = [18, 120]: no",
        "age = ?: yes",
    ]
    assert [node.counts for node in tree.nodes[1:]] == [(2, 0), (0, 2), (2, 0)]


def test_labels_are_matched_by_text_and_a_strange_one_is_refused():
    schema = Schema.of(table_of([0], [0]).header)
    assert schema.coded(table_of([0, 2], [0, 0], labels="cba")).tolist() == [[2, 0]]
    strange = table_of([0, 2], [0, 0], labels="abz")
    with pytest.raises(ppdm.DataError, match="'x0' has 'z', which the header lacks"):
        PartyRows.of(strange, schema)
    with pytest.warns(ppdm.Notice, match="counts as missing"):
        assert schema.coded(strange, strict=False).tolist() == [[0, 3]]


def test_the_papers_example():
    assert tables_that_fit([8, 4], 3) == 675
    classes = [0, 1] + [0] * 8 + [1] * 4
    table = table_of(classes, np.arange(14) % 3, classes)
    account = learned(table, [2], protocol="paper", min_leaf=1)[0].account
    assert account.tables == {"x0": 1, "x1": 675}
    assert "675 for x1" in str(account)


def test_attributes_are_shared_out_by_size():
    assert np.bincount(shared_out(10, [600, 300, 100, 0]), minlength=4).tolist() == [6, 3, 1, 0]
    assert shared_out(2, [0, 0, 0]).tolist() == [0, 1]


def test_masks_need_three_parties():
    with pytest.raises(ppdm.UsageError, match="needs three parties"):
        learned(noisy(50), [25])


def test_no_count_is_sent_unless_all_agree():
    shares = shares_of(noisy(90), [30, 60])
    taps, runs = tapped(shares, [Settings(min_leaf=2), Settings(), Settings()])
    for tap, run in zip(taps, runs, strict=True):
        assert "'party1' and 'party2' differ in their min-leaf" in str(run.exception())
        assert len(tap.received) == 1


@pytest.mark.parametrize(
    ("round_", "change"),
    [
        *((round_, lambda content: content + b"\0") for round_ in range(5)),
        (1, lambda content: bytes(len(content))),
        (3, lambda content: np.full(len(content) // 8, np.nan).tobytes()),
    ],
)
def test_a_malformed_message_names_its_sender(round_, change):
    _, [first, *_] = tapped(shares_of(noisy(90), [30, 60]), Settings(), {round_: change})
    assert isinstance(first.exception(), PartyError)
    assert "'party3' sent a malformed message" in str(first.exception())


def test_a_stored_tree_opens_whole_and_a_damaged_one_not_at_all():
    tree = learned(noisy(200))[0].tree
    assert Tree.from_bytes(tree.to_bytes()) == tree
    for path, value in [
        (("nodes", 0, "children", 0), 0),
        (("nodes", 0, "children", 0), 2),
        (("nodes", 0, "feature"), 6),
        (("nodes", -1, "counts"), [0, 0]),
        (("settings", "min_leaf"), "x"),
        (("header", "class", "labels"), ["yes"]),
        (("version",), 2),
    ]:
        stored = place = json.loads(tree.to_bytes())
        for key in path[:-1]:
            place = place[key]
        place[path[-1]] = value
        with pytest.raises(ppdm.DataError, match="newer" if "version" in path else "damaged"):
            Tree.from_bytes(json.dumps(stored).encode())


def test_a_label_stays_text():
    table = table_of([0, 1], [0, 1], labels=['"]\n\\N&lt;', "\x1b"])
    tree = learned(table, min_leaf=1)[0].tree
    assert r'[label="\"]\\n\\N&amp;lt;"]' in as_dot(tree) and "\x1b" not in as_text(tree)
