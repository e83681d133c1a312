"""scikit-learn's X as a Table, and a Table as the kind of X that was given."""

import inspect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from weka_ppdm.data.header import Kind
from weka_ppdm.data.interchange.values import texts_of
from weka_ppdm.data.table import Table, library_of, require_table
from weka_ppdm.support.errors import DataError, UsageError, listed

# It was renamed in scikit-learn 1.6.
_FINITE = next(x for x in inspect.signature(check_array).parameters if x.endswith("_all_finite"))


def table_of(given: Any) -> Table:
    """As everywhere in scikit-learn, an index is not a feature."""
    match library_of(given):
        case "pandas":
            given = given.reset_index(drop=True)
        case None if hasattr(type(given), "columns") or isinstance(given, Table):
            # As an array, it would lose the names that show an identifier.
            raise UsageError(
                f"X is a {type(given).__name__}. Make it a pandas or polars DataFrame."
            )
        case None:
            return Table.from_numpy(check_array(given, dtype=float, **{_FINITE: "allow-nan"}))
    return require_table(given, "An estimator").with_class(None)


def repeating_index(given: Any, table: Table) -> Table | None:
    """The named levels of X's index in which a value repeats, if the table lacks their names."""
    if library_of(given) != "pandas":
        return None
    levels = map(given.index.get_level_values, range(given.index.nlevels))
    repeating = {str(x.name): x.array for x in levels if x.name is not None and x.has_duplicates}
    found = {name: one for name, one in repeating.items() if name not in table.header.positions}
    return Table.from_pandas(type(given)(found)) if found else None


@dataclass(frozen=True)
class InputForm:
    """The form of the X that was fitted. It holds none of its values."""

    names: tuple[str, ...]
    library: str | None
    # Whether they are the user's own names, by which later columns are found.
    named: bool
    # The columns of text and of booleans, which a Table holds as labels.
    texts: dict[str, Any]
    booleans: frozenset[str]

    @classmethod
    def of(cls, given: Any, table: Table) -> "InputForm":
        names, library = table.header.names, library_of(given)
        dtypes = dict(zip(names, given.dtypes, strict=True)) if library else {}
        nominal = [one for one in table.header.attributes if one.kind is Kind.NOMINAL]
        booleans = frozenset(one.name for one in nominal if not one.labels_inferred)
        plain = ("object", "str", "string", "String")
        texts = {name: dtype for name, dtype in dtypes.items() if str(dtype) in plain}
        return cls(names, library, _has_names(given), texts, booleans)

    def later(self, given: Any, estimator: str) -> Table:
        """Rows to predict for, with the fitted columns in their order."""
        table = table_of(given)
        header = table.header
        if self.named and _has_names(given):
            if absent := [name for name in self.names if name not in header.positions]:
                raise DataError(f"X lacks {listed(absent)}, which it had in fit.")
            return table.keep([header.positions[name] for name in self.names])
        if len(header.names) != len(self.names):
            raise DataError(
                f"X has {len(header.names)} features, but {estimator} is expecting "
                f"{len(self.names)} features as input."
            )
        pairs = zip(header.attributes, self.names, strict=True)
        attributes = tuple(replace(one, name=name) for one, name in pairs)
        return replace(table, header=replace(header, attributes=attributes))

    def like_given(self, table: Table) -> Any:
        """So that an estimator that was written for the raw X takes the released one."""
        match self.library:
            case "pandas":
                return self._as_pandas(table)
            case "polars":
                return self._as_polars(table)
        pairs = zip(table.header.attributes, table.columns, strict=True)
        return np.column_stack([texts_of(x, column) if x.labels else column for x, column in pairs])

    def _as_pandas(self, table: Table) -> Any:
        from weka_ppdm.data.interchange import frames

        frame = frames.with_zones(table.to_pandas(), table.header)
        for name in table.header.names_at(table.header.of_kind(Kind.NOMINAL, Kind.STRING)):
            series = frame[name]
            if self._is_boolean(name, table):
                truths = (series == "true").astype("boolean").mask(series.isna())
                frame[name] = truths if series.hasnans else truths.astype(bool)
            elif name in self.texts:
                frame[name] = series.astype(object).astype(self.texts[name])
        return frame

    def _as_polars(self, table: Table) -> Any:
        import polars as pl

        from weka_ppdm.data.interchange.polars_frames import to_polars

        names = table.header.names
        frame = to_polars(table.header, table.columns)
        return frame.with_columns(
            *(frame[x].cast(pl.String) for x in names if x in self.texts),
            *(frame[x].cast(pl.String) == "true" for x in names if self._is_boolean(x, table)),
        )

    def _is_boolean(self, name: str, table: Table) -> bool:
        labels = table.header.attributes[table.header.positions[name]].labels
        return name in self.booleans and set(labels) <= {"false", "true"}


def _has_names(given: Any) -> bool:
    return library_of(given) is not None and all(isinstance(x, str) for x in given.columns)
