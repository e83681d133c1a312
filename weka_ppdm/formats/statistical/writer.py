"""Writing SPSS and Stata. A file gets no label, no notes, and no value label that no row has."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from weka_ppdm.data.columns import DAY, Column, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import codes_of, texts_of
from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.statistical.codes import own_codes
from weka_ppdm.formats.statistical.names import legal_names, variable_label
from weka_ppdm.formats.statistical.programs import SPSS, STATA, WrittenProgram
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, listed, notify, quoted
from weka_ppdm.support.readers import OWNER

# Stata takes larger doubles for missing values.
_LARGEST = 8.988e307
# The first with Unicode.
_STATA_VERSION = 14


def write_variables(parts: Parts, stream: BinaryIO, file: str, program: WrittenProgram) -> None:
    import polars as pl
    import pyreadstat

    table, stored = parts.whole(), _StoredVariables(program, parts.header.origin.codes)
    attributes = table.header.attributes
    try:
        names = legal_names(table.header.names, program)
        named = list(zip(attributes, names, strict=True))
        descriptions = [variable_label(one, name, program) for one, name in named]
        frame = {}
        for (attribute, name), column in zip(named, table.columns, strict=True):
            values = stored.values(attribute, name, column)
            if values.dtype == object:
                frame[name] = pl.Series(values.tolist(), dtype=pl.String)
            else:
                numbers = pl.Series(values, nan_to_null=True)
                frame[name] = numbers.cast(pl.Int32) if name in stored.labels else numbers
        with progress.step(f"Writing {Path(file).name}"), _copied_into(stream) as path:
            getattr(pyreadstat, f"write_{program.ending}")(
                pl.DataFrame(frame),
                path,
                column_labels=[text or None for text in descriptions],
                variable_value_labels=stored.labels,
                variable_format=stored.displays,
                **({"row_compress": True} if program is SPSS else {"version": _STATA_VERSION}),
            )
    except UnicodeEncodeError as error:
        raise DataError("Some of its text is not valid Unicode. Correct it.") from error
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise DataError(f"{error}. Check the disk's space, or write ARFF.") from error
    if renamed := [(one.name, name) for one, name in named if one.name != name]:
        old, new = zip(*renamed, strict=True)
        notify(
            f"{file}: {program.name} cannot hold the names {listed(old)}, so it shows "
            f"{listed(new)}. Their labels keep the names, and weka-ppdm reads those."
        )
    pairs = zip(attributes, descriptions, strict=True)
    if cut := [one.name for one, text in pairs if not text.startswith(one.description.strip())]:
        notify(f"{file}: the variable labels of {listed(cut)} are cut to fit {program.name}.")
    if stored.trimmed:
        notify(
            f"{file}: {program.name} drops the spaces that end a text of {listed(stored.trimmed)}, "
            "and takes an empty text for a missing value."
        )
    if stored.numbered:
        notify(f"{file}: the labels of {listed(stored.numbered)} get new codes, from 1.")


@dataclass
class _StoredVariables:
    program: WrittenProgram
    # As in Origin.
    input_codes: Mapping[str, Mapping[str, float]]
    # By the variable's name.
    labels: dict[str, dict[int, str]] = field(default_factory=dict)
    displays: dict[str, str] = field(default_factory=dict)
    trimmed: list[str] = field(default_factory=list)
    numbered: list[str] = field(default_factory=list)
    _label_sets: set[str] = field(default_factory=set)

    def values(self, attribute: Attribute, name: str, column: Column) -> Column:
        known = column[is_known(column)]
        if attribute.kind is Kind.STRING:
            return self._texts(attribute, column)
        if attribute.kind is Kind.NOMINAL:
            places = np.unique(known).astype(int)
            used = [attribute.labels[at] for at in places]
            if not self._takes_labels(name, used):
                return self._texts(attribute, texts_of(attribute, column))
            if (codes := own_codes(used, self.input_codes.get(attribute.name, {}))) is None:
                codes = (places + 1).tolist()
                self.numbered.append(attribute.name)
            self.labels[name] = dict(zip(codes, used, strict=True))
            numbers = np.full(len(attribute.labels) + 1, np.nan)
            numbers[places] = codes
            column, known = numbers[codes_of(column)], numbers[places]
        elif attribute.kind is Kind.DATE:
            timed = (known % DAY).any()
            self.displays[name], clock = self.program.times if timed else self.program.days
            return clock.counts(column)
        elif (np.abs(known) > _LARGEST).any():
            raise DataError(
                f"{quoted(attribute.name)} has a number too large for {self.program.name}. "
                "Write ARFF."
            )
        if self.program is SPSS and not (known % 1).any() and (np.abs(known) < 1e15).all():
            self.displays[name] = "F8.0" if (np.abs(known) < 1e7).all() else "F16.0"
        return column

    def _takes_labels(self, name: str, labels: list[str]) -> bool:
        if not labels or not all(_fits(x, self.program.longest_label) for x in labels):
            return False
        if any(not x or x.endswith(" ") for x in labels):
            return False
        # pyreadstat names a set of labels so. In Stata, two of one name would be confused.
        label_set = f"{name}{len(self.labels)}"
        if self.program is STATA and (
            label_set in self._label_sets or len(label_set) > STATA.longest_name
        ):
            return False
        self._label_sets.add(label_set)
        return True

    def _texts(self, attribute: Attribute, texts: Column) -> Column:
        distinct, most = set(texts) - {None}, self.program.longest_text
        if not all(_fits(text, most) for text in distinct):
            raise DataError(
                f"{quoted(attribute.name)} has a text with a NUL or of over {most:,} bytes, which "
                f"cannot be written for {self.program.name}. Write ARFF."
            )
        if any(not text or text.endswith(" ") for text in distinct):
            self.trimmed.append(attribute.name)
        return np.array([text or "" for text in texts], object)


def _fits(text: str, size: int) -> bool:
    return len(text.encode()) <= size and "\0" not in text


@contextmanager
def _copied_into(draft: BinaryIO) -> Iterator[Path]:
    """pyreadstat takes only a path, and on Windows none that is open. This is the owner's alone."""
    # Named as a draft is, so that whatever clears drafts away finds it.
    path = Path(draft.name).with_suffix(f".{secrets.token_hex(6)}.part")
    os.close(OWNER.make_file(path, 0o600))
    try:
        yield path
        with path.open("rb") as written:
            shutil.copyfileobj(written, draft)
    finally:
        path.unlink(missing_ok=True)
