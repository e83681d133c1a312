import gzip
import io
import random

import pytest

import weka_ppdm as ppdm
from tests.formats.oracle import assert_weka_reads, weka_instances
from tests.formats.strategies import ROWS_HEADER, random_rows
from tests.support import ROOT
from weka_ppdm.formats.arff import blocks
from weka_ppdm.support.errors import DataError, Notice

HEADER = "@relation r\n@attribute age numeric\n@attribute fruit {fig,pear}\n"
HEADER += "@attribute note string\n@data\n"
BAGS = "@relation r\n@attribute b relational {2}\n@attribute x numeric\n@attribute s string\n"
BAGS += "@end B\n@data\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "in.arff"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        HEADER,
        HEADER + "{}\n{0 1,1 pear}{2}\n1,fig,?{.5}\n{'0' ?, 2 late},{NaN}\n{+2 later}\n",
        BAGS + "'1,a\\n{0 2},{3}'\n\"{1 b}\\n{}\" {2}\n''\n?\n{}\n",
        "@relation r\n@attribute d date {2}\n@attribute e DATE 'd MMM yy Z' {3} note\n@data\n"
        "2001-2-3T4:05:06,'1 jan 99 +0100'\n{}\n",
        HEADER.strip(),
        HEADER.strip() + " 1,fig,first\n2,pear,second",
        HEADER.strip() + "% comment\n1 fig\tx,\n\n,2,,pear, 'y'% it's\n%\n",
        HEADER + "?,?,?\nNaN,fig,'?'\n1,fig,''\n",
        HEADER + r"""1,fig,'\a\b\f\n\r\t\v\101\7\477\q\u0041\\\'"%{,}'""",
        HEADER + "1,fig,'two\\\nlines'\n2,fig,back\\slash\n3,fig,no\xa0break\u2028é😀\n",
        HEADER
        + "".join(
            f"{n},fig,x\n" for n in ["1d", "2.F", ".5", "+1E-2", "0x1.8p3", "0x1p9999", "' 7 '"]
        ),
        (HEADER + "1,fig,x\n2,pear,y\n").replace("\n", "\r"),
        (HEADER + "1,fig,x\n2,pear,y\n").replace("\n", "\r\n"),
        "@RELATION 'a b'\n@Attribute \"x y\" INTEGER [0,9] it's whole\n@DATA\n2.7\n",
        "@relation r\n@attribute c{ a b,?,'',\"}\" }\n@attribute e {}\n@data\n'?',?\n'',?\n",
        b"% Jos\xe9 saved this comment as Latin-1\n" + HEADER.encode() + b"1,fig,x % caf\xe9\n",
    ],
)
def test_we_read_what_weka_reads(saved, content):
    path = saved(content)
    assert_weka_reads(path, ppdm.read(path))


@pytest.mark.slow
def test_whatever_we_accept_of_damaged_rows_weka_reads_alike(saved):
    generator, accepted = random.Random(0), 0
    for _ in range(1500):
        rows = random_rows(generator)
        try:
            table = ppdm.read(saved(ROWS_HEADER + rows))
        except DataError:
            continue
        assert_weka_reads(saved(ROWS_HEADER + rows.replace("inf", "Infinity")), table)
        accepted += 1
    assert accepted > 400


def test_samples_are_what_weka_reads():
    for name, rows in {"iris": 150, "wine": 178}.items():
        table = ppdm.read(ROOT / "arff" / f"{name}.arff")
        assert len(table) == rows
        assert_weka_reads(ROOT / "arff" / f"{name}.arff", table)


@pytest.mark.slow
def test_public_files_are_what_weka_reads(public_data, tmp_path):
    weka_misreads = {"doubled-quote", "latin1", "midword-pct", "midword-quote", "unclosed"}
    weka_misreads |= {"extra-one", "extra-two", "extra-three", "date-tail", "date-unquoted-fmt"}
    weka_refuses = {"bom", "num-inf", "num-nan"}
    agreed = 0
    for folder in ("rd", "arff-corpus", "arff-cases"):
        for path in (public_data / folder).rglob("*.arff"):
            try:
                table = ppdm.read(path)
            except DataError as error:
                expected = path.stem in weka_misreads
                assert expected or weka_instances(path) is None, error
                continue
            assert path.stem not in weka_misreads
            if path.stem not in weka_refuses:
                assert_weka_reads(path, table)
                ppdm.write(table, tmp_path / "copy.arff", force=True)
                assert_weka_reads(tmp_path / "copy.arff", table)
                agreed += 1
    assert agreed > 100


def test_a_byte_order_mark_and_the_numbers_of_python_are_read(saved):
    table = ppdm.read(saved("\ufeff" + HEADER + "inf,fig,x\n-Inf,fig,x\nnan,fig,x\n"))
    assert str(table.columns[0].tolist()) == "[inf, -inf, nan]"


@pytest.mark.parametrize("good_rows", [1, 300_000])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1_0,fig,x", ["'age'", "'1_0'", "not a number"]),
        ("1,paer,x", ["'fruit'", "'paer'", "Did you mean 'pear'?"]),
        ("1,,x", ["2 of 3 values", "'note'"]),
    ],
)
def test_a_bad_row_is_found_by_either_parser(saved, good_rows, row, words):
    path = saved(HEADER + "1,fig,x\r\n" * good_rows + row + "\n1,fig,x\n")
    assert_refuses(path, 6 + good_rows, words)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (HEADER + "1,fig,two words", 6, ["4 values", "'words'", "'note'"]),
        (HEADER + "1,fig,50%off", 6, ["'note'", "'50%off'", "comment"]),
        (HEADER + "1,fig,'open\n2,fig,x'", 6, ["'note'", "'open'", "never closed"]),
        (HEADER + "1,'fig''x'", 6, ["'fruit'", "A quote splits"]),
        (HEADER + "1,fig,'a\\\nb'\r\r'?',fig,x", 9, ["'age'", "bare ?"]),
        (HEADER + "\u0661,fig,x", 6, ["'age'", "not a number"]),
        (HEADER + "1,f{i}g,x", 6, ["'fruit'", "Quote the value"]),
        (HEADER.encode() + b"1,fig,caf\xe9", 6, ["'note'", "UTF-8"]),
        (HEADER + "{0 1", 6, ["must end with }"]),
        (HEADER + "{0 1, 2}", 6, ["a value after each index"]),
        (HEADER + "{1 fig, 0 1}", 6, ["0 follows 1"]),
        (HEADER + "{3 1}", 6, ["'3'", "0 to 2"]),
        (HEADER + "{2 50%off}", 6, ["'50%off}'"]),
        (HEADER + "1,fig,x,{heavy}", 6, ["weight 'heavy'"]),
        (HEADER + "1,fig,x,{2} 3", 6, ["Only a weight"]),
        (HEADER.replace("string", "date") + "1,fig,2001-02-30T00:00:00", 6, ["'note'", "02-30"]),
        (HEADER.replace("string", "date yyyyTHH"), 4, ["'note'", "field 'T'"]),
        (HEADER.replace("string", "relational"), 5, ["@end 'note'"]),
        (BAGS + "'1,a\\nz,b'", 7, ["'b', row 2", "'x'", "'z'"]),
        (HEADER.replace("pear}", "pear} {x}"), 3, ["'fruit'", "weight 'x'"]),
        (HEADER.replace("string", "strng"), 4, ["'note'", "Did you mean 'string'?"]),
        (HEADER.replace(" string", ""), 4, ["a name and a type"]),
        (HEADER.replace("note", "age"), 4, ["named 'age'"]),
        (HEADER.replace("pear", "fig"), 3, ["'fig' twice"]),
        (HEADER.replace("pear}", "\npear}"), 3, ["'fruit'", "}"]),
        (HEADER.replace("fig,pear", "men's,women's"), 3, ["A quote splits"]),
        (HEADER.replace("@data", "@datas"), 5, ["'@datas'"]),
        (HEADER.removesuffix("\n@data\n"), 4, ["ends before its @data"]),
        ("@relation r\n@data\n", 2, ["No attribute"]),
        ("@relation two words\n", 1, ["one name"]),
        ("", 1, ["empty"]),
        ("age,fruit\n1,fig\n", 1, ["@relation", "'age'"]),
        (b"PK\x03\x04\x1b\xff'", 1, ["@relation"]),
        (HEADER.encode("utf-16"), 1, ["UTF-16"]),
        (gzip.compress(HEADER.encode(), mtime=0), 1, ["gzip"]),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(saved, content, line, words):
    assert_refuses(saved(content), line, words)


def assert_refuses(path, line, words):
    with pytest.raises(DataError) as caught:
        ppdm.read(path)
    message = str(caught.value)
    assert message.startswith(f"{path}, line {line}: ")
    assert message.isprintable()
    for word in words:
        assert word in message


def test_a_file_may_turn_sparse_after_many_dense_blocks(saved):
    rows = 1_000_000
    table = ppdm.read(saved(HEADER + "2,pear,first\n" * rows + "{0 3},{2}\n{2 last}\n"))
    assert table.columns.sparse.nnz == 2 * rows + 1
    ends = table.take(slice(rows - 1, None))
    assert ends.to_numpy().tolist() == [[2, 1], [3, 0], [0, 0]]
    assert ends.columns[2].tolist() == ["first", "first", "last"]
    assert ends.weights.tolist() == [1, 2, 1]


def test_an_omitted_string_may_be_given_blocks_later(saved):
    table = ppdm.read(saved(HEADER + "{}\n" + f"%{'-' * 999}\n" * 9000 + "1,fig,late\n"))
    assert table.columns[2].tolist() == ["late", "late"]


def test_a_cut_relation_name_is_only_a_notice(saved):
    with pytest.warns(Notice, match="line 1: The % in 'top10%'"):
        table = ppdm.read(saved(HEADER.replace("@relation r", "@relation top10%")))
    assert table.header.relation == "top10"


@pytest.mark.parametrize("size", range(2, 14))
def test_blocks_end_between_rows_and_know_their_line(size):
    data = b"one\r\ntwo\rthree\n'fo\\\nur'\r\n\r\nfive\r" * 3
    before = b""
    for block in blocks.read_blocks(io.BytesIO(data), "f", size):
        assert block.start.line == len(before.splitlines()) + 1
        assert not before.endswith(b"\\\n")
        assert not (before.endswith(b"\r") and block.data.startswith(b"\n"))
        before += block.data
    assert before == data


def test_an_endless_line_is_refused(saved):
    assert_refuses(saved(HEADER.encode() + b"x" * (137 << 20)), 6, ["128 MiB"])
