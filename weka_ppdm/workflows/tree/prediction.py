"""Label a file's rows with a tree."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.methods.cooperative.tree import Tree
from weka_ppdm.support.errors import DataError, quoted
from weka_ppdm.workflows.reading import Reading, naming
from weka_ppdm.workflows.tree.inputs import read_under


@dataclass(frozen=True)
class Prediction:
    # The file's own columns, and then the predicted class.
    table: Table
    # The rows that have a class, and those of them that were predicted right.
    known: int
    right: int


def predict(tree: Tree, source: Path, reading: Reading) -> Prediction:
    schema, table = tree.schema, read_under(tree.schema, source, reading)
    added = Attribute(f"predicted_{schema.target.name}", Kind.NOMINAL, schema.target.labels)
    with naming(source):
        if added.name in table.header.positions:
            raise DataError(f"It has {quoted(added.name)} already. Remove or rename that.")
        predicted = tree.distributions(table).argmax(axis=1)
        actual = np.full(len(table), schema.classes)
        if schema.target.name in table.header.positions:
            actual = schema.classes_of(table, strict=False)
    header = replace(table.header, attributes=(*table.header.attributes, added))
    columns = Columns.of([*table.columns, predicted.astype(np.float64)])
    known, right = int((actual < schema.classes).sum()), int((actual == predicted).sum())
    return Prediction(Table(header, columns, table.weights), known, right)
