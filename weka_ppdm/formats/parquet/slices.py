"""A Parquet file's rows in slices, however large its row groups are."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import BinaryIO

import polars as pl

from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.parquet.columns import items
from weka_ppdm.formats.parquet.layout import check_layout
from weka_ppdm.formats.parquet.panics import hidden_panics
from weka_ppdm.support.spool import Substore

# A slice holds plain values, which need less work and memory than the same bytes of text.
_BLOCKS_IN_A_SLICE = 4


@dataclass(frozen=True)
class SlicedColumn:
    """One slice or more, which can be gone through any number of times."""

    name: str
    dtype: pl.DataType
    slices: Callable[[], Iterator[pl.Series]]

    def __iter__(self) -> Iterator[pl.Series]:
        return self.slices()

    def map(self, change: Callable[[pl.Series], pl.Series]) -> "SlicedColumn":
        dtype = change(pl.Series("values", [], self.dtype)).dtype
        return SlicedColumn(self.name, dtype, lambda: map(change, self))


class SliceReader:
    def __init__(self, stream: BinaryIO, buffering: Buffering) -> None:
        self._stream, self._buffering = stream, buffering
        self._groups, self._limit = check_layout(stream)

    def metadata(self) -> dict[str, str]:
        with hidden_panics():
            return pl.read_parquet_metadata(self._rewound())

    def each(self, types: Mapping[str, pl.DataType] | None = None) -> Iterator[list[pl.Series]]:
        limit = replace(self._limit)
        with hidden_panics():
            schema = pl.read_parquet_schema(self._rewound())
            scan = pl.scan_parquet(self._rewound(), schema={**schema, **types} if types else None)
        for start, rows in self._spans(
            _BLOCKS_IN_A_SLICE * self._buffering.block_bytes_for(len(schema))
        ):
            with hidden_panics():
                columns = scan.slice(start, rows).collect().get_columns()
            # One long text in a dictionary can stand in every row.
            limit.spend(sum(_text_bytes(one.alias("values")) for one in columns))
            yield columns

    def by_column(self) -> list[SlicedColumn]:
        columns = self._set_aside(self.each())
        if far := {one.name: pl.Datetime("us") for one in columns if overflowed(one)}:
            with suppress(pl.exceptions.PolarsError):  # the column is refused when it is typed
                return self._set_aside(self.each(far))
        return columns

    def _set_aside(self, slices: Iterator[list[pl.Series]]) -> list[SlicedColumn]:
        store = self._buffering.store()
        substores = defaultdict[int, Substore[pl.Series]](lambda: Substore(store))
        for columns in slices:
            for index, one in enumerate(columns):
                substores[index].append(one.alias("values"))
        return [SlicedColumn(x.name, x.dtype, substores[i].__iter__) for i, x in enumerate(columns)]

    def _spans(self, most_bytes: int) -> Iterator[tuple[int, int]]:
        """The first row and the length of each slice. Small groups are joined, and large cut."""
        start = rows = size = 0
        for group in self._groups:
            if rows and size + group.size > most_bytes:
                yield start, rows
                start, rows, size = start + rows, 0, 0
            rows, size = rows + group.rows, size + group.size
            step = max(rows * most_bytes // max(size, 1), 1)
            while rows > step:
                yield start, step
                start, rows, size = start + step, rows - step, size - size * step // rows
        yield start, rows

    def _rewound(self) -> BinaryIO:
        self._stream.seek(0)
        return self._stream


def overflowed(column: SlicedColumn) -> bool:
    """polars takes Spark's timestamps as nanoseconds, and puts 2262 for a year such as 9999."""
    ends = (one.to_physical().max() for one in column)
    return column.dtype == pl.Datetime("ns") and 2**63 - 1 in ends


def as_list(nested: pl.Series) -> pl.Series:
    """A map is a list of keys with their values."""
    if isinstance(nested.dtype, pl.List | pl.Array):
        return nested.cast(pl.List(nested.dtype.inner))
    return nested.map.entries()


def _text_bytes(series: pl.Series) -> int:
    if series.dtype == pl.Struct:
        return sum(_text_bytes(field.alias("values")) for field in series.struct.unnest())
    if series.dtype.is_nested():
        return _text_bytes(items(as_list(series)))
    if series.dtype == pl.Binary:
        return int(series.bin.size().cast(pl.Int64).sum())
    if series.dtype in (pl.String, pl.Categorical, pl.Enum):
        return int(series.cast(pl.String).str.len_bytes().cast(pl.Int64).sum())
    return 0
