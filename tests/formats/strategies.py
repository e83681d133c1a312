"""Generated tables, and generated rows as people and programs spell them."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table

AWKWARD = [*"?,% '\"\\{}\n\r\t\0\x1e\x1f\x7f\x85\xa0\ufeffé😀n7+", ".0", "inf", "@data", "x^"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join) | st.text(max_size=6)
numbers = st.floats() | st.integers(-99, 99).map(float) | st.floats(-1e-4, 1e-4)


@st.composite
def tables(draw):
    size = draw(st.integers(0, 6))
    attributes, columns = [], []
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from([Kind.NUMERIC, Kind.NOMINAL, Kind.STRING]))
        labels = draw(st.lists(texts, max_size=4, unique=True)) if kind is Kind.NOMINAL else []
        values = {
            Kind.NUMERIC: numbers,
            Kind.NOMINAL: st.sampled_from([np.nan, *range(len(labels))]),
            Kind.STRING: texts | st.none(),
        }[kind]
        attributes.append(Attribute(name, kind, tuple(labels)))
        column = draw(st.lists(values, min_size=size, max_size=size))
        columns.append(np.array(column, dtype=object if kind is Kind.STRING else float))
    return Table(Header(draw(texts), tuple(attributes)), Columns.of(columns))


# Each pattern, with the milliseconds between the dates that it can hold.
_DATE_STEPS = {None: 1000, "dd.MM.yyyy": 86_400_000, "EEE d MMM yyyy, hh:mm:ss.SSS a Z": 1}
_weights = st.sampled_from([1.0, 1.0, 0.0, 2.0, 0.1, 1e-9])


@st.composite
def _headers(draw, relation, words, depth):
    attributes = []
    for name in draw(st.lists(words, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from([kind for kind in Kind if depth or kind != Kind.RELATIONAL]))
        attribute = Attribute(name, kind, weight=draw(_weights))
        if kind is Kind.NOMINAL:
            labels = tuple(draw(st.lists(words, max_size=4, unique=True)))
            attribute = replace(attribute, labels=labels, labels_inferred=draw(st.booleans()))
        elif kind is Kind.DATE:
            attribute = replace(attribute, date_pattern=draw(st.sampled_from(list(_DATE_STEPS))))
        elif kind is Kind.RELATIONAL:
            attribute = replace(attribute, nested=draw(_headers(name, words, depth - 1)))
        attributes.append(attribute)
    return Header(relation, tuple(attributes))


@st.composite
def _rows_of(draw, header, words, sparse):
    size, columns = draw(st.integers(0, 4)), []
    for attribute in header.attributes:
        step = _DATE_STEPS[attribute.date_pattern]
        dates = st.integers(-(3 * 10**13) // step, 10**14 // step).map(step.__mul__)
        values = {
            Kind.NUMERIC: numbers,
            Kind.NOMINAL: st.sampled_from([np.nan, *range(len(attribute.labels))]),
            Kind.STRING: words | st.none(),
            Kind.DATE: dates | st.just(np.nan),
            Kind.RELATIONAL: _rows_of(attribute.nested, words, sparse) | st.none(),
        }[attribute.kind]
        column = draw(st.lists(values, min_size=size, max_size=size))
        columns.append(np.fromiter(column, object if attribute.holds_objects else float))
    held = Columns.of(columns)
    if sparse and draw(st.booleans()):
        held = held.as_sparse(header.of_kind(Kind.STRING, Kind.RELATIONAL))
    weights = draw(st.none() | st.lists(_weights, min_size=size, max_size=size).map(np.array))
    return Table(header, held, weights)


@st.composite
def tables_of_every_kind(draw, words=texts, depth=2, sparse=True):
    return draw(_rows_of(draw(_headers(draw(words), words, depth)), words, sparse))


def inferred_marks(header):
    return [
        inferred_marks(one.nested) if one.nested else one.labels_inferred
        for one in header.attributes
    ]


ROWS_HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,'b c','?','d,e'}\n"
ROWS_HEADER += "@attribute s string\n@attribute y numeric\n@data\n"
_NUMBERS = ["1", "-2.5", "+.5", "1e3", "7.", "?", "NaN", "-Infinity", "inf", "1e999", "-0"]
_LABELS = ["a", "'a'", '"a"', "'b c'", '"b c"', "'?'", "?", "'d,e'", r"'\141'"]
_STRINGS = ["w", "''", "?", "'?'", "w?", "'a,?,b'", r"'it\'s'", '"it\'s"', r"'\\'", "'5 %'", "é"]
_GAPS = [","] * 8 + [", ", " ", "\t", " ,", ",,"]
_ENDS = ["\n"] * 8 + [
    "\r\n",
    "\r",
    ",\n",
    "\n\n",
    " % note\n",
    "\n% it's\n",
    "\n ",
    ",{2}\n",
    " {.5}\n",
]
_DAMAGE = [*"?,% '\"\\{}\n\r\t\0\x1fde_x.-#\ufeff", "\\\n", "{2}", ",1", "nan(1)", "", ""]


def random_rows(random):
    """Valid rows, of which some are then damaged."""
    text = ""
    for _ in range(random.randint(1, 3)):
        for choices in (_NUMBERS, _GAPS, _LABELS, _GAPS, _STRINGS, _GAPS, _NUMBERS, _ENDS):
            text += random.choice(choices)
    for _ in range(random.choice([0, 1, 1, 2])):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(_DAMAGE) + text[at + random.randint(0, 2) :]
    return text
