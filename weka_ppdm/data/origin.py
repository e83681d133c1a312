"""What a reader knows of a table's file, beyond its values. It is never stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weka_ppdm.support.readers import EVERYONE, Readers


@dataclass(frozen=True, kw_only=True)
class Origin:
    readers: Readers = EVERYONE
    # The attributes whose type the user gave, which no method second-guesses.
    typed: frozenset[str] = frozenset()
    # The columns that a workbook does not show.
    hidden: frozenset[str] = frozenset()
    # Why the rows must not be released until the user has made a choice.
    refusal: str | None = None
    # Why differential privacy must refuse an attribute: one row had a say in how others were read.
    doubts: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The attributes that are text because of what their rows hold, which one row may have decided.
    guessed_texts: frozenset[str] = frozenset()
    # Why text seems to identify people, where only a private method may decide to leave it out.
    suspected: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The least and greatest values that an ARFF header declares, as in `integer [0,9]`.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    # The dates whose pattern was chosen to fit the rows, and so tells of them.
    fitted_dates: frozenset[str] = frozenset()
    # The attributes with values that differ in the file and not in the table, such as .a and .b.
    merged: frozenset[str] = frozenset()
    # The number that SPSS or Stata stored for each label, by attribute.
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict, hash=False)
