from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.formats.oracle import assert_same_instances, weka_instances
from tests.formats.strategies import inferred_marks, tables_of_every_kind
from tests.formats.test_arff_read import assert_refuses
from tests.formats.test_arff_write import GUARANTEE, TABLE, one_column
from tests.support import IRIS, assert_same_table
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.jvm import runtime
from weka_ppdm.support.errors import DataError, Notice

WORDS = st.text([*"a?&<>\"'] \n\r\té😀\x85\u2028"], max_size=5)
ONE_ROW = """<dataset name="r"><header><notes>By <b>hand</b></notes><attributes>
<attribute name="x" type="numeric"/>
<attribute name="c" type="nominal"><labels><label> a </label></labels></attribute>
</attributes></header><body><instances>
<instance><value>1</value><value><![CDATA[a]]></value></instance>
</instances></body></dataset>"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("xrff") / "table.xrff"


def weka_loads(path):
    loader = runtime.java_class("weka.core.converters.XRFFLoader")()
    loader.setSource(runtime.java_class("java.io.File")(str(path)))
    return loader.getDataSet()


@pytest.mark.slow
@settings(max_examples=120)
@given(table=tables_of_every_kind(WORDS.map(lambda text: text.strip(" \n\r\t"))))
def test_we_and_weka_read_back_what_we_write(path, table):
    ppdm.write(table, path, force=True)
    back = ppdm.read(path)
    assert_same_table(back, table)
    assert inferred_marks(back.header) == inferred_marks(table.header)
    assert_same_instances(weka_loads(path), table)


@given(table=tables_of_every_kind(WORDS, depth=1))
def test_we_read_back_even_the_spaces_that_weka_drops(path, table):
    ppdm.write(table, path, force=True)
    assert_same_table(ppdm.read(path), table)


def test_what_xrff_cannot_hold_is_said(path):
    with pytest.warns(Notice, match="WEKA will drop the spaces"):
        ppdm.write(one_column(Attribute("s", Kind.STRING), ["a "], object), path, force=True)
    with pytest.raises(DataError, match=r"cannot hold the character '\\x01'"):
        ppdm.write(one_column(Attribute("s", Kind.STRING), ["\1"], object), path, force=True)


def test_we_read_what_weka_saves(path, tmp_path):
    source = tmp_path / "source.arff"
    source.write_text(
        "@relation 'a<b'\n@attribute b relational\n@attribute x numeric\n@end b\n"
        "@attribute c {p,'q&r'}\n@attribute d date yyyy-MM-dd\n@attribute s string\n@data\n"
        "'1.5,{2}\\n?',p,2001-02-03,'a\\nb',{3}\n{1 q&r,3 t}\n?,?,?,?\n"
    )
    instances = weka_instances(source)
    saver = runtime.java_class("weka.core.converters.XRFFSaver")()
    saver.setClassIndex("2")
    saver.setInstances(instances)
    saver.setFile(runtime.java_class("java.io.File")(str(path)))
    saver.writeBatch()
    table = ppdm.read(path)
    assert_same_instances(instances, table)
    assert table.header.class_index == 1


@pytest.mark.parametrize(("name", "index"), [("last", 4), ("first", 0), (None, None)])
def test_the_class_travels(path, name, index):
    ppdm.write(ppdm.read(IRIS).with_class(name), path, force=True)
    assert ppdm.read(path).header.class_index == index
    assert weka_loads(path).classIndex() == (-1 if index is None else index)


@pytest.mark.slow
def test_guarantees_travel_and_gzip_works(tmp_path):
    table = replace(TABLE, guarantees=(GUARANTEE,)).take(np.zeros(150_000, int))
    ppdm.write(replace(table, guarantees=(GUARANTEE,)), tmp_path / "t.xrff.gz")
    back = ppdm.read(tmp_path / "t.xrff.gz")
    assert_same_table(back, table)
    assert back.guarantees == (GUARANTEE,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_written_by_hand_is_read(path, encoding):
    path.write_text(ONE_ROW, encoding)
    table = ppdm.read(path)
    assert table.to_numpy().tolist() == [[1, 0]]
    assert table.header.class_index == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        (">1<", ">one<", 5, ["'x'", "'one'"]),
        ("[a]", "[b]", 5, ["'c'", "'b'"]),
        ("<value>1</value>", "", 5, ["1 values, not 2"]),
        ("<instance>", '<instance type="sparse">', 5, ["index ''", "1 to 2"]),
        ("<instance>", '<instance weight="w">', 5, ["weight 'w'"]),
        ("<value>1</value>", "<cell>1</cell>", 5, ["'cell' inside 'instance'"]),
        ("numeric", "numerc", 2, ["Did you mean 'numeric'?"]),
        ('name="c"', 'name="x"', 1, ["named 'x'"]),
        ("</dataset>", "", 6, ["complete"]),
        ("<dataset", '<!DOCTYPE dataset [<!ENTITY e "1">]><dataset', 1, ["entities"]),
        ("<dataset", '<!DOCTYPE dataset SYSTEM "absent.dtd"><dataset', 1, ["outside DTDs"]),
        ("<dataset", '<?xml version="1.0" encoding="runes"?><dataset', 1, ["UTF-8"]),
        (ONE_ROW, "<dataset/>", 1, ["header"]),
        (ONE_ROW, "", 1, ["broken"]),
    ],
    ids=range(14),
)
def test_a_refusal_names_the_place_and_the_cause(path, old, new, line, words):
    path.write_text(ONE_ROW.replace(old, new))
    assert_refuses(path, line, words)
