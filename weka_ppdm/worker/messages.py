"""What passes between Java and the worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table


@dataclass(frozen=True)
class Request:
    operation: str
    scheme: str
    options: dict[str, str]
    state: bytes
    # Stands in for the seed after the first batch, so that a saved model need not hold the seed.
    key: bytes
    first_row: int
    table: Table


@dataclass(frozen=True)
class Reply:
    table: Table = field(default_factory=lambda: Table.empty(Header("", ())))
    guarantee: str = ""
    state: bytes = b""
    key: bytes = b""
    fields: Mapping[str, str] = field(default_factory=dict)
