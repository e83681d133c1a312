"""WEKA's own reading of a file, as a Table."""

import numpy as np

from tests.support import assert_same_table
from weka_ppdm.bridge import jvm
from weka_ppdm.columns import Columns
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table


def weka_instances(path):
    """None if WEKA refuses the file."""
    import jpype

    # The line end keeps WEKA from hanging on a file that ends inside its header.
    text = path.read_bytes().decode(errors="replace") + "\n"
    reader = jvm.java_class("java.io.StringReader")(text)
    try:
        return jvm.java_class("weka.core.converters.ArffLoader$ArffReader")(reader).getData()
    except jpype.JException:
        return None


def assert_weka_reads(path, table):
    instances = weka_instances(path)
    assert instances is not None, "WEKA refuses the file"
    attributes, columns = [], []
    for index in range(instances.numAttributes()):
        attribute = instances.attribute(index)
        kind = Kind(attribute.typeToString(attribute))
        texts = tuple(str(attribute.value(i)) for i in range(attribute.numValues()))
        column = np.array(instances.attributeToDoubleArray(index), dtype=float)
        if kind is Kind.STRING:
            column = np.array([None if np.isnan(i) else texts[int(i)] for i in column], object)
        labels = texts if kind is Kind.NOMINAL else ()
        attributes.append(Attribute(attribute.name(), kind, labels, weight=attribute.weight()))
        columns.append(column)
    assert instances.relationName() == table.header.relation
    assert instances.sumOfWeights() == len(table)
    assert_same_table(table, Table(Header("", tuple(attributes)), Columns.of(columns)))
