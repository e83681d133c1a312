import io
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.support import assert_same_table
from weka_ppdm import Attribute, DataError, Header, PPDMError, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm import runtime, wire
from weka_ppdm.jvm.instances import from_instances, to_instances

EVERY_KIND = """@relation 'all kinds'
@attribute size numeric {0.5}
@attribute note string
@attribute seen date 'yyyy-MM-dd HH:mm'
@attribute visits relational
@attribute cost numeric
@attribute ward string
@end visits
@attribute class {no,yes}
@data
1.5,'Zoë 😀','2021-07-01 12:30','1,a\\n2,b',yes,{2}
?,?,?,?,?
0,'','1970-01-01 00:00','?,c',no
"""
SPARSE = """@relation words
@attribute a numeric
@attribute note string
@attribute b numeric
@attribute class {no,yes}
@data
{1 first,2 3}
{0 ?,1 second,3 yes},{4}
"""


def read_by_weka(text):
    runtime.start()
    from weka.core.dataset import Instances

    reader = runtime.java_class("java.io.StringReader")(text)
    return Instances(runtime.java_class("weka.core.Instances")(reader))


def milliseconds(text):
    return datetime.fromisoformat(f"{text}Z").timestamp() * 1000


def dated(pattern, text):
    header = Header("dates", (Attribute("when", Kind.DATE, date_pattern=pattern),))
    return Table(header, Columns.of([np.array([milliseconds(text)])]))


def objects(values):
    return np.fromiter(values, dtype=object, count=len(values))


@pytest.fixture
def set_zone():
    zones = runtime.java_class("java.util.TimeZone")
    before = zones.getDefault()
    yield lambda name: zones.setDefault(zones.getTimeZone(name))
    zones.setDefault(before)


@st.composite
def headers(draw, kinds=tuple(Kind)):
    attributes = []
    for name in draw(st.lists(st.text(max_size=4), min_size=1, max_size=5, unique=True)):
        kind = draw(st.sampled_from(kinds))
        detail = {}
        if kind is Kind.NOMINAL:
            labels = st.lists(st.text(max_size=4), min_size=1, max_size=3, unique=True)
            detail = {"labels": tuple(draw(labels)), "labels_inferred": draw(st.booleans())}
        elif kind is Kind.DATE:
            detail = {"date_pattern": "yyyy-MM-dd HH:mm Z"}
        elif kind is Kind.RELATIONAL:
            detail = {"nested": draw(headers(kinds[:-1]))}
        attributes.append(Attribute(name, kind, weight=draw(st.floats(0, 9)), **detail))
    class_index = draw(st.none() | st.integers(0, len(attributes) - 1))
    return Header(draw(st.text(max_size=4)), tuple(attributes), class_index)


def cells(attribute):
    if attribute.kind is Kind.STRING:
        return st.none() | st.text(st.characters(), max_size=5) | st.just("\ud800" + "long" * 99)
    if attribute.kind is Kind.RELATIONAL:
        return st.none() | tables(attribute.nested)
    if attribute.kind is Kind.NOMINAL:
        return st.sampled_from([np.nan, *range(len(attribute.labels))])
    return st.just(0.0) | st.floats()


@st.composite
def tables(draw, header=None):
    header = header or draw(headers())
    count = draw(st.integers(0, 4))

    def column(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    dense = {
        index: objects(values) if attribute.holds_objects else np.array(values, dtype=float)
        for index, attribute in enumerate(header.attributes)
        for values in [column(cells(attribute))]
    }
    sparse = None
    if draw(st.booleans()):
        stored = np.zeros((count, len(dense)))
        for index, attribute in enumerate(header.attributes):
            if not attribute.holds_objects and draw(st.booleans()):
                stored[:, index] = dense.pop(index)
        sparse = csr_array(stored)
    weights = np.array(column(st.floats(0, 9))) if draw(st.booleans()) else None
    return Table(header, Columns(dense, sparse), weights)


@given(tables())
def test_any_table_comes_back_from_weka_unharmed(table):
    back = from_instances(to_instances(table))
    assert_same_table(back, table)
    assert back.header.relation == table.header.relation
    assert back.header.class_index == table.header.class_index
    for ours, theirs in zip(table.header.attributes, back.header.attributes, strict=True):
        assert ours.labels_inferred == theirs.labels_inferred
    if len(table):
        assert (back.columns.sparse is None) == (table.columns.sparse is None)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata", "America/New_York"])
def test_what_weka_read_arrives_with_its_meaning(set_zone, zone):
    set_zone(zone)
    table = from_instances(read_by_weka(EVERY_KIND))
    size, note, seen, visits, label = table.columns
    np.testing.assert_array_equal(size, [1.5, np.nan, 0])
    assert list(note) == ["Zoë 😀", None, ""]
    np.testing.assert_array_equal(seen, [milliseconds("2021-07-01 12:30"), np.nan, 0])
    assert [list(column) for column in visits[0].columns] == [[1, 2], ["a", "b"]]
    assert visits[1] is None
    np.testing.assert_array_equal(label, [1, np.nan, 0])
    assert list(table.weights) == [2, 1, 1]
    assert table.header.attributes[0].weight == 0.5


@pytest.mark.parametrize("text", [EVERY_KIND, SPARSE])
def test_weka_prints_the_same_file_after_a_round_trip(set_zone, text):
    set_zone("Pacific/Auckland")
    instances = read_by_weka(text)
    assert str(to_instances(from_instances(instances))) == str(instances)


def test_a_dense_row_among_sparse_ones_keeps_its_values():
    table = from_instances(read_by_weka(SPARSE + "7,third,0,yes\n"))
    np.testing.assert_array_equal(table.to_numpy(), [[0, 3, 0], [np.nan, 0, 1], [7, 0, 1]])
    assert list(table.columns[1]) == ["first", "second", "third"]
    assert table.columns.sparse.nnz == 5


@pytest.mark.parametrize(
    ("zone", "pattern", "utc", "shown"),
    [
        ("Europe/Berlin", "yyyy-MM-dd HH:mm", "2021-03-28 01:59", "2021-03-28 01:59"),
        ("Europe/Berlin", "yyyy-MM-dd HH:mm", "2021-03-28 03:00", "2021-03-28 03:00"),
        ("Europe/Berlin", "yyyy-MM-dd HH:mm", "2021-10-31 02:30", "2021-10-31 02:30"),
        ("Europe/Berlin", "yyyy-MM-dd HH:mm'Z'", "2021-07-01 12:00", "2021-07-01 12:00Z"),
        ("Europe/Berlin", "yyyy-MM-dd HH:mmZ", "2021-07-01 12:00", "2021-07-01 14:00+0200"),
        ("America/Sao_Paulo", "yyyy-MM-dd", "2017-10-15 00:00", "2017-10-15"),
    ],
)
def test_a_date_keeps_its_text_unless_it_names_a_zone(set_zone, zone, pattern, utc, shown):
    set_zone(zone)
    assert to_instances(dated(pattern, utc)).jobject.instance(0).stringValue(0) == shown


def test_a_time_that_the_clocks_skip_is_refused_and_not_moved(set_zone):
    set_zone("Europe/Berlin")
    with pytest.raises(PPDMError, match=r"'when' has the time 2021-03-28 02:30.*Europe/Berlin"):
        to_instances(dated("yyyy-MM-dd HH:mm", "2021-03-28 02:30"))


def test_rows_keep_their_places_across_blocks_and_buffers(monkeypatch):
    monkeypatch.setattr("weka_ppdm.jvm.instances._PART_BYTES", 100_003)
    values = np.random.default_rng(0).random((40_001, 7))
    instances = to_instances(Table.from_numpy(values))
    np.testing.assert_array_equal(instances.jobject.attributeToDoubleArray(5), values[:, 5])
    np.testing.assert_array_equal(from_instances(instances).to_numpy(), values)


def test_messages_follow_each_other_on_one_stream():
    table = from_instances(read_by_weka(EVERY_KIND))
    sent = io.BytesIO()
    writer = wire.Writer(sent)
    writer.write_header(table.header)
    writer.write_text("between")
    writer.write_rows(table.take(slice(0, 1)))

    source = runtime.java_class("java.io.ByteArrayInputStream")(sent.getvalue())
    sink = runtime.java_class("java.io.ByteArrayOutputStream")()
    java_reader = runtime.java_class("weka.ppdm.WireReader")(source)
    java_writer = runtime.java_class("weka.ppdm.WireWriter")(sink)
    header = java_reader.readHeader()
    java_writer.writeHeader(header)
    java_writer.writeText(java_reader.readText())
    java_writer.writeRows(java_reader.readRows(header))
    java_writer.flush()
    assert bytes(sink.toByteArray()) == sent.getvalue()


def test_only_the_strings_of_the_rows_that_are_sent_leave_weka():
    first_row = runtime.java_class("weka.core.Instances")(read_by_weka(SPARSE).jobject, 0, 1)
    sent = b"".join(map(memoryview, runtime.java_class("weka.ppdm.Buffers").write(first_row)))
    assert "first".encode("utf-16-le") in sent
    assert "second".encode("utf-16-le") not in sent


def test_a_message_that_is_cut_short_or_of_another_version_is_refused():
    stream = io.BytesIO()
    wire.Writer(stream).write_table(from_instances(read_by_weka(EVERY_KIND)))
    whole = stream.getvalue()
    for broken in [b"PPDM\2" + whole[5:], *(whole[:end] for end in range(len(whole)))]:
        with pytest.raises(DataError):
            wire.Reader(io.BytesIO(broken)).read_table()
        source = runtime.java_class("java.io.ByteArrayInputStream")(broken)
        with pytest.raises(runtime.java_class("java.io.IOException")):
            runtime.java_class("weka.ppdm.WireReader")(source).readTable()
