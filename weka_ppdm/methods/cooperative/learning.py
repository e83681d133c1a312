"""One party's side of the protocol (Liu, 2009), with or without masks.

Each attribute has an owner. A level of the tree takes three rounds, whatever anyone's rows are:

1. For all the open nodes, each party sends its counts of an attribute to that attribute's owner.
2. The owners broadcast their attributes' gains, and the best at each node wins.
3. A winner's owner broadcasts the classes in each branch that has at least min-leaf rows.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.cooperative import gains
from weka_ppdm.methods.cooperative.account import Account, tables_that_fit
from weka_ppdm.methods.cooperative.masks import KEY_BYTES, WORD, Masks
from weka_ppdm.methods.cooperative.network import MALFORMED, Messages, Network
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import MOST_DEPTH, Settings
from weka_ppdm.methods.cooperative.tree import Leaf, Split, Tree
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError

PROTOCOL_VERSION = 1
MOST_COUNTS_IN_A_LEVEL = 2**27


@dataclass(frozen=True)
class GrownTree:
    tree: Tree
    account: Account


def learn(network: Network, schema: Schema, settings: Settings, rows: PartyRows) -> GrownTree:
    settings.check_parties(len(network.names))
    return _ProtocolRun(Messages(network), schema, settings, rows).run()


def shared_out(attributes: int, sizes: Sequence[int]) -> Integers:
    """Each attribute's owner, in proportion to `sizes`, by the largest remainders."""
    weights = list(sizes) if any(sizes) else [1] * len(sizes)
    whole, remainders = zip(*(divmod(attributes * x, sum(weights)) for x in weights), strict=True)
    shares = np.array(whole)
    shares[np.argsort(np.negative(remainders), kind="stable")[: attributes - sum(whole)]] += 1
    return np.repeat(np.arange(len(sizes)), shares)


class _ProtocolRun:
    def __init__(
        self, messages: Messages, schema: Schema, settings: Settings, rows: PartyRows
    ) -> None:
        self._messages, self._schema, self._settings, self._rows = messages, schema, settings, rows
        self._branches = np.array([feature.branches for feature in schema.features])
        self._parties = range(len(messages.names))
        agreed = {
            "version of the protocol": PROTOCOL_VERSION,
            "list of parties": list(messages.names),
            "header": schema.to_dict(),
            **{name.replace("_", "-"): value for name, value in asdict(settings).items()},
        }
        messages.check_alike(agreed)
        self._masks = self._agree_on_masks() if settings.protocol == "masked" else None
        # Under masks a party's size is its own secret too.
        sizes = [1 for _ in self._parties] if self._masks else self._exchange_sizes()
        self._owners = shared_out(len(schema.features), sizes)
        self._own = self._owned_by(messages.me)
        self._own_classes = np.bincount(rows.classes, minlength=schema.classes)
        self._all_classes: Integers | None = None

    def run(self) -> GrownTree:
        nodes: dict[int, Leaf | Split] = {}
        open_nodes, count, depth = [0], 1, 0
        with progress.step("Learning the tree") as advance:
            while open_nodes:
                depth += 1
                pooled = self._pool(len(open_nodes))
                winners, splits = self._choose(pooled, len(open_nodes))
                tables = self._announce(pooled, winners, splits)
                last = depth == (self._settings.max_depth or MOST_DEPTH)
                routes = np.full((len(open_nodes), self._branches.max()), -1)
                opened: list[int] = []
                for place, (number, table) in enumerate(zip(open_nodes, tables, strict=True)):
                    if not splits[place]:
                        nodes[number] = Leaf(tuple(table[0]))
                        continue
                    children: list[int | None] = []
                    for branch, counts in enumerate(table):
                        children.append(count if any(counts) else None)
                        if self._is_final(counts) or last:
                            nodes |= {count: Leaf(tuple(counts))} if any(counts) else {}
                        else:
                            routes[place, branch] = len(opened)
                            opened.append(count)
                        count += any(counts)
                    nodes[number] = Split(int(winners[place]), tuple(children))
                self._rows = self._rows.descended(winners, routes)
                open_nodes = opened
                advance(1)
        if nodes[0] == Leaf((0,) * self._schema.classes):
            raise DataError(
                f"The parties together have fewer than {self._settings.min_leaf:,} rows with a "
                "class, which is min-leaf. No tree was made."
            )
        tree = Tree(self._schema, self._settings, [nodes[number] for number in range(count)])
        self._messages.check_alike({"tree": tree.to_bytes().decode()})
        return GrownTree(tree, self._account(tree, depth))

    def _account(self, tree: Tree, levels: int) -> Account:
        messages, classes = self._messages, self._all_classes
        if classes is None:
            classes = np.sum([one.counts for one in tree.nodes if isinstance(one, Leaf)], axis=0)
        others = tuple(np.maximum(classes - self._own_classes, 0).tolist())
        root = tree.nodes[0]
        known = {*self._own, root.feature if isinstance(root, Split) else None}
        return Account(
            party=messages.names[messages.me],
            protocol=self._settings.protocol,
            rows=int(self._own_classes.sum()),
            levels=levels,
            owned=tuple(self._schema.features[feature].name for feature in self._own),
            messages_sent=dict(messages.messages_sent),
            bytes_sent=dict(messages.bytes_sent),
            tables={
                one.name: 1 if feature in known else tables_that_fit(others, len(one.labels))
                for feature, one in enumerate(self._schema.features)
            },
        )

    def _is_final(self, counts: Sequence[int]) -> bool:
        """Of one class, or too small for two branches."""
        return max(counts) == sum(counts) or sum(counts) < 2 * self._settings.min_leaf

    def _owned_by(self, party: int) -> list[int]:
        return list(map(int, np.flatnonzero(self._owners == party)))

    def _agree_on_masks(self) -> Masks:
        masks, messages = Masks(self._messages.me), self._messages
        own = np.frombuffer(masks.public_key, np.uint8)
        keys = messages.broadcast("keys", np.uint8, own, lambda _: KEY_BYTES)
        for party in messages.others:
            try:
                masks.agree(party, keys[party].tobytes())
            except ValueError:
                raise messages.blame(party, MALFORMED) from None
        return masks

    def _exchange_sizes(self) -> list[int]:
        sizes = self._messages.broadcast("sizes", WORD, np.array([len(self._rows)]), lambda _: 1)
        return [int(sizes[party][0]) for party in self._parties]

    def _pool(self, nodes: int) -> dict[int, Integers]:
        """For each attribute of this party's, all parties' nodes x branches x classes."""
        classes = self._schema.classes
        if nodes * classes * self._branches.sum() > MOST_COUNTS_IN_A_LEVEL:
            raise DataError(
                f"A level with {nodes:,} nodes is too large to count. Lower max-depth, raise "
                "min-leaf, or use fewer labels and bins. No tree was made."
            )
        outgoing = {}
        for party in self._parties:
            tables = [self._rows.counts(feature, nodes) for feature in self._owned_by(party)]
            outgoing[party] = _joined(tables).astype(WORD)
            if self._masks:
                self._masks.hide(outgoing[party])
        length = len(outgoing[self._messages.me])
        received = self._messages.swap("counts", WORD, outgoing, lambda _: length)
        total = np.sum(list(received.values()), axis=0, dtype=WORD).astype(np.int64)
        ends = np.cumsum(nodes * classes * self._branches[self._own])
        parts = zip(self._own, np.split(total, ends), strict=False)
        pooled = {feature: part.reshape(nodes, -1, classes) for feature, part in parts}
        if self._own and self._all_classes is None:
            self._all_classes = pooled[self._own[0]].sum(axis=(0, 1))
        return pooled

    def _choose(self, pooled: dict[int, Integers], nodes: int) -> tuple[Integers, list[bool]]:
        """Each node's best attribute, the first of equals, and whether it is worth a split."""
        own = _joined([gains.scores(pooled[feature], self._settings) for feature in self._own])
        received = self._messages.broadcast(
            "gains", "<f8", own, lambda party: nodes * len(self._owned_by(party))
        )
        scores: Floats = np.empty((len(self._owners), nodes))
        for party, values in received.items():
            if not ((values >= 0) & (values <= 64)).all():
                raise self._messages.blame(party, MALFORMED)
            scores[self._owned_by(party)] = values.reshape(-1, nodes)
        return scores.argmax(axis=0), (scores.max(axis=0) > 0).tolist()

    def _announce(
        self, pooled: dict[int, Integers], winners: Integers, splits: list[bool]
    ) -> list[list[list[int]]]:
        """For each node, the classes in each branch, or in the node itself if it is a leaf."""
        heights, owners = np.where(splits, self._branches[winners], 1), self._owners[winners]
        classes, least = self._schema.classes, self._settings.min_leaf
        announced = []
        for node in np.flatnonzero(owners == self._messages.me).tolist():
            table = pooled[winners[node]][node]
            table = table if splits[node] else table.sum(axis=0, keepdims=True)
            announced.append(table * (table.sum(axis=1, keepdims=True) >= least))
        received = self._messages.broadcast(
            "branches",
            WORD,
            _joined(announced),
            lambda x: classes * int(heights[owners == x].sum()),
        )
        lines = {
            party: iter(words.reshape(-1, classes).tolist()) for party, words in received.items()
        }
        tables = []
        for node, owner in enumerate(owners.tolist()):
            tables.append([next(lines[owner]) for _ in range(heights[node])])
            sizes = [size for size in map(sum, tables[-1]) if size]
            if min(sizes, default=least) < least or (splits[node] and len(sizes) < 2):
                raise self._messages.blame(owner, MALFORMED)
        return tables


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate([np.empty(0, np.int64), *(array.ravel() for array in arrays)])
