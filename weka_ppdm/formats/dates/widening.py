"""Patterns that lose nothing, for dates that are finer or further off than their own can show."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.formats.dates.pattern import DEFAULT_PATTERN, DatePattern
from weka_ppdm.support.errors import DataError

_AT_ONCE = 200_000
# No field of these is at its default, and they lie in several centuries and both eras.
_PROBES = np.array(
    ["1803-11-27T22:47:53.789", "2093-11-27T22:47:53.789", "-0043-11-27T22:47:53.789"], "M8[ms]"
).astype(np.int64)


def first_lossless(patterns: Sequence[DatePattern], ms: Floats) -> DatePattern:
    """The first of `patterns` that gives back every date, or else the shortest ISO one."""
    ms = np.unique(np.trunc(ms[~np.isnan(ms)]))
    zone = "XXX" if any(pattern.has_zone for pattern in patterns) else ""
    for pattern in patterns:
        if _round_trips(pattern, ms):
            return pattern
    wider = [DatePattern(DEFAULT_PATTERN + end) for end in (zone, f".SSS{zone}", f".SSS{zone} G")]
    return next((pattern for pattern in wider if _round_trips(pattern, ms)), wider[-1])


def worst_cases(pattern: DatePattern, ms: Floats) -> Floats:
    """A few of the dates, for which `first_lossless([pattern], ...)` chooses as it does for all."""
    ms = np.unique(np.trunc(ms[~np.isnan(ms)]))
    # The ISO patterns differ only in fractions of a second, and in the years that they reach.
    chosen = [ms[:1], ms[-1:], ms[np.isfinite(ms) & (np.nan_to_num(ms) % 1000 != 0)][:1]]
    if (np.abs(ms) < 2.0**63).all() and not _round_trips(pattern, ms):
        while len(ms) > 1:
            earlier, later = np.array_split(ms, 2)
            ms = later if _round_trips(pattern, earlier) else earlier
        chosen.append(ms)
    return np.concatenate(chosen)


def widest(patterns: Sequence[DatePattern]) -> DatePattern:
    """One that shows all that any of them can: the first such among them, if there is one."""
    shown = []
    for pattern in patterns:
        for probe in _PROBES:
            with suppress(DataError):
                shown.append(pattern.parse(pattern.format(probe)))
    return first_lossless(patterns, np.array(shown, np.float64))


def _round_trips(pattern: DatePattern, ms: Floats) -> bool:
    parts = (ms[start : start + _AT_ONCE] for start in range(0, len(ms), _AT_ONCE))
    try:
        return all(np.array_equal(pattern.parse_all(pattern.format_all(p)), p) for p in parts)
    except DataError:
        return False
