"""A learned tree: what it predicts, its stored form, and its text as Id3's and as DOT."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import MOST_DEPTH, Settings
from weka_ppdm.methods.graphs import dot_text
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, UsageError, printable
from weka_ppdm.support.files import PathLike

FORMAT_VERSION = 1
FORMAT_NAME = "weka-ppdm tree"
_DAMAGED = "The tree is damaged. Get another copy from one of its parties."


@dataclass(frozen=True)
class Leaf:
    # The rows of each class.
    counts: tuple[int, ...]


@dataclass(frozen=True)
class Split:
    """It holds no count, or the rows of a hidden branch could be found by subtraction."""

    feature: int
    # For each branch, a node's number, or None if it had fewer than min-leaf rows.
    children: tuple[int | None, ...]


@dataclass(frozen=True)
class Tree:
    schema: Schema
    settings: Settings
    # The root is first, and a node comes before its children.
    nodes: Sequence[Leaf | Split]

    def distributions(self, table: Table) -> Floats:
        """Rows x classes. A row that meets a hidden branch gets all the leaves below that split."""
        codes, at = self.schema.coded(table, strict=False), np.zeros(len(table), np.int64)
        features, starts, children = self._routes
        rows = np.arange(len(table))
        while len(rows := rows[features[at[rows]] >= 0]):
            child = children[starts[at[rows]] + codes[features[at[rows]], rows]]
            rows = rows[child >= 0]
            at[rows] = child[child >= 0]
        counts = self._counts[at]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    @cached_property
    def _routes(self) -> tuple[Integers, Integers, Integers]:
        """Each node's feature or -1, where its children start, and all children or -1."""
        features = [node.feature if isinstance(node, Split) else -1 for node in self.nodes]
        lists = [node.children if isinstance(node, Split) else () for node in self.nodes]
        children = [-1 if child is None else child for one in lists for child in one]
        return np.array(features), np.cumsum([0, *map(len, lists)]), np.array(children, np.int64)

    @cached_property
    def _counts(self) -> Floats:
        counts = np.zeros((len(self.nodes), self.schema.classes))
        for number, node in reversed(list(enumerate(self.nodes))):
            if isinstance(node, Leaf):
                counts[number] = node.counts
            else:
                counts[number] = counts[[x for x in node.children if x is not None]].sum(axis=0)
        return counts

    def to_bytes(self) -> bytes:
        stored = {
            "format": FORMAT_NAME,
            "version": FORMAT_VERSION,
            "header": self.schema.to_dict(),
            "settings": asdict(self.settings),
            "nodes": [vars(node) for node in self.nodes],
        }
        return f"{json.dumps(stored)}\n".encode()

    @classmethod
    def load(cls, path: PathLike) -> "Tree":
        try:
            return cls.from_bytes(files.read_bytes(path))
        except DataError as error:
            raise DataError(f"{path}: {error}") from error

    @classmethod
    def from_bytes(cls, content: bytes) -> "Tree":
        try:
            stored = json.loads(content)
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT_NAME:
            raise DataError("It is not a whole tree that weka-ppdm made.")
        match stored:
            case {"version": int(version)} if version > FORMAT_VERSION:
                raise DataError("The tree comes from a newer weka-ppdm. Upgrade to read it.")
            case {
                "version": 1,
                "header": header,
                "settings": dict(given),
                "nodes": [_, *_] as nodes,
            }:
                schema = Schema.from_dict(header)
                try:
                    return cls(schema, Settings(**given), list(_checked(nodes, schema)))
                except (TypeError, UsageError) as error:
                    raise DataError(_DAMAGED) from error
        raise DataError(_DAMAGED)


def _checked(nodes: Sequence[Any], schema: Schema) -> Iterator[Leaf | Split]:
    """Each node must have one parent, which comes before it."""
    depths = {0: 0}
    for number, node in enumerate(nodes):
        match node:
            case {"counts": [*counts]} if (
                number in depths
                and len(counts) == schema.classes
                and all(type(count) is int and 0 <= count < 2**32 for count in counts)
                and any(counts)
            ):
                yield Leaf(tuple(counts))
            case {"feature": int(feature), "children": [*children]} if (
                depths.get(number, MOST_DEPTH) < MOST_DEPTH
                and feature in range(len(schema.features))
                and len(children) == schema.features[feature].branches
                and (shown := [child for child in children if child is not None])
                and all(type(child) is int and number < child < len(nodes) for child in shown)
                and len({child for child in shown if child not in depths}) == len(shown)
            ):
                depths |= dict.fromkeys(shown, depths[number] + 1)
                yield Split(feature, tuple(children))
            case _:
                raise DataError(_DAMAGED)


def as_text(tree: Tree) -> str:
    """`null` is a branch with no rows, or with too few to show. `?` is a missing value."""

    def below(number: int | None, depth: int) -> Iterator[str]:
        node = None if number is None else tree.nodes[number]
        if not isinstance(node, Split):
            yield f": {printable(_predicted(tree, node))}"
            return
        name = tree.schema.features[node.feature].name
        for label, child in _branches(tree, node):
            yield f"\n{'|  ' * depth}{printable(f'{name} = {label}')}"
            yield from below(child, depth + 1)

    return "Id3\n\n" + "".join(below(0, 0))


def as_dot(tree: Tree) -> str:
    lines = ["digraph Tree {"]
    for number, node in enumerate(tree.nodes):
        if isinstance(node, Leaf):
            text = f"{_predicted(tree, node)} ({max(node.counts)} of {sum(node.counts)})"
            lines.append(f"N{number} [label={dot_text(text)} shape=box]")
            continue
        lines.append(f"N{number} [label={dot_text(tree.schema.features[node.feature].name)}]")
        lines += [
            f"N{number}->N{child} [label={dot_text(label)}]"
            for label, child in _branches(tree, node)
            if child is not None
        ]
    return "\n".join([*lines, "}"])


def _branches(tree: Tree, node: Split) -> list[tuple[str, int | None]]:
    *labelled, missing = zip(
        (*tree.schema.features[node.feature].labels, "?"), node.children, strict=True
    )
    return labelled if missing[1] is None else [*labelled, missing]


def _predicted(tree: Tree, leaf: Leaf | None) -> str:
    return tree.schema.target.labels[leaf.counts.index(max(leaf.counts))] if leaf else "null"
