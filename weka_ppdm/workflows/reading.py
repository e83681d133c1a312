"""How a command reads its files."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import read_parts, read_with
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import DataError, Notice, UsageError


@dataclass(frozen=True)
class Reading:
    options: ReadOptions = field(default_factory=ReadOptions)
    # As typed: an attribute, "none", or None for the usual rule.
    class_attribute: str | None = None
    # Files that the command reads beside its inputs, and so must not write.
    other_files: tuple[Path, ...] = ()

    def read(self, path: Path) -> Table:
        return self._classed(Parts.of(read_with(path, self.options)), path).whole()

    def parts(self, path: Path) -> Parts:
        """What `read` gives, in bounded memory."""
        return self._classed(read_parts(path, self.options), path)

    def _classed(self, parts: Parts, path: Path) -> Parts:
        if self.class_attribute is None:
            return parts
        chosen = None if self.class_attribute == "none" else self.class_attribute
        with naming(path):
            return parts.map(lambda table: table.with_class(chosen))

    def as_text(self, sheet: Path) -> Table:
        """A first look at a sheet, which works whether or not its types can be inferred."""
        options = replace(self.options, types={"first-last": "string"}, header=None)
        with warnings.catch_warnings(action="ignore", category=Notice):
            return read_with(sheet, options)

    def fitted_to(self, header: Header | None) -> "Reading":
        return replace(self, options=replace(self.options, header=header))

    def typed(self, types: Mapping[str, str]) -> "Reading":
        return replace(self, options=replace(self.options, types=types))

    def with_rows_apart(self) -> "Reading":
        return replace(self, options=replace(self.options, rows_apart=True))

    def with_class(self, attribute: str | None) -> "Reading":
        return replace(self, class_attribute=attribute)

    def read_release(self, path: Path, original: Header) -> Table:
        """A release of a file that was read this way, with the same attributes nominal."""
        # What we wrote is in our own dialect, whatever the original's was.
        ours = sidecar.path_beside(path).exists()
        options = ReadOptions() if ours else replace(self.options, types=None, header=None)
        table = read_with(path, options)
        nominal = original.names_at(original.of_kind(Kind.NOMINAL))
        lost = set(table.header.names_at(table.header.of_kind(Kind.NUMERIC))) & set(nominal)
        if not lost:
            return table
        return read_with(path, replace(options, types=dict.fromkeys(lost, "nominal")))


@contextmanager
def naming(place: Path | str) -> Iterator[None]:
    """Say which file or key an error is about, for the steps that only see a table."""
    try:
        yield
    except (DataError, UsageError) as error:
        raise type(error)(f"{place}: {error}") from error
