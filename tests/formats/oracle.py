"""WEKA's own reading of a file, as a Table."""

from dataclasses import replace

import numpy as np

from tests.support import assert_same_table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.dates import DEFAULT_PATTERN
from weka_ppdm.jvm import runtime


def weka_instances(path):
    """None if WEKA refuses the file."""
    import jpype

    # The line end keeps WEKA from hanging on a file that ends inside its header.
    text = path.read_bytes().decode(errors="replace") + "\n"
    reader = runtime.java_class("java.io.StringReader")(text)
    try:
        return runtime.java_class("weka.core.converters.ArffLoader$ArffReader")(reader).getData()
    except jpype.JException:
        return None


def table_of(instances):
    attributes, columns = [], []
    for index in range(instances.numAttributes()):
        attribute = instances.attribute(index)
        kind = Kind(attribute.typeToString(attribute))
        column = np.array(instances.attributeToDoubleArray(index), dtype=float)
        if kind is Kind.STRING:
            column = _objects(column, attribute, lambda one, i: str(one.value(i)))
        elif kind is Kind.RELATIONAL:
            column = _objects(column, attribute, lambda one, i: table_of(one.relation(i)))
        count = attribute.numValues() if kind is Kind.NOMINAL else 0
        ours = Attribute(
            str(attribute.name()),
            kind,
            tuple(str(attribute.value(i)) for i in range(count)),
            date_pattern=str(attribute.getDateFormat()) if kind is Kind.DATE else None,
            nested=table_of(attribute.relation()).header if kind is Kind.RELATIONAL else None,
            weight=attribute.weight(),
        )
        attributes.append(ours)
        columns.append(column)
    header = Header(str(instances.relationName()), tuple(attributes))
    return Table(header, Columns.of(columns), np.array([row.weight() for row in instances]))


def _objects(column, attribute, value_at):
    values = (value_at(attribute, int(i)) if i < attribute.numValues() else None for i in column)
    return np.fromiter(values, object, len(column))


def _with_patterns(header):
    """WEKA does not tell the default date pattern from none."""
    attributes = tuple(
        replace(
            one,
            date_pattern=(one.date_pattern or DEFAULT_PATTERN) if one.kind is Kind.DATE else None,
            nested=one.nested and _with_patterns(one.nested),
        )
        for one in header.attributes
    )
    return replace(header, attributes=attributes)


def _as_weka_has_it(table):
    bags = {
        index: np.fromiter((b if b is None else _as_weka_has_it(b) for b in column), object)
        for index, column in table.columns.dense.items()
        if table.header.attributes[index].nested
    }
    return table.with_columns(bags, _with_patterns(table.header))


def assert_same_instances(instances, table):
    assert instances is not None, "WEKA refuses the file"
    assert instances.relationName() == table.header.relation
    assert_same_table(_as_weka_has_it(table), table_of(instances))


def assert_weka_reads(path, table):
    assert_same_instances(weka_instances(path), table)
