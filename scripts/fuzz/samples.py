"""Valid inputs that several targets start from."""

from functools import cache
from pathlib import Path

from scripts.fuzz.target import saved
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.formats.io import read
from weka_ppdm.methods.cooperative.group import Address, Card
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.privacy.bins import Binning

PEOPLE = b"""% A remark
@relation 'some people'
@attribute age numeric
@attribute 'home town' {Paris,'Le Mans',Bonn} {2}
@attribute born date yyyy-MM-dd
@attribute note string
@attribute ill {no,yes}
@data
31,Paris,1994-02-28,plain,no
4.5e1,'Le Mans',1980-12-31,'it\\'s 5 %, or "so"',yes
?, Bonn, ?, ?, no % a remark
62,?,1963-07-01,"",yes
"""
SPARSE = b"""@RELATION words\r
@attribute a real\r
@attribute b {x,y}\r
@attribute c string\r
@attribute d date\r
@data\r
{0 1.5,2 w}\r
{1 y,3 2020-01-02T03:04:05},{0.5}\r
-0,x,v,?,{3}\r
"""
NESTED = b"""@relation bags
@attribute id integer
@attribute bag relational
@attribute x numeric
@attribute s string
@end bag
@data
1,'1,a\\n2,b'
2,?
"""
GUARANTEE = Guarantee(
    method="mondrian",
    privacy_model=KAnonymity(k=2, quasi=("age",), sensitive=("ill",), l=2),
    parameters={"k": 2, "l": 2, "sensitive": "ill"},
    protected=("age",),
    unchanged=("ill",),
    rows=4,
    order_kept=False,
    caveats=("A caveat.",),
)
TREE_SETTINGS = Settings(protocol="paper", min_leaf=1)


@cache
def table(arff: bytes = PEOPLE) -> Table:
    return read(saved("sample.arff", arff))


@cache
def tree_rows() -> PartyRows:
    rows = table().drop("note")
    return PartyRows.of(
        rows, Schema.of(rows.header, Binning(bins="age=0:50:99,born=2", bounds="0:1e12"))
    )


def identity(name: str) -> Identity:
    key_file = Path(f"{name}.key")
    return Identity.load(key_file) if key_file.exists() else Identity.create(key_file)


def card(name: str) -> Card:
    """No target ever calls its address."""
    return Card(name, Address(f"{name}.invalid", 7401), identity(name).certificate)


def contents(rows: Table) -> object:
    """What two tables must share to be the same. A writer may widen a date's pattern."""
    attributes = [(x.name, x.kind, x.labels, x.weight) for x in rows.header.attributes]
    columns = [
        [contents(value) if isinstance(value, Table) else repr(value) for value in column.tolist()]
        for column in rows.columns
    ]
    return attributes, columns, [1] * len(rows) if rows.weights is None else rows.weights.tolist()
