"""Java's own SimpleDateFormat is the judge."""

import random

import numpy as np
import pytest

from weka_ppdm.formats.dates import DEFAULT_PATTERN, DatePattern
from weka_ppdm.jvm import runtime
from weka_ppdm.support.errors import DataError

PATTERNS = [
    DEFAULT_PATTERN,
    "yyyy-MM-dd HH:mm:ss.SSS",
    "yyyyMMddHHmm",
    "dd.MM.yyyy",
    "M/d/yy h:mm a",
    "HH:mm",
    "EEE, d MMM yyyy kk:mm:ss Z",
    "EEEE MMMM d y G, K 'o''clock' a z",
    "yyyy-MM-dd'T'HH:mm:ss.SXXX",
    "yyyy-DDD HH X",
    "YYYY-'W'ww-u",
    "yyyy-MM F E",
    "yyyy LLL",
]


def java_format(pattern):
    english = runtime.java_class("java.util.Locale").US
    judge = runtime.java_class("java.text.SimpleDateFormat")(pattern, english)
    judge.setTimeZone(runtime.java_class("java.util.TimeZone").getTimeZone("UTC"))
    judge.setLenient(False)
    return judge


def java_parse(pattern, text):
    position = runtime.java_class("java.text.ParsePosition")(0)
    date = java_format(pattern).parse(text, position)
    return date.getTime() if date is not None and position.getIndex() == len(text) else None


def our_parse(ours, text):
    try:
        return ours.parse_all([text])[0]
    except DataError:
        return None


@pytest.mark.parametrize("pattern", PATTERNS)
def test_dates_are_written_and_read_as_java_does(pattern):
    generator, ours, judge = random.Random(0), DatePattern(pattern), java_format(pattern)
    spans = [(-2e12, 4e12), (-6e13, 3e14)]
    if not set("DYF") & set(pattern):
        spans += [(-1.2222e13, -1.2217e13), (-9e13, -6e13)]
    ms = [int(generator.uniform(*span)) for span in spans for _ in range(60)]
    texts = [str(judge.format(runtime.java_class("java.util.Date")(one))) for one in ms]
    assert ours.format_all(np.array([*ms, np.nan])) == [*texts, None]
    for text in texts:
        at = generator.choice([i for i, character in enumerate(text) if character.isdigit()])
        changed = text[:at] + generator.choice("0123456789") + text[at + 1 :]
        # Where numbers abut, Java counts a leading space as a digit, and misreads the rest.
        for case in (text, changed, text.lower(), text if text.isdigit() else " " + text):
            assert our_parse(ours, case) == java_parse(pattern, case), case


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("yyyy-MM-dd", ["2001-2-3", "1900-02-29", "1500-02-29", "1582-10-10", "0000-01-01", ""]),
        ("yyyy-MM-dd", ["2001-02-03x", "2001-13-01", "2001/02/03"]),
        ("HH:mm z", ["10:00 GMT+5:30", "10:00 -0800", "10:00 PST", "10:00 CEST", "24:00 UTC"]),
        ("HH:mmXXX", ["10:00+05:30", "10:00-00:30", "10:00+0530", "10:00+24:00"]),
    ],
)
def test_edges_are_judged_as_java_does(pattern, texts):
    for text in texts:
        assert our_parse(DatePattern(pattern), text) == java_parse(pattern, text), text


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("yyyyTHH", "field 'T'"),
        ("yyyy'T", "unclosed"),
        ("YYYY-MM-dd", "Write y"),
        ("y" * 201, "200"),
    ],
)
def test_a_bad_pattern_is_refused(pattern, words):
    with pytest.raises(DataError, match=words):
        DatePattern(pattern)
