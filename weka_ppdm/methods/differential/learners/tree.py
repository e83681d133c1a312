"""A decision tree whose splits are chosen privately, level by level.

The argument: a split's score is the sum of the largest class count in each branch, plus a constant.
An added row raises it by 0 or 1 (Friedman and Schuster, 2010). A row is in one node of a level, so
a level's nodes each have its whole budget, and the leaves' counts have sensitivity 1. The depth
follows from a noisy count, and the pruning from the noisy leaves.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.features import MISSING, Features
from weka_ppdm.methods.graphs import dot_text
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.support.errors import printable

MOST_DEPTH = 6
# A nominal attribute with more bins than this is only split into one label and the rest.
_MOST_BRANCHES = 8
# In place of a split's bin: each bin has a branch.
_EACH = -1
# A level has no more nodes than this, and is counted in no more cells.
_MOST_NODES, _MOST_CELLS = 256, 20_000_000


@dataclass(frozen=True, eq=False)
class Branches(Learned):
    # For each node, parents first: its attribute or -1 for a leaf, its bin, and its first child.
    nodes: Integers
    # Nodes x classes, noisy.
    counts: Floats
    shares: Floats


@dataclass(frozen=True, kw_only=True)
class DPTree(PrivateLearner[Branches]):
    """Learn a small decision tree with differential privacy.

    Its depth follows from epsilon and the number of rows. The counts at its leaves are noisy.
    """

    name = "dp-tree"
    weka_package = "weka.classifiers.trees"
    fit_type = Branches

    def trained(self, training: Training, budget: Budget) -> Branches:
        features, classes = training.features, len(training.target.labels)
        signal = max(training.count / budget.scale(1) / 10 / classes**1, 1)
        depth = int(np.clip(round(math.log2(signal) * 0.5), 1, MOST_DEPTH)) if len(features) else 0
        splitting = 0.7
        counting, *levels = budget.split(1 - splitting, *(splitting / depth for _ in range(depth)))
        nodes, splits, first = [[-1, 0, 0]], _Splits(features), 0
        for level in levels:
            growing, first = range(first, len(nodes)), len(nodes)
            if len(growing) > min(_MOST_NODES, _MOST_CELLS / classes / features.starts[-1]):
                counting = counting
                continue
            count = partial(_counts_at, features, np.array(nodes), growing, classes)
            tables = training.rows.total(count, "Growing the tree")
            for node, table, share in zip(
                growing, tables, level.parallel(len(growing)), strict=True
            ):
                at, place = splits.chosen(table, share, counting.scale(1) * classes**0.5)
                nodes[node] = [at, place, len(nodes)]
                nodes += [[-1, 0, 0] for _ in range(features.sizes[at] if place == _EACH else 2)]
        tree = np.array(nodes)
        leaves = np.flatnonzero(tree[:, 0] < 0)
        exact = training.rows.total(
            partial(_leaf_counts, features, tree, classes), "Counting leaves"
        )
        counts = np.zeros((len(tree), classes))
        counts[leaves] = counting.noisy("leaves", exact[leaves])
        tree, counts, shares = _pruned(tree, counts, features, counting.deviation())
        return Branches(**vars(training.known), nodes=tree, counts=counts, shares=shares)

    def scores(self, fit: Branches, features: Features, rows: Table) -> Floats:
        return np.asarray(fit.shares[_leaves(features, fit.nodes, features.bins_of(rows))])

    def described(self, fit: Branches, header: Header) -> str:
        features, labels = fit.features(header), self.target(fit, header).labels

        def below(node: int, depth: int) -> Iterator[str]:
            if fit.nodes[node, 0] < 0:
                yield printable(f": {_leaf_text(fit, node, labels)}")
            for child, text in _branches(features, fit.nodes, node):
                name = features.header.names[fit.nodes[node, 0]]
                yield f"\n{'|  ' * depth}{printable(f'{name} {text}')}"
                yield from below(child, depth + 1)

        title = "Decision tree: the class, its chance, and a noisy count of the rows\n"
        return title + "".join(below(0, 0))

    def graph(self, fit: Branches, header: Header) -> str:
        features, labels = fit.features(header), self.target(fit, header).labels

        def below(node: int) -> Iterator[str]:
            if (at := fit.nodes[node, 0]) < 0:
                yield f"N{node} [label={dot_text(_leaf_text(fit, node, labels))} shape=box]"
                return
            yield f"N{node} [label={dot_text(features.header.names[at])}]"
            for child, text in _branches(features, fit.nodes, node):
                yield f"N{node}->N{child} [label={dot_text(text)}]"
                yield from below(child)

        return "\n".join(["digraph Tree {", *below(0), "}"])


class _Splits:
    """Every way to split a node: at a cut, one bin from the rest, or into all labels."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._all = [
            (at, place)
            for at, size in enumerate(features.sizes)
            for place in [
                *range(size),
                *[_EACH] * (at not in features.cuts and 2 < size <= _MOST_BRANCHES),
            ]
            if at not in features.cuts or place != size - 2
        ]

    def chosen(self, table: Integers, budget: Budget, noise: float) -> tuple[int, int]:
        """From a node's exact bins x classes. `noise` is what one more leaf costs."""
        features, scale, scores = self._features, budget.choice_scale(1, monotonic=True), []
        for at, own in enumerate(np.split(table, features.starts[1:-1])):
            ordered = at in features.cuts
            left = np.vstack([own[:-2].cumsum(axis=0), own[-1:]]) if ordered else own
            score = left.max(axis=1) + (own.sum(axis=0) - left).max(axis=1)
            score[-1] -= round(1 * scale)
            if not ordered and 2 < len(own) <= _MOST_BRANCHES:
                score = np.append(
                    score, own.max(axis=1).sum() - round(0.5 * noise * (len(own) - 2))
                )
            # Before the scores speak, each attribute is as likely as any other.
            scores.append(score - round(1 * scale * math.log(len(score))))
        return self._all[budget.choose("split", np.concatenate(scores), 1, monotonic=True)]


def _leaves(features: Features, nodes: Integers, bins: Integers) -> Integers:
    """The leaf of each row."""
    reached, rows = np.zeros(bins.shape[1], np.int64), np.arange(bins.shape[1])
    # A cut sends the bins up to its own to the left. The bin for missing has no order.
    last_cuts = np.array([len(features.cuts.get(at, ())) - 1 for at in range(len(features))])
    while len(rows := rows[nodes[reached[rows], 0] >= 0]):
        at, place, first = nodes[reached[rows]].T
        own = bins[at, rows]
        right = np.where(place <= last_cuts[at], own > place, own != place)
        reached[rows] = first + np.where(place == _EACH, own, right)
    return reached


def _counts_at(
    features: Features, nodes: Integers, growing: range, classes: int, chunk: Chunk
) -> Integers:
    """Those nodes x all attributes' bins x classes."""
    bins, labels = features.labelled(chunk.table)
    cells = (_leaves(features, nodes, bins) - growing.start) * classes + labels.astype(np.int64)
    counts = features.counts(bins, cells, len(growing) * classes)
    return counts.reshape(-1, len(growing), classes).transpose(1, 0, 2)


def _leaf_counts(features: Features, nodes: Integers, classes: int, chunk: Chunk) -> Integers:
    bins, labels = features.labelled(chunk.table)
    cells = _leaves(features, nodes, bins) * classes + labels.astype(np.int64)
    return np.bincount(cells, minlength=len(nodes) * classes).reshape(-1, classes)


def _children(features: Features, nodes: Integers, node: int) -> range:
    at, place, first = nodes[node].tolist()
    return range(first, first + (0 if at < 0 else features.sizes[at] if place == _EACH else 2))


def _pruned(
    nodes: Integers, counts: Floats, features: Features, deviation: float
) -> tuple[Integers, Floats, Floats]:
    """Each node leans on its parent as far as its counts are noise. Splits that change no answer go."""
    children = [_children(features, nodes, node) for node in range(len(nodes))]
    leaves, nodes, classes = np.ones(len(nodes)), nodes.copy(), counts.shape[1]
    for node in reversed(range(len(nodes))):
        if own := children[node]:
            counts[node], leaves[node] = counts[own].sum(axis=0), leaves[own].sum()
    shares = np.full(counts.shape, 1 / classes)
    for node in range(len(nodes)):
        weight = 1 + 2 * deviation * math.sqrt(leaves[node]) * (0.2 if not node else 1)
        leaning = counts[node].clip(0) + weight * shares[node]
        shares[node] = shares[children[node]] = leaning / leaning.sum()
    answers = shares.argmax(axis=1)
    for node in reversed(range(len(nodes))):
        own = children[node]
        if own and (nodes[own, 0] < 0).all() and (answers[own] == answers[node]).all():
            if np.ptp(shares[own, answers[node]]) < 0.15:
                nodes[node] = -1, 0, 0
    return nodes, counts, shares


def _branches(features: Features, nodes: Integers, node: int) -> Iterator[tuple[int, str]]:
    at, place, _ = nodes[node].tolist()
    if at < 0:
        return iter(())
    labels = [*features.header.attributes[at].labels, MISSING]
    if place == _EACH:
        texts = [f"= {label}" for label in labels]
    elif place < len(features.cuts.get(at, ())):
        texts = [f"<= {features.text(at, place)}", f"> {features.text(at, place)}"]
    else:
        label = MISSING if at in features.cuts else labels[place]
        texts = [f"= {label}", f"!= {label}"]
    return zip(_children(features, nodes, node), texts, strict=True)


def _leaf_text(fit: Branches, node: int, labels: tuple[str, ...]) -> str:
    best, rows = fit.shares[node].argmax(), max(fit.counts[node].sum(), 0)
    return f"{labels[best]} ({fit.shares[node, best]:.0%}, {rows:.0f})"
