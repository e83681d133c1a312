"""What people type: options, plans and hierarchies."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from scripts.fuzz.samples import table
from scripts.fuzz.target import Target, no_refusal, of_text, saved
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.options import options_of
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.dates.widening import first_lossless
from weka_ppdm.formats.hierarchies.reader import read_hierarchy
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.methods.anonymity.generalise.method import Generalisation
from weka_ppdm.methods.anonymity.generalise.wishes import wishes_for
from weka_ppdm.methods.cooperative.group import Address
from weka_ppdm.methods.differential.conditions import row_filter, rules_text
from weka_ppdm.methods.differential.queries.query import Query
from weka_ppdm.methods.differential.synthetic.rules import Rules
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.support.errors import DataError
from weka_ppdm.workflows.plans import coarsening, derivation
from weka_ppdm.workflows.plans.parsing import read_plan

_INSTANTS = np.array([0, 1_700_000_000_123, -12_219_292_800_001, -7e13, 3e14])
_MORE = Attribute("years"), Attribute("seen", Kind.DATE)
_PLAN = """version = 1
input = "in/a.csv"
output = "out.arff"
report = "out.html"
class = "ill"
clusters = 3
shared = ["name"]
checked = ["born"]
[reading]
encoding = "cp1252"
separator = ";"
decimal = ","
missing = "NA"
header-row = 2
sheet = 1
types = {born = "date:dd.MM.yyyy"}
[roles]
name = "identifier"
born = "quasi-identifier"
ill = "sensitive"
[coarsen]
born = "year"
[[steps]]
"""
_STEPS = (
    'method = "mondrian"\nk = 5\nl = 2\nt = 0.3\nhierarchies = {born = "b.csv"}\n',
    'method = "dp-synthetic"\nepsilon = 1.0\nbounds = {born = [0, 9]}\nlabels = {ill = ["a", "b"]}',
    'method = "rd"\nclusters = 2\nattributes = ["born"]\nseed = 1\n[[steps]]\nmethod = "noise"\n',
)
_LINKED_PLAN = b"""version = 2
person = "id"
key = "a.key"
max-withheld = 0.2
purpose = "a study"
recipient-report = "c.html"
[[analyses]]
counts = ["age", "pay"]
[[analyses]]
title = "Pay"
regression = "pay"
on = "age"
[[steps]]
method = "generalise"
levels = {age = "1:2 x3", pay = "0"}
[[tables]]
name = "people"
input = "a.csv"
output = "b.csv"
roles = {id = "pseudonym", born = "drop", pay = "quasi-identifier"}
coarsen = {pay = "bands of 2.5, top 90"}
[[tables]]
name = "visits"
input = "c.csv"
output = "d.csv"
links = {who = "people.id"}
roles = {who = "pseudonym", seen = "other", age = "quasi-identifier"}
derive = {age = "years from born to seen"}
coarsen = {seen = "shift", age = "level 1 of age.csv"}
"""
# The first byte of an input chooses the attribute.
_HIERARCHIES = (
    b"\x0031;30-39;*\n45;40-49;*\n62;[60, 70[;*\n?;*;*\n",
    b'\x01town,land,all\r\nParis,France,*\r\n"Le Mans",France,*\r\nBonn,*,*\r\n',
    b"\x021994-02-28;1990s;*\n1980-12-31;1980s;*\n1963-07-01;1960s;*\n",
    b"\x0228.02.1994\t1990s\n31.12.1980\t1980s\n01.07.1963\t1960s\n",
)


def _dates(text: str) -> None:
    """A pattern, and on the next line a date."""
    spelling, _, date = text.partition("\n")
    pattern = DatePattern(spelling)
    spelled = pattern.format_all(_INSTANTS)
    assert spelled == [pattern.format(ms) for ms in _INSTANTS]
    with no_refusal():
        holding = first_lossless([pattern], _INSTANTS)
        assert (holding.parse_all(holding.format_all(_INSTANTS)) == _INSTANTS).all()
    for one in filter(None, [*spelled, date]):
        with suppress(DataError):
            (ms,) = pattern.parse_all([one])
            with no_refusal():
                assert ms == pattern.parse(one)
    pattern.parse(date)


def _ranges(text: str) -> None:
    header = table().header
    found = header.find(text)
    with no_refusal():
        assert found and header.find(header.names_at(found)) == found


def _checked(option: str, text: str) -> str:
    """An option's one text, which must stand for itself."""
    declared = options_of(Query)[option]
    canonical: str = declared.checked(text)
    with no_refusal():
        assert declared.checked(canonical) == canonical
    return canonical


def _bounds(text: str) -> None:
    low, high = public.bounds_for(_checked("bounds", text), table().header, [0, 2])
    assert not (low >= high).any()


def _labels(text: str) -> None:
    Binning().keys_for(table().header, [1, 3], _checked("labels", text))


def _bins(text: str) -> None:
    bins = _checked("bins", text)
    for key in Binning(bins=bins, bounds="0:1e12").keys_for(table().header, [0, 2], None):
        assert key.places(table().columns[key.index]).max() <= len(key.labels)


def _rule(text: str) -> None:
    header = replace(table().header, attributes=(*table().header.attributes, *_MORE))
    age, _, born, *_ = columns = list(table().columns)
    rows = Table(header, Columns.of([*columns, age / 3, born + 1e9]))
    rules = Rules.of(rules_text(text.split("\n")), header)
    assert len(rules.obeyed_by(rows)) == len(rows)
    limits = np.full((2, len(header.names)), np.nan)
    rules.with_differences(LocalSource.of(rows), limits)[0].collect("Subtracting")


def _levels(text: str) -> None:
    declared = options_of(Generalisation)["levels"]
    for wish in wishes_for(declared.checked(text), table().header.names):
        assert wish.among(3, "age") and wish.weight > 0


def _coarsen(text: str) -> None:
    """The first character chooses the attribute."""
    index = sum(map(ord, text[:1])) % 3
    if "level" in text.casefold():
        raise DataError("It names a file.")
    rule = coarsening.parsed("x", text[1:], Path())
    for apart in (False, True):
        rule.applied(table().header.attributes[index], table().columns[index], apart=apart)
    str(rule)


def _derive(text: str) -> None:
    interval = derivation.parsed("x", text, ["born", "a to b"])
    assert len(interval.computed(lambda _: table().columns[2])) == len(table())


def _hierarchy(content: bytes) -> None:
    index = sum(content[:1]) % 3
    column = table().columns[index]
    tree = read_hierarchy(
        saved("hierarchy.csv", content[1:]), table().header.attributes[index], column
    )
    assert np.isin(column[~np.isnan(column)], tree.values).all()
    assert len(set(tree.names.values())) == len(tree.names)


def _address(text: str) -> None:
    address = Address.parse(text)
    with no_refusal():
        assert Address.parse(str(address)) == address


TARGETS = {
    "dates": of_text(
        _dates,
        "yyyy-MM-dd'T'HH:mm:ss\n2020-02-29T23:59:59",
        "EEE, d MMM yy hh:mm:ss.SSS a z\nSat, 4 Jul 98 01:02:03.004 PM GMT+2:00",
        "yyyyMMddXXX G\n15821015+01:00 AD",
        "YYYY-'W'ww-u kk''\n2021-W01-1 24'",
    ),
    "ranges": of_text(_ranges, "age,home town", "1, 3-4", "first - last"),
    "bounds": of_text(_bounds, "-1:1e3", "0:1,age=0:120", "born=1900-01-01:2020-12-31, age=0:9"),
    "labels": of_text(_labels, "note=a|b, c|d,home town=Paris|Bonn"),
    "bins": of_text(_bins, "4", "age=-inf:18:65.5:inf,born=1970-01-01:2000-01-01:inf"),
    "where": of_text(
        lambda text: row_filter(text, table().header)(table()),
        "age >= 18 and (ill = no or 'home town' not in (Paris, 'Le Mans', ?))",
        'not born < 1990-01-01 or note != "it\'s"',
    ),
    "rule": of_text(
        _rule,
        "seen >= born\n0 <= age - years <= 30.5",
        "seen-born < 2 days and (ill = no or 'home town' != Bonn)",
        "years + 1 > age and born - 3 hours <= seen",
    ),
    "levels": of_text(_levels, "age=1:2 x3,home town=0", "born=:2, age=x0.5"),
    "coarsen": of_text(_coarsen, "0bands of 2.5, top 90, bottom 18", "1first 3", "2month"),
    "derive": of_text(_derive, "years from born to 2025-01-31", "days from a to b to born"),
    "types": of_text(
        lambda text: declared_types(table().header.names, ReadOptions(types=text)),
        "1,note=nominal,born=date:dd/MM/yyyy",
    ),
    "address": of_text(_address, "party.example:7401", "[2001:db8::1]:7401"),
    "plan": Target(
        lambda content: read_plan(saved("plan.toml", content)),
        lambda: [*((_PLAN + step).encode() for step in _STEPS), _LINKED_PLAN],
    ),
    "hierarchy": Target(_hierarchy, lambda: _HIERARCHIES),
}
