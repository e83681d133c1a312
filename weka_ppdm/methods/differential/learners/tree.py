"""A decision tree whose splits are chosen privately, level by level.

The argument: a row is in one node of a level, so a level's nodes each have its whole budget for
their choice. It is in one leaf, so the leaves' counts have sensitivity 1. The depth follows from a
noisy count, and the pruning from the noisy leaves.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.predictors import Predictors
from weka_ppdm.methods.differential.learners.splits import chosen_split, stump_if_scarce
from weka_ppdm.methods.graphs import dot_text
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.support.errors import printable

MOST_DEPTH = 6
# A nominal attribute with more bins than this is only split into one label and the rest.
_MOST_BRANCHES = 8
# A level is split only if it has no more nodes than this, and its counts no more cells.
_MOST_NODES, _MOST_CELLS = 128, 20_000_000
# Leaves with one answer are joined if its chance differs by less than this between them.
_WORTH_SHOWING = 0.15


@dataclass(frozen=True, eq=False)
class Branches(Learned):
    # For each node, parents first: its attribute, or -1 for a leaf.
    attributes: Integers
    # Nodes x the bins of that attribute: the next node.
    children: Integers
    # Nodes x classes: noisy counts, and the chances that follow from them.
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
        if stump := stump_if_scarce(training, budget):
            attributes, children = (
                np.array([stump.attribute, -1, -1]),
                np.outer([1, 0, 0], stump.branches + 1),
            )
            counts = np.vstack([stump.counts.sum(axis=0), stump.counts])
            shares = counts / counts.sum(axis=1, keepdims=True)
        else:
            attributes, children, counts, shares = _tree(training, budget)
        return Branches(
            **vars(training.known),
            attributes=_pruned(attributes, children, shares),
            children=children,
            counts=counts,
            shares=shares,
        )

    def scores(self, fit: Branches, predictors: Predictors, rows: Table) -> Floats:
        return np.asarray(
            fit.shares[_leaves(fit.attributes, fit.children, predictors.bins_of(rows))]
        )

    def described(self, fit: Branches, header: Header) -> str:
        predictors, labels = fit.predictors(header), self.target(fit, header).labels

        def below(node: int, depth: int) -> Iterator[str]:
            if (at := fit.attributes[node]) < 0:
                yield printable(f": {_leaf_text(fit, node, labels)}")
            for child, condition in _branches(fit, predictors, node):
                yield f"\n{'|  ' * depth}{printable(f'{predictors.header.names[at]} {condition}')}"
                yield from below(child, depth + 1)

        title = "Decision tree: the class, its chance, and a noisy count of the rows\n"
        return title + "".join(below(0, 0))

    def graph(self, fit: Branches, header: Header) -> str:
        predictors, labels = fit.predictors(header), self.target(fit, header).labels

        def below(node: int) -> Iterator[str]:
            if (at := fit.attributes[node]) < 0:
                yield f"N{node} [label={dot_text(_leaf_text(fit, node, labels))} shape=box]"
            else:
                yield f"N{node} [label={dot_text(predictors.header.names[at])}]"
            for child, condition in _branches(fit, predictors, node):
                yield f"N{node}->N{child} [label={dot_text(condition)}]"
                yield from below(child)

        return "\n".join(["digraph Tree {", *below(0), "}"])


def _tree(training: Training, budget: Budget) -> tuple[Integers, Integers, Floats, Floats]:
    predictors, classes = training.predictors, len(training.target.labels)
    signal = max(training.count / budget.scale(1) / 10 / classes, 1)
    depth = int(np.clip(round(math.log2(signal) / 2), 1, MOST_DEPTH)) if len(predictors) else 0
    counting, *levels = budget.split(3 * max(depth, 1), *[7] * depth)
    attributes, children = _grown(training, levels, counting.scale(1) / 2)
    count = partial(_leaf_counts, predictors, attributes, children, classes)
    exact, leaves = training.rows.total(count, "Counting leaves"), attributes < 0
    counts = np.zeros(exact.shape)
    counts[leaves] = counting.noisy("leaves", exact[leaves])
    shares = _shares(attributes, children, counts, counting.deviation())
    return attributes, children, counts, shares


def _grown(training: Training, levels: list[Budget], noise: float) -> tuple[Integers, Integers]:
    predictors, classes = training.predictors, len(training.target.labels)
    labels = {at: size for at, size in enumerate(predictors.sizes) if at not in predictors.cuts}
    multiway = {at: np.arange(size) for at, size in labels.items() if 2 < size <= _MOST_BRANCHES}
    attributes, children = np.full(1, -1), np.zeros((1, max(predictors.sizes, default=1)), np.int64)
    growing = range(1)
    # For each node, the bins that can reach it, of the attributes that were split on the way.
    reachable: list[dict[int, Booleans]] = [{}]
    for level in levels:
        if not 0 < len(growing) <= min(_MOST_NODES, _MOST_CELLS / classes / predictors.starts[-1]):
            break
        count = partial(_node_counts, predictors, attributes, children, growing, classes)
        exact = training.rows.total(count, "Growing the tree")
        for node, counts, share in zip(growing, exact, level.parallel(len(growing)), strict=True):
            tables, above = (
                dict(enumerate(np.split(counts, predictors.starts[1:-1]))),
                reachable[node],
            )
            at, branches = chosen_split(predictors, tables, multiway, share, noise, above)
            below = [(branches == one) & above.get(at, True) for one in np.unique(branches)]
            if len(below) > 1 and all(map(np.any, below)):
                padded = np.pad(branches, (0, children.shape[1] - len(branches)))
                attributes[node], children[node] = at, len(reachable) + padded
                reachable += [above | {at: bins} for bins in below]
        growing = range(len(attributes), len(reachable))
        attributes = np.pad(attributes, (0, len(growing)), constant_values=-1)
        children = np.pad(children, [(0, len(growing)), (0, 0)])
    return attributes, children


def _leaves(attributes: Integers, children: Integers, bins: Integers) -> Integers:
    """The leaf of each row."""
    reached, rows = np.zeros(bins.shape[1], np.int64), np.arange(bins.shape[1])
    while len(rows := rows[attributes[reached[rows]] >= 0]):
        nodes = reached[rows]
        reached[rows] = children[nodes, bins[attributes[nodes], rows]]
    return reached


def _node_counts(
    predictors: Predictors,
    attributes: Integers,
    children: Integers,
    growing: range,
    classes: int,
    chunk: Chunk,
) -> Integers:
    """Those nodes x all attributes' bins x classes."""
    bins, labels = predictors.labelled(chunk.table)
    places = _leaves(attributes, children, bins) - growing.start
    cells = (places * classes + labels.astype(np.int64))[places >= 0]
    counts = predictors.counts(bins[:, places >= 0], cells, len(growing) * classes)
    return counts.reshape(-1, len(growing), classes).transpose(1, 0, 2)


def _leaf_counts(
    predictors: Predictors, attributes: Integers, children: Integers, classes: int, chunk: Chunk
) -> Integers:
    bins, labels = predictors.labelled(chunk.table)
    cells = _leaves(attributes, children, bins) * classes + labels.astype(np.int64)
    return np.bincount(cells, minlength=len(attributes) * classes).reshape(-1, classes)


def _shares(attributes: Integers, children: Integers, counts: Floats, deviation: float) -> Floats:
    """Each node leans on its parent as far as its counts are noise. Inner counts are filled in."""
    leaves, shares = np.ones(len(counts)), np.full(counts.shape, 1 / counts.shape[1])
    for node in np.flatnonzero(attributes >= 0)[::-1]:
        own = np.unique(children[node])
        counts[node], leaves[node] = counts[own].sum(axis=0), leaves[own].sum()
    for node in range(len(counts)):
        weight = 1 + deviation * math.sqrt(leaves[node]) * (2 if node else 0.4)
        leaning = counts[node].clip(0) + weight * shares[node]
        shares[node] = leaning / leaning.sum()
        if attributes[node] >= 0:
            shares[children[node]] = shares[node]
    return shares


def _pruned(attributes: Integers, children: Integers, shares: Floats) -> Integers:
    attributes, answers = attributes.copy(), shares.argmax(axis=1)
    for node in np.flatnonzero(attributes >= 0)[::-1]:
        own, answer = children[node], answers[node]
        agree = (attributes[own] < 0).all() and (answers[own] == answer).all()
        if agree and np.ptp(shares[own, answer]) < _WORTH_SHOWING:
            attributes[node] = -1
    return attributes


def _branches(fit: Branches, predictors: Predictors, node: int) -> Iterator[tuple[int, str]]:
    if (at := int(fit.attributes[node])) < 0:
        return
    own = fit.children[node, : predictors.sizes[at]]
    for child in np.unique(own):
        bins = own == child
        if at in predictors.cuts and bins[:-1].any():
            bins[-1] &= _missing_reaches(fit, node, at, len(own) - 1)
        yield child, predictors.condition(at, bins)


def _missing_reaches(fit: Branches, node: int, at: int, missing: int) -> bool:
    """Whether no split on the way to a node has sent that attribute's missing values elsewhere."""
    if not node:
        return True
    parent = int(np.flatnonzero((fit.children == node).any(axis=1))[0])
    passes = fit.attributes[parent] != at or fit.children[parent, missing] == node
    return passes and _missing_reaches(fit, parent, at, missing)


def _leaf_text(fit: Branches, node: int, labels: tuple[str, ...]) -> str:
    best, rows = fit.shares[node].argmax(), max(fit.counts[node].sum(), 0)
    return f"{labels[best]} ({fit.shares[node, best]:.0%}, {rows:.0f})"
