"""What a user can say about a file that the file does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from weka_ppdm.data.header import Header
from weka_ppdm.support.errors import UsageError, quoted


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A format passes over the options that it has no use for, so one set serves a mixed batch."""

    # "zip=nominal,born=date:dd/MM/yyyy", or a mapping of the same.
    types: str | Mapping[str, str] | None = None
    # UTF-8 for CSV and TSV unless given. It overrides what SPSS, Stata, SAS and old xls declare.
    encoding: str | None = None
    # One character, or "tab".
    separator: str | None = None
    # The decimal mark: "." or ",".
    decimal: str | None = None
    # The texts that mean a missing value, such as "NA,-999", in place of the usual ones.
    missing: str | None = None
    # The row that names the columns, counted from 1, or 0 if there is none.
    header_row: int | None = None
    # A worksheet's name, or its number from 1.
    sheet: str | int | None = None
    # The first of the hundred years that a year of two digits lies in, such as 1900 or 1930.
    century: int | None = None
    # What to do with the rows that a worksheet hides: "keep" or "skip".
    hidden_rows: str | None = None
    # The header that the file is fitted to.
    header: Header | None = None
    # Differential privacy needs this: one row may have a file refused, but never changes how
    # another row is read.
    rows_apart: bool = False
    # Those of an Origin's `merged` attributes to read as text, which keeps their values apart.
    as_stored: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError) as error:
                raise UsageError(
                    f"--encoding {quoted(self.encoding)} is unknown. Try cp1252 or utf-16."
                ) from error
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if (mark := self.separator) is not None and (
            len(mark) != 1 or not mark.isascii() or mark in '"\r\n'
        ):
            raise UsageError(f"--separator takes one character or 'tab', not {quoted(mark)}.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal takes '.' or ',', not {quoted(str(self.decimal))}.")
        if self.century is not None and not 1600 <= self.century <= 2900:
            raise UsageError(f"--century takes a first year, such as 1900, not {self.century}.")
        if self.hidden_rows not in (None, "keep", "skip"):
            given = quoted(str(self.hidden_rows))
            raise UsageError(f"--hidden-rows takes keep or skip, not {given}.")
        if self.header_row is not None and self.header_row < 0:
            raise UsageError("--header-row counts from 1, or is 0 for a file with no header.")
        if self.header is not None and not isinstance(self.header, Header):
            raise UsageError(f"header takes a table's header, not {type(self.header).__name__}.")
