"""A header with its rows."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from weka_ppdm.data.columns import Column, Columns, Floats, Rows, is_known
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind, Selection
from weka_ppdm.data.interchange import liac, matrices
from weka_ppdm.data.interchange.values import Typed, texts_of
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

if TYPE_CHECKING:
    import polars
    from pandas import DataFrame
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows, held by column. A table is never changed: its methods give new ones.

    As in WEKA, a numeric value, a nominal label's index and a date's milliseconds since 1970 are
    doubles, with NaN for missing. Strings and nested tables are objects, with None for missing.
    `weights` is None when every row weighs 1.

    `guarantees` are those that these very rows were released under. A table with other rows or
    values does not inherit them.
    """

    header: Header
    columns: Columns
    weights: Floats | None = None
    guarantees: tuple[Guarantee, ...] = ()

    def __post_init__(self) -> None:
        if len(self.columns) != len(self.header.attributes):
            raise DataError(
                f"The header has {len(self.header.attributes)} attributes, "
                f"but there are {len(self.columns)} columns."
            )
        lengths = {len(self), *map(len, self.columns.dense.values())}
        if self.weights is not None:
            lengths.add(len(self.weights))
        if len(lengths) > 1:
            raise DataError(f"The columns and weights differ in length: {sorted(lengths)}.")

    def __len__(self) -> int:
        return self.columns.row_count

    def __repr__(self) -> str:
        return f"<Table {self.header.relation!r}: {len(self)} rows x {len(self.columns)}>"

    @property
    def value_count(self) -> int:
        """The values that it holds, among which the zeros of a sparse table are not."""
        sparse = 0 if self.columns.sparse is None else int(self.columns.sparse.nnz)
        return len(self) * max(len(self.columns.dense), 1) + sparse

    @classmethod
    def empty(cls, header: Header) -> "Table":
        columns = [np.empty(0, object if one.holds_objects else float) for one in header.attributes]
        return cls(header, Columns.of(columns))

    @classmethod
    def from_numpy(
        cls, values: ArrayLike, names: Sequence[str] | None = None, *, relation: str = "data"
    ) -> "Table":
        """A table of numeric attributes from rows x attributes, with NaN for missing."""
        return cls(*matrices.from_numpy(values, names, relation))

    @classmethod
    def from_scipy(
        cls, matrix: Any, names: Sequence[str] | None = None, *, relation: str = "data"
    ) -> "Table":
        """A sparse table of numeric attributes from a sparse matrix of rows x attributes."""
        return cls(*matrices.from_scipy(matrix, names, relation))

    @classmethod
    def from_pandas(cls, frame: "DataFrame", *, relation: str = "data") -> "Table":
        """A table of a DataFrame's columns, after its index if that has a name."""
        from weka_ppdm.data.interchange import frames

        return cls(*frames.from_pandas(frame, relation))

    @classmethod
    def from_liac(cls, dataset: Mapping[str, Any]) -> "Table":
        """A table from what liac-arff's `load` gives, of any return type."""
        return cls(*liac.from_liac(dataset))

    def to_numpy(self, attributes: Selection | None = None) -> Floats:
        """Rows x attributes as doubles, with a label's index for a nominal value.

        Without `attributes`, all are taken but the strings and nested tables.
        """
        return self.stack(self._of_doubles(attributes)).T

    def to_scipy(self, attributes: Selection | None = None) -> "csr_array":
        """What `to_numpy` gives, as a sparse matrix. A sparse table is never made dense."""
        return matrices.to_scipy(self.columns.keep(self._of_doubles(attributes)))

    def to_pandas(self) -> "DataFrame":
        """Nominal attributes become Categoricals, and nested tables become DataFrames."""
        from weka_ppdm.data.interchange import frames

        self._note_lost_weights("A DataFrame")
        return frames.to_pandas(self.header, self.columns)

    def to_liac(self) -> dict[str, Any]:
        """What liac-arff's `dump` takes. The rows of a sparse table are dictionaries."""
        self._note_lost_weights("liac-arff")
        return liac.to_liac(self.header, self.columns)

    def _of_doubles(self, attributes: Selection | None) -> list[int]:
        kinds = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
        if attributes is None:
            return self.header.of_kind(*kinds)
        return self.header.find(attributes, kinds)

    def _note_lost_weights(self, target: str) -> None:
        weighted_rows = self.weights is not None and (self.weights != 1).any()
        if weighted_rows or any(attribute.weight != 1 for attribute in self.header.attributes):
            notify(f"{target} cannot hold weights, so they are left out.")

    def stack(self, indices: Iterable[int]) -> Floats:
        """A copy of some columns of doubles, as attributes x rows."""
        columns = [self.columns[index] for index in indices]
        return np.array(columns, dtype=np.float64).reshape(len(columns), len(self))

    def take(self, rows: Rows) -> "Table":
        weights = None if self.weights is None else self.weights[rows]
        return Table(self.header, self.columns.take(rows), weights)

    def keep(self, indices: Sequence[int]) -> "Table":
        return Table(self.header.keep(indices), self.columns.keep(indices), self.weights)

    def drop(self, attributes: Selection) -> "Table":
        dropped = set(self.header.find(attributes))
        kept = [index for index in range(len(self.columns)) if index not in dropped]
        if not kept:
            raise UsageError(f"Dropping {listed(self.header.names)} would leave no attribute.")
        guarantees = tuple(one.showing(self.header.names_at(kept)) for one in self.guarantees)
        return replace(self.keep(kept), guarantees=guarantees)

    def with_columns(self, columns: Mapping[int, Column], header: Header | None = None) -> "Table":
        return Table(header or self.header, self.columns.replaced(columns), self.weights)

    def with_attribute(self, attribute: Attribute, column: Column) -> "Table":
        """With one more, as the last."""
        header = replace(self.header, attributes=(*self.header.attributes, attribute))
        return Table(header, Columns.of([*self.columns, column]), self.weights)

    def with_class(self, attribute: str | None) -> "Table":
        return replace(self, header=self.header.with_class(attribute))


Tabular: TypeAlias = "Table | DataFrame | polars.DataFrame"


def library_of(given: object) -> str | None:
    """Which of pandas and polars it is a DataFrame of. Neither is loaded to find that out."""
    for name in ("pandas", "polars"):
        if isinstance(given, getattr(sys.modules.get(name), "DataFrame", ())):
            return name
    return None


def require_table(given: Any, by: str) -> Table:
    """The one place where a script's DataFrame becomes a Table."""
    if isinstance(given, Table):
        return given
    match library_of(given):
        case "pandas":
            return Table.from_pandas(given)
        case "polars":
            from weka_ppdm.data.interchange.polars_frames import from_polars

            return Table(*from_polars(given, "data"))
    mend = "call its collect()" if type(given).__name__ == "LazyFrame" else "see read()"
    raise UsageError(f"{by} needs a Table or a DataFrame, not {type(given).__name__}: {mend}.")


def typed_in(table: Table, name: str) -> Typed:
    index = table.header.positions[name]
    return table.header.attributes[index], table.columns[index]


def column_for(wanted: Attribute, table: Table) -> Column:
    """The column of that name, in the terms of `wanted`. A label that it lacks is missing."""
    if (index := table.header.positions.get(wanted.name)) is None:
        raise DataError(f"The rows lack the attribute {quoted(wanted.name)}.")
    attribute, column = table.header.attributes[index], table.columns[index]
    if not wanted.takes(attribute.kind):
        # Gaps alone show no type.
        if len(column) and not is_known(column).any():
            return np.full(len(column), None if wanted.holds_objects else np.nan)
        raise DataError(f"{quoted(wanted.name)} is {attribute.kind}, not {wanted.kind}.")
    if (wanted.kind, attribute.kind) == (Kind.STRING, Kind.NOMINAL):
        return texts_of(attribute, column)
    if wanted.kind is not Kind.NOMINAL or attribute == wanted:
        return column
    return codes_among(wanted.labels, attribute, column)


def rows_under(header: Header, table: Table) -> Table:
    """The `column_for` each of its attributes, without the rows' weights."""
    columns = [column_for(wanted, table) for wanted in header.attributes]
    return Table(header, Columns.of_length(columns, len(table)))


def concatenate(parts: Sequence[Table]) -> Table:
    """The rows of chunks of one table, in order."""
    weights = None
    if any(part.weights is not None for part in parts):
        weights = np.concatenate(
            [np.ones(len(part)) if part.weights is None else part.weights for part in parts]
        )
    return Table(parts[0].header, Columns.stacked([part.columns for part in parts]), weights)


def codes_among(labels: Sequence[str], attribute: Attribute, column: Column) -> Floats:
    """Each text's index in `labels`, with NaN for a missing value or any other."""
    codes = {_respelt(label): code for code, label in enumerate(labels)}
    codes |= {label: code for code, label in enumerate(labels)}
    if attribute.kind is Kind.STRING:
        return np.array([codes.get(text, np.nan) for text in column], dtype=float)
    recoded = np.array([*(codes.get(label, np.nan) for label in attribute.labels), np.nan])
    return np.asarray(recoded[np.nan_to_num(column, nan=-1).astype(int)])


def _respelt(label: str) -> str:
    """1.0 for 1, and the other way round: one gap makes pandas write a column's codes as floats."""
    if not (whole := label.removesuffix(".0")).removeprefix("-").isdecimal():
        return label
    return f"{label}.0" if whole == label else whole
