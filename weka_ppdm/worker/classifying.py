"""The worker's answers to PythonClassifier.java. A model's state is its tree's own file."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.options import option_named
from weka_ppdm.data.table import Table
from weka_ppdm.methods.cooperative.classifier import CooperativeID3, TreeModel
from weka_ppdm.methods.cooperative.showing import as_dot
from weka_ppdm.methods.cooperative.tree import Tree
from weka_ppdm.support.errors import DataError, listed, quoted


def built(texts: Mapping[str, str], table: Table) -> TreeModel:
    options = [(option_named(CooperativeID3, flag), text) for flag, text in texts.items()]
    model = CooperativeID3(**{one.name: one.parse(text) for one, text in options}).fit(table)
    # A loaded tree that does not fit the rows is refused now, and not at the first test row.
    _distributions(model._tree, Table.empty(table.header))
    return model


def shown(model: TreeModel) -> Table:
    """One row: the model's text, and its graph."""
    header = Header("model", (Attribute("text", Kind.STRING), Attribute("graph", Kind.STRING)))
    texts = str(model), as_dot(model._tree)
    return Table(header, Columns.of([np.array([text], object) for text in texts]))


def predicted(state: bytes, table: Table) -> Table:
    return _distributions(_opened(state), table)


def _distributions(tree: Tree, table: Table) -> Table:
    """A column for each label of the rows' own class, in their order."""
    header, target = table.header, tree.schema.target
    theirs = None if header.class_index is None else header.attributes[header.class_index]
    if theirs is None or theirs.name != target.name:
        raise DataError(f"The tree predicts {quoted(target.name)}. Make that the class.")
    if lacking := [label for label in target.labels if label not in theirs.labels]:
        raise DataError(
            f"The tree can predict {listed(lacking, 3)}, which the class {quoted(target.name)} "
            "lacks here. Add that to its labels."
        )
    chances = dict(zip(target.labels, tree.distributions(table).T, strict=True))
    columns = [chances.get(label, np.zeros(len(table))) for label in theirs.labels]
    return Table(Header("chances", tuple(map(Attribute, theirs.labels))), Columns.of(columns))


# Test rows may come one at a time, each with the same tree.
_opened = lru_cache(maxsize=4)(Tree.from_bytes)
