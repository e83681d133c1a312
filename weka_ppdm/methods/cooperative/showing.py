"""A tree as WEKA's Id3 prints one, and as DOT."""

import re
from collections.abc import Iterator

from weka_ppdm.methods.cooperative.tree import Leaf, Split, Tree
from weka_ppdm.support.errors import printable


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
            lines.append(f"N{number} [label={_dot_text(text)} shape=box]")
            continue
        lines.append(f"N{number} [label={_dot_text(tree.schema.features[node.feature].name)}]")
        lines += [
            f"N{number}->N{child} [label={_dot_text(label)}]"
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


def _dot_text(text: str) -> str:
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"')
    # Graphviz would decode an entity. WEKA's viewer decodes none, so a lone & stays as it is.
    escaped = re.sub(r"&(?=#?\w+;)", "&amp;", escaped)
    return f'"{escaped}"'
