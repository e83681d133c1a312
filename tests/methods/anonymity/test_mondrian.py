"""Mondrian's labels, its cuts and its later rows. test_anonymity.py counts its k, l and t."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.methods.anonymity.test_anonymity import awkward
from tests.support import assert_same_table, run_cli
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind

ADULT_QUASI = "age,workclass,education,marital-status,occupation,race,sex,native-country"
MEMBER = re.compile(r'"(?:[^"\\]|\\.)*"|[^, ][^,]*')
DAY = 86_400_000


def table_of(**columns):
    """Text makes a nominal attribute. None is missing."""
    attributes, values = [], []
    for name, cells in columns.items():
        labels = tuple(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
        attributes.append(Attribute(name, Kind.NOMINAL if labels else Kind.NUMERIC, labels))
        values.append(np.array([labels.index(x) if x in labels else x for x in cells], float))
    return ppdm.Table(Header("r", tuple(attributes)), Columns.of(values))


def cells(table, index=0):
    labels = table.header.attributes[index].labels
    return [None if x != x else labels[int(x)] if labels else x for x in table.columns[index]]


def released(table, state=None, **options):
    method = ppdm.Mondrian(**{"k": 2, "quasi": "1", **options})
    return method.protect(table, shuffle=False, state=state)


def members(label):
    """A label as docs/anonymity.md explains it, with None for missing."""
    if label is None or not label.startswith("{"):
        return {label}
    words = MEMBER.findall(label[1:-1])
    return {None if x == "?" else json.loads(x) if x.startswith('"') else x for x in words}


def assert_true_and_tight(attribute, label, values):
    named = members(label)
    if attribute.kind is Kind.NOMINAL:
        assert named == values
        return
    assert (None in named) == (None in values)
    if known := values - {None}:
        (text,) = named - {None}
        read = (
            float if attribute.kind is Kind.NUMERIC else lambda x: np.datetime64(x, "ms").view(int)
        )
        ends = [read(end) for end in text[1:-1].split("..")]
        assert (ends[0], ends[-1]) == (min(known), max(known))
    else:
        assert label is None


def assert_labels_fit(table, release, quasi, folder):
    ppdm.write(release, folder / "out.arff", force=True)
    read, source = ppdm.read(folder / "out.arff"), table.take(release.source_rows)
    groups = list(zip(*(cells(read, index) for index in quasi), strict=True))
    for place, index in enumerate(quasi):
        values = {group: set() for group in groups}
        for group, value in zip(groups, cells(source, index), strict=True):
            values[group].add(value)
        for group, held in values.items():
            assert_true_and_tight(table.header.attributes[index], group[place], held)
        assert set(read.header.attributes[index].labels) == set(cells(read, index)) - {None}


@pytest.mark.slow
@given(awkward(), st.sampled_from([None, 0.3]))
def test_every_label_is_true_of_its_rows_and_no_wider(tmp_path, case, t):
    k, table = case
    release = ppdm.Mondrian(k=k, sensitive="secret", t=t, seed=1).protect(table)
    assert_labels_fit(table, release, range(3), tmp_path)


@given(st.lists(st.none() | st.text('ab{}",? \\', max_size=4), min_size=2, max_size=12))
def test_no_text_passes_for_a_set_or_for_a_missing_value(tmp_path, texts):
    table = table_of(x=[*texts, "a"])
    assert_labels_fit(table, released(table), [0], tmp_path)


def test_labels_look_as_the_manual_says():
    numbers = table_of(x=[-2.5, -1, 700, 700, 5000, None])
    assert cells(released(numbers).table)[::2] == ["[-2.5..-1]", "[700]", "{[5000], ?}"]
    assert cells(released(table_of(x=[1, 1, None, None])).table) == ["[1]", "[1]", None, None]
    towns = table_of(x=["Rome", "Rome", "Oslo", "Washington, DC"])
    assert cells(released(towns).table)[::2] == ["Rome", '{Oslo, "Washington, DC"}']


@pytest.mark.parametrize(
    ("end", "label"),
    [
        (DAY, "[1970-01-01..1970-01-02]"),
        (60_000, "[1970-01-01T00:00:00..1970-01-01T00:01:00]"),
        (1, "[1970-01-01T00:00:00.000..1970-01-01T00:00:00.001]"),
    ],
)
def test_a_date_is_as_exact_as_its_rows_need(end, label):
    header = Header("r", (Attribute("seen", Kind.DATE, date_pattern="dd/MM/yyyy"),))
    table = ppdm.Table(header, Columns.of([np.array([0.0, end])]))
    assert cells(released(table).table) == [label] * 2


@pytest.mark.parametrize("k", [2, 5, 9])
def test_distinct_rows_end_in_groups_too_small_to_cut(k):
    x, y = np.random.default_rng(k).lognormal(size=(2, 1000))
    release = released(table_of(x=x, y=y), k=k, quasi="x,y")
    sizes = Counter(map(tuple, release.table.to_numpy())).values()
    assert k <= min(sizes) <= max(sizes) < 2 * k and np.mean(list(sizes)) < 1.2 * k


def test_a_rare_value_widens_the_labels_of_only_k_rows():
    release = released(table_of(x=["usual"] * 99 + ["rare"]), k=5)
    assert Counter(cells(release.table)) == {"usual": 95, "{usual, rare}": 5}


def test_the_rows_that_join_a_rare_one_are_not_the_tables_first_or_last():
    labels = cells(released(table_of(x=["usual"] * 99 + ["rare"]), k=9).table)
    joined = [row for row, label in enumerate(labels[:-1]) if label != "usual"]
    assert np.ptp(joined) > 30


def test_the_search_stops_only_where_l_or_t_stops_it():
    table = table_of(x=range(12), s=list("aabb" * 3))
    assert len(set(cells(released(table).table))) == 6
    assert len(set(cells(released(table, sensitive="s", l=2).table))) > 2
    assert len(set(cells(released(table, sensitive="s", t=0).table))) > 2
    table = table_of(x=range(12), s=list("a" * 6 + "b" * 6))
    assert set(cells(released(table, sensitive="s", l=2).table)) == {"[0..11]"}


def test_distinct_rows_that_come_again_get_their_own_labels():
    random = np.random.default_rng(0)
    table = table_of(x=random.normal(size=300), y=random.normal(size=300))
    first = released(table, k=4, quasi="x,y")
    assert_same_table(released(table, first.state, k=4, quasi="x,y").table, first.table)


@pytest.mark.slow
@given(awkward(), awkward())
def test_any_later_row_gets_the_labels_of_one_group(case, other):
    (k, table), (_, later) = case, other
    first = released(table, k=k, quasi="1-3")
    second = released(later, first.state, k=k, quasi="1-3")
    assert second.table.header == first.table.header and second.guarantees[-1].model == "none"
    ours, theirs = (
        set(zip(*(cells(one.table, index) for index in range(3)), strict=True))
        for one in (second, first)
    )
    assert ours <= theirs


def test_a_later_value_goes_to_the_nearest_range_or_to_the_rare_labels():
    state = released(table_of(x=[1, 2, 10, 11, None, None])).state
    later = released(table_of(x=[-1e300, 5, 7, 1e300, None]), state).table
    assert cells(later) == ["[1..2]", "[1..2]", "[10..11]", "[10..11]", None]
    table = table_of(x=[*"aaabbbcd", "unseen"])
    later = released(table, released(table.take(slice(8))).state).table
    assert cells(later) == [*"aaabbb", *["{c, d}"] * 3]


def test_a_numeric_class_is_covered_and_a_nominal_one_is_not():
    for last, protected in [([1, 2], ("x", "y")), (["a", "b"], ("x",))]:
        table = table_of(x=[1, 2], y=last)
        table = replace(table, header=replace(table.header, class_index=1))
        assert released(table, quasi=None).guarantees[-1].protected == protected


@pytest.mark.slow
def test_a_state_needs_no_hierarchy_file_and_names_none(tmp_path):
    tree, state = tmp_path / "secret-place.csv", tmp_path / "state"
    tree.write_text("Paris;France;*\nLyon;France;*\nBonn;Germany;*\nUlm;Germany;*\n")
    (tmp_path / "train.csv").write_text("town,ill\nParis,y\nLyon,n\nBonn,y\nUlm,n\n")
    (tmp_path / "test.csv").write_text("town,ill\nUlm,y\nParis,n\n")
    options = ["--k", 2, "--hierarchies", f"town={tree}", "--save-state", state]
    first = run_cli("protect", "mondrian", "train.csv", "-o", "a.arff", *options, cwd=tmp_path)
    assert first.returncode == 0, first.stderr
    assert tree.stem not in first.stdout + (tmp_path / "a.arff").read_text()
    assert tree.stem not in str(ppdm.State.from_bytes(state.read_bytes(), "state").options)
    tree.unlink()
    options = ["--state", state, "--keep-order"]
    second = run_cli("protect", "mondrian", "test.csv", "-o", "b.arff", *options, cwd=tmp_path)
    assert second.returncode == 0, second.stderr
    assert cells(ppdm.read(tmp_path / "b.arff")) == ["Germany", "France"]


def test_adult_along_its_hierarchies(public_data):
    folder = public_data / "microdata"
    table = ppdm.read(folder / "adult-missing.arff.gz")
    release = released(table, k=5, quasi=ADULT_QUASI, hierarchies=folder / "hierarchies")
    for index in table.header.find(ADULT_QUASI):
        file = folder / "hierarchies" / f"adult_hierarchy_{table.header.names[index]}.csv"
        above = {x.split(";")[0]: x.split(";") for x in file.read_text().splitlines()}
        for value, label in set(zip(cells(table, index), cells(release.table, index), strict=True)):
            text = f"{value:g}" if isinstance(value, float) else value
            assert label in (above | {None: [None, "*"]})[text]
    sizes = Counter(map(bytes, release.table.to_numpy(ADULT_QUASI))).values()
    assert min(sizes) >= 5 and sum(sizes) == len(table) and len(sizes) > len(table) / 8
