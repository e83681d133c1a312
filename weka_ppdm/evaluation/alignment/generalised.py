"""Which of the original's values a released label stands for."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile

import numpy as np

from weka_ppdm.data.header import Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.evaluation.alignment.variables import LARGEST_VALUE, Variable

# A range's two ends, or the indices of a set's labels. NaN may follow, for a missing value.
Meaning = Sequence[float]
Reader = Callable[[str], Meaning | None]

_OR_MISSING = re.compile(r"\{(\[.*\]), \?\}")
_RANGE = re.compile(r"\[(.+?)(?:\.\.(.+))?[\])]")
_DECADE = re.compile(r"([0-9]{3})0s")
_BELOW = re.compile(r"<(-?[0-9.]+)")
_FROM = re.compile(r"(-?[0-9.]+)\+")
_PREFIX = re.compile(r"([0-9]{1,14})\*+")
_DASHED = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?[-\u2013] ?([0-9]+(?:\.[0-9]+)?)")
_ISO_DATE = re.compile(r"[0-9]{4}(-[0-9]{2}(-[0-9]{2}(T[0-9:.]+)?)?)?")
_MEMBER = re.compile(r'("(?:[^"\\]|\\.)*"|[^,{}"]+)(?:, |$)')


def reader_for(original: Variable) -> Reader:
    """It gives None for a label that does not explain itself, such as a hierarchy's name."""
    return _range_reader(original) if original.ordered else _set_reader(original.labels)


def _range_reader(original: Variable) -> Reader:
    whole = np.fmin.reduce(original.values), np.fmax.reduce(original.values)
    span = _period if original.kind is Kind.DATE else _number

    def read(label: str) -> Meaning | None:
        if label == ANYTHING:
            return whole
        if span is _number and (ends_of := _open_range(label, *whole)):
            return ends_of
        gappy = _OR_MISSING.fullmatch(label)
        text = gappy[1] if gappy else label
        if decade := _DECADE.fullmatch(text):
            text = f"[{decade[1]}0..{decade[1]}9]"
        ends = _RANGE.fullmatch(text) or (None if span(text) else _DASHED.fullmatch(text))
        first, last = (span(ends[1]), span(ends[2] or ends[1])) if ends else (span(text),) * 2
        if first is None or last is None or first[0] > last[1]:
            return None
        is_open = span is _number and text.endswith(")") and first[0] < last[1]
        return [first[0], _below(last[1]) if is_open else last[1], *[np.nan] * bool(gappy)]

    return read


def _open_range(label: str, least: float, most: float) -> Meaning | None:
    """A label whose other end, or whose number of digits, only the original shows."""
    if (below := _BELOW.fullmatch(label)) and (end := _number(below[1])):
        return [min(least, _below(end[0])), _below(end[0])]
    if (start := _FROM.fullmatch(label)) and (end := _number(start[1])):
        return [end[0], max(most, end[0])]
    if (prefix := _PREFIX.fullmatch(label)) and 0 <= least <= most < 1e15:
        # A code that is held as a number has lost its leading zeros.
        width = 10 ** max(len(f"{most:.0f}") - len(prefix[1]), 0)
        return [int(prefix[1]) * width, (int(prefix[1]) + 1) * width - 1]
    return None


def _below(end: float) -> float:
    """Far enough below for a difference to keep it apart from `end`."""
    return end - 1e-12 * max(abs(end), 1)


def _number(text: str) -> tuple[float, float] | None:
    with suppress(ValueError):
        if abs(number := float(text)) <= LARGEST_VALUE:
            return number, number
    return None


def _period(text: str) -> tuple[float, float] | None:
    """The first and last day of a year or a month, or else one moment twice."""
    with suppress(ValueError):
        if match := _ISO_DATE.fullmatch(text):
            first = np.datetime64(text)
            last = first if match[2] else (first + 1).astype("datetime64[D]") - 1
            low, high = np.array([first, last], "datetime64[ms]").astype(np.int64).tolist()
            return low, high
    return None


def _set_reader(labels: Sequence[str]) -> Reader:
    places: dict[str, float] = {label: place for place, label in enumerate(labels)}
    in_order = sorted(labels)
    # A file that holds only codes such as 1.50 is read as numbers.
    by_number = {number: places[label] for label in labels if (number := _number(label))}

    def starting(label: str) -> list[float]:
        if not label.endswith(ANYTHING):
            return []
        start = label.rstrip(ANYTHING)
        following = islice(in_order, bisect_left(in_order, start), None)
        return [places[x] for x in takewhile(lambda x: x.startswith(start), following)]

    def member(text: str) -> list[float]:
        if text == "?":
            return [np.nan]
        with suppress(ValueError):
            label = str(json.loads(text)) if '"' in text else text
            return [places[label]] if label in places else starting(label)
        return []

    def read(label: str) -> Meaning | None:
        if label in places:
            return [places[label]]
        if (number := _number(label)) and number in by_number:
            return [by_number[number]]
        if label.startswith("{") and label.endswith("}"):
            members = list(map(member, _MEMBER.findall(label[1:-1])))
            return list(chain(*members)) if members and all(members) else None
        return starting(label) or None

    return read
