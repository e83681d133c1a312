"""Hierarchies: what they make of the labels, as people save them, and when they are refused."""

import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.methods.anonymity.test_mondrian import DAY, cells, released, table_of
from tests.support import assert_refused, run_cli
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.support.errors import Notice

TOWNS = table_of(town=["Paris", "Lyon", "Köln", "Bonn", "Lima", "Lima"])
COUNTRIES = ["France", "France", "Germany", "Germany", "Lima", "Lima"]
TREE = """\
Paris;France;Europe;*
Lyon;France;Europe;*
Köln;Germany;Europe;*
Bonn;Germany;Europe;*
Lima;Peru;America;*
"""


@pytest.fixture
def along(tmp_path):
    """The labels that a hierarchy gives to a table's first attribute."""

    def labels(text, table=TOWNS, **options):
        (path := tmp_path / "tree.csv").write_bytes(
            text if isinstance(text, bytes) else text.encode()
        )
        return cells(released(table, hierarchies={table.header.names[0]: path}, **options).table)

    return labels


@given(st.integers(0, 2**32), st.integers(2, 4), st.sampled_from([None, 2]), st.booleans())
def test_a_label_is_the_lowest_name_above_its_group(tmp_path, seed, k, diversity, close):
    random, above = np.random.default_rng(seed), {}
    for name in "xy":
        lines = [[f"{name}{leaf}"] for leaf in range(random.integers(1, 12))]
        for level in range(random.integers(1, 4)):
            parents = {line[-1]: f"n{level}-{random.integers(4)}" for line in lines}
            lines = [[*line, parents[line[-1]]] for line in lines]
        (tmp_path / f"{name}.csv").write_text("\n".join(map(";".join, lines)))
        above[name] = {line[0]: [*line, "*"] for line in lines} | {None: [None, "*"]}
    rows = random.integers(k, 60)
    columns = {name: [f"{name}0", *random.choice(list(above[name]), rows)] for name in "xy"}
    table = table_of(**columns, s=[0, 1, *random.integers(4, size=rows - 1)])
    demands = {"k": k, "sensitive": "s", "l": diversity, "t": 0.2 if close else None}
    release = released(table, quasi="x,y", hierarchies=tmp_path, **demands).table
    groups = list(zip(cells(release, 0), cells(release, 1), strict=True))
    assert min(Counter(groups).values()) >= k
    for group in set(groups):
        for label, name in zip(group, "xy", strict=True):
            lines = [
                above[name][x] for x, g in zip(columns[name], groups, strict=True) if g == group
            ]
            assert label == next(x for x in lines[0] if all(x in line for line in lines))


def skewed_survey(seed, folder):
    """Six attributes whose values are ever rarer, under trees of two or three levels."""
    random, columns = np.random.default_rng(seed), {}
    shapes = {"a": (48, 0.5), "b": (16, 1), "c": (12, 0.5), "d": (8, 2), "e": (32, 3), "f": (2, 1)}
    for name, (count, skew) in shapes.items():
        shares = random.permutation(np.arange(1.0, count + 1) ** -skew)
        columns[name] = [f"v{x}" for x in random.choice(count, 4000, p=shares / shares.sum())]
        lines = [f"v{x};near{x // 4};far{x // 16}" for x in range(count)]
        (folder / f"{name}.csv").write_text("\n".join(lines))
    return table_of(**columns)


def loss(table, folder):
    """The mean share of a hierarchy's other lines that a cell stands for."""
    shares = []
    for index, name in enumerate(table.header.names):
        lines = (folder / f"{name}.csv").read_text().splitlines()
        under = Counter(label for line in lines for label in [*line.split(";"), "*"])
        shares += [(under[label] - 1) / (len(lines) - 1) for label in cells(table, index)]
    return np.mean(shares)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("k", "most"), [(5, 0.145), (20, 0.27)])
def test_looking_ahead_loses_less_than_the_greatest_gain_does(tmp_path, seed, k, most):
    """Taking the greatest gain at each cut loses over 0.16 and 0.37."""
    table = skewed_survey(seed, tmp_path)
    release = released(table, k=k, quasi="1-6", hierarchies=tmp_path).table
    assert loss(release, tmp_path) < most


def test_rare_rows_borrow_the_rows_that_would_lose_their_label_anyway(tmp_path):
    for name in "xy":
        (tmp_path / f"{name}.csv").write_text("\n".join(f"{value};*" for value in "abc"))
    table = table_of(x=[*"a" * 38, *"abc"], y=[*"a" * 38, *"cba"])
    release = released(table, k=3, quasi="x,y", hierarchies=tmp_path).table
    assert cells(release, 0) == cells(release, 1) == ["a"] * 38 + ["*"] * 3


def test_later_rows_follow_a_branch_and_not_the_rows_that_it_lent(tmp_path):
    (tmp_path / "x.csv").write_text("a;near\nb;near\nc;far")
    table = table_of(x=["a"] + ["b"] * 20 + ["c"])
    first = released(table, hierarchies=tmp_path)
    assert cells(first.table) == ["*"] + ["b"] * 20 + ["*"]
    assert cells(released(table, first.state).table)[1:] == ["b"] * 20 + ["*"]


SAVED = {
    "as ARX saves it": TREE,
    "commas": TREE.replace(";", ","),
    "tabs": TREE.replace(";", "\t"),
    "Excel's UTF-8": "\ufeff" + TREE.replace("\n", "\r\n"),
    "Excel's hint": "sep=;\n" + TREE,
    "old Mac lines": TREE.replace("\n", "\r"),
    "a header": "town;country;continent;all\n" + TREE,
    "a title and blank lines": "Towns of the study\n\n" + TREE + "\n;;;\n",
    "empty columns": "".join(f";{line};;\n" for line in TREE.splitlines()),
    "spaces": TREE.replace(";", " ;\xa0"),
    "quotes": "".join(f'"{line}"\n' for line in TREE.replace(";", '";"').splitlines()),
    "a decomposed accent": TREE.replace("ö", "o\u0308"),
    "no root": TREE.replace(";*", ""),
    "repeated lines": TREE * 2,
    "another order": "\n".join(sorted(TREE.splitlines())),
    "spare lines": TREE + "Nice;France;Europe;*\nOslo;Norway;Europe;*\n",
    "a level filled by repeating": TREE.replace("Peru", "Lima"),
    "a level filled by a star": TREE.replace("Peru;America", "*;*"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_hierarchy_is_read_as_people_save_it(along, text):
    assert along(text) == COUNTRIES


@pytest.mark.parametrize(
    ("text", "values", "labels"),
    [
        ("1;[0, 5[;*\n2;[0, 5[;*\n7;[5, 10[;*\n", [1, 2, 7, 7], ["[0, 5["] * 2 + ["7"] * 2),
        ("1;[0, 5[\n2;[0, 5[\n", [1, 2], ["[0, 5["] * 2),
        ("1,5;low;*\n2,5;low;*\n", [1.5, 2.5], ["low"] * 2),
        ("1.0,low\n02,low\n", [1, 2], ["low"] * 2),
        ("1.250;low\n2.500;low\n", [1250, 2500], ["low"] * 2),
        ("1.250;low\n2.500;low\n", [1.25, 2.5], ["low"] * 2),
        ("0.3;a\n0.30000000000000004;b\n", [0.1 + 0.2] * 2, ["0.30000000000000004"] * 2),
        ("02139;021**\n02141;021**\n", ["02139", "02141"], ["021**"] * 2),
    ],
)
def test_numbers_are_matched_by_value(along, text, values, labels):
    assert along(text, table_of(x=values)) == labels


@pytest.mark.parametrize("days", [("01/02/1970", "03/02/1970"), ("1970-02-01", "1970-02-03")])
def test_dates_are_matched_in_their_own_pattern_or_in_iso(along, days):
    header = Header("r", (Attribute("seen", Kind.DATE, date_pattern="dd/MM/yyyy"),))
    table = ppdm.Table(header, Columns.of([np.array([31.0, 33.0]) * DAY]))
    assert along("".join(f"{day};February\n" for day in days), table) == ["February"] * 2


@pytest.mark.parametrize(("line", "label"), [("", "*"), ("?;odd\n", "odd"), (";odd\n", "odd")])
def test_a_missing_value_is_under_the_root_unless_it_has_a_line(along, line, label):
    assert along(f"a;odd\nb;odd\n{line}", table_of(x=["a", None])) == [label] * 2


def test_one_name_for_two_nodes_gives_two_labels(along):
    table = table_of(x=["Other", "Other", "Farming", "Fishing"])
    labels = along("Other;Other\nFarming;Other\nFishing;Other\n", table)
    assert labels == ["Other"] * 2 + ["Other (level 1)"] * 2


@pytest.mark.parametrize("name", ["15-19", "15 \u2013 19", "[15, 19]", "[15..19]", "15 to 19"])
def test_a_range_that_is_untrue_of_its_value_gets_a_notice(along, name):
    text = f"15;{name};*\n19;{name};*\n20;{name};*\n"
    with pytest.warns(Notice, match="line 3, puts '20' under .* not true of it"):
        along(text, table_of(x=[19, 20]))
    with warnings.catch_warnings(action="error", category=Notice):
        assert along(text, table_of(x=[15, 19])) == [name] * 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            TREE.replace("Lima;", "Cusco;"),
            r"no line for 'Lima'.*Add a line such as 'Lima;\*;\*;\*'",
        ),
        (TREE.replace("Lima;", "lima;"), "no line for 'Lima' of 'town'. The file has 'lima'"),
        (TREE.replace("Peru;", ""), "line 5: a line needs 4 names.*has 3. Repeat a name"),
        (TREE.replace("Peru", ""), "line 5: a line needs 4 names.*has 3"),
        (TREE.replace("Peru", "Lima;Peru"), "line 5: a line needs 4 names.*has 5"),
        (TREE + "Paris;Texas;America;*", "'Paris' is under 'France' on line 1, and under 'Texas'"),
        (TREE + "Cayenne;France;America;*", "'France' is under 'Europe'.*Give it one parent"),
        ("", "is no hierarchy. It needs lines such as"),
        ("Paris\nLyon\n", "is no hierarchy"),
        (TREE.encode("cp1252"), "not UTF-8 text. Save it as CSV UTF-8"),
        (TREE.encode("utf-16"), "not UTF-8 text"),
        ("a;" * 100 + "*", "101 levels, over the limit of 100"),
    ],
)
def test_a_refusal_says_why_and_what_would_work(along, text, reason):
    with pytest.raises(ppdm.DataError, match=reason) as refusal:
        along(text)
    assert "tree.csv" in str(refusal.value)


def test_the_line_that_a_refusal_suggests_works(along):
    with pytest.raises(ppdm.DataError, match=r"no line for '7\.5' of 'x'.*'7\.5;\*;\*'"):
        along("1;low;*\n", table_of(x=[1, 7.5]))
    assert along("1;low;*\n7.5;*;*\n", table_of(x=[1, 7.5])) == ["*"] * 2


@pytest.mark.parametrize(
    "name", ["town.csv", "Town.CSV", "town_hierarchy.txt", "study_hierarchy_town.csv"]
)
def test_a_file_is_found_by_its_name(tmp_path, name):
    for file in (name, "._town.csv", "~$town.csv", "home_town.csv"):
        (tmp_path / file).write_text(TREE if file == name else "", encoding="utf-8")
    for given_as in (tmp_path, tmp_path / name, f"town = {tmp_path / name}"):
        assert cells(released(TOWNS, hierarchies=given_as).table) == COUNTRIES


def test_an_attribute_without_a_file_gets_a_notice_and_ranges(tmp_path):
    (tmp_path / "town.csv").write_text(TREE, encoding="utf-8")
    with pytest.warns(Notice, match="no hierarchy for 'age'"):
        table = released(
            table_of(town=["Paris", "Lyon"], age=[3, 4]), quasi="1-2", hierarchies=tmp_path
        ).table
    assert (cells(table, 0), cells(table, 1)) == (["France"] * 2, ["[3..4]"] * 2)


@pytest.mark.parametrize(
    ("hierarchies", "reason"),
    [
        ("twn=two/town.csv", "not a quasi-identifier. Did you mean 'town'"),
        ("town=", "names no file"),
        ("town=a.csv,town=b.csv", "names 'town' twice"),
        ("town=gone.csv", "gone.csv"),
        ("gone", "gone"),
        ("none", "No file at none is named for a quasi-identifier"),
        ("two", "Both .* are named for 'town'"),
    ],
)
def test_files_that_cannot_be_matched_are_refused(tmp_path, monkeypatch, hierarchies, reason):
    monkeypatch.chdir(tmp_path)
    for file in ("none/city.csv", "two/town.csv", "two/town.txt"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(TREE, encoding="utf-8")
    with pytest.raises(ppdm.PPDMError, match=reason):
        released(TOWNS, hierarchies=hierarchies)


def test_the_command_line_refuses_in_one_line_and_writes_nothing(tmp_path):
    ppdm.write(TOWNS, tmp_path / "in.arff")
    (tmp_path / "town.csv").write_text(TREE.replace("Lima", "Cusco"), encoding="utf-8")
    command = ["protect", "mondrian", "in.arff", "-o", "out.arff", "--quasi", "town"]
    assert_refused(run_cli(*command, "--hierarchies", ".", cwd=tmp_path), "no line for 'Lima'")
    assert not (tmp_path / "out.arff").exists()
