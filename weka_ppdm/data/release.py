"""The result of protecting a table."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from weka_ppdm.data import notebook
from weka_ppdm.data.columns import Column, Integers, is_known
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import instants_of, texts_of
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_SHOWN, _ATTRIBUTES_SHOWN = 10, 30


@dataclass(frozen=True, eq=False)
class Release:
    """A protected table, and two secrets that stay with the owner and are never written with it.

    Row i came from row `source_rows[i]` of the input; None means that the rows are new.
    `state` treats later rows, such as a test file's, as these were treated.
    """

    table: Table
    source_rows: Integers | None = field(repr=False)
    state: State = field(repr=False)

    @property
    def guarantees(self) -> list[Guarantee]:
        """One for each method that the rows went through, the earliest first."""
        return list(self.table.guarantees)

    def to_pandas(self) -> "DataFrame":
        """The released rows, numbered from 0: the input's index would undo a shuffle."""
        from weka_ppdm.data.interchange import frames

        return frames.with_integers(frames.with_zones(self.table.to_pandas(), self.table.header))

    def _repr_html_(self) -> str:
        """Made of the table alone, since notebooks are passed on."""
        rows, width = len(self.table), len(self.table.columns)
        head = self.table.take(slice(_ROWS_SHOWN)).keep(range(min(width, _ATTRIBUTES_SHOWN)))
        caption = f"{len(head)} of {rows:,} rows, and {len(head.columns)} of {width:,} attributes"
        cells = zip(*map(_cells, head.header.attributes, head.columns), strict=True)
        return notebook.shown(
            notebook.grid(caption, head.header.names, cells),
            *(notebook.verbatim(str(one)) for one in self.guarantees),
        )


def _cells(attribute: Attribute, column: Column) -> list[str]:
    match attribute.kind:
        case Kind.NUMERIC:
            texts = [f"{number:.15g}" for number in column]
        case Kind.NOMINAL:
            texts = list(texts_of(attribute, column))
        case Kind.DATE:
            texts = list(np.datetime_as_string(instants_of(column), "auto"))
        case _:
            texts = list(map(str, column))
    return [text if known else "?" for text, known in zip(texts, is_known(column), strict=True)]
