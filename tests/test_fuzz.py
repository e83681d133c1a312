"""The fuzz targets, on their seeds and on seeded changes to them. This needs no atheris."""

import struct
from random import Random

import pytest

from scripts.fuzz.mutation import mutated
from scripts.fuzz.target import Target, no_refusal
from scripts.fuzz.targets import TARGETS
from weka_ppdm.support.errors import DataError, PPDMError

CHANGES = 40


@pytest.mark.parametrize("name", TARGETS)
def test_a_changed_input_is_read_or_refused_in_one_line(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target, random = TARGETS[name], Random(name)
    seeds = target.seeds()
    assert all(map(target.accepts, seeds))
    verdicts = [target.accepts(mutated(random.choice(seeds), random)) for _ in range(CHANGES)]
    assert not all(verdicts)


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def text(words):
    return ints(len(words)) + words.encode("utf-16-le")


BAG = text("bag") + ints(4) + text("bag") + ints(1)
# The target, a part of one of its seeds, what takes that part's place, and the refusal.
FINDINGS = {
    "type": ("worker", text("age") + ints(0), text("age") + ints(5), "damaged"),
    "class": ("worker", text("words") + ints(-1), text("words") + ints(4), "damaged"),
    "size": ("worker", text("later"), ints(2**31 - 1), "damaged"),
    "first row": ("worker", text("150"), text("1x0"), "damaged"),
    "sparse index": ("worker", ints(1, 1, 1, 0, 1, 0), ints(1, 1, 1, 0, 1, 4), "damaged"),
    "nesting": ("worker", text("id"), BAG * 2000, "damaged"),
    "long number": ("plan", b"k = 5", b"k = " + b"9" * 5000, "thousands of digits"),
    "long hexadecimal": ("plan", b"k = 5", b"k = 0x" + b"9" * 5000, "thousands of digits"),
    "huge number": ("plan", b"t = 0.3", b"t = " + b"9" * 400, "t must be"),
    "huge bound": ("plan", b"[0, 9]", b"[0, %b]" % (b"9" * 400), "bounds must be"),
    "pasted space": ("plan", b"k = 5", "k =\xa05".encode(), r"Line 25 has .*xa0"),
    "name": ("state", b'"name": "age"', b'"name": null', "damaged"),
    "method": ("state", b'"method": "noise"', b'"method": []', "damaged"),
    "option": ("state", b'"variance"', b'"novelty"', "'novelty', which noise lacks"),
    "model's class": ("model", b'"class_index": 3', b'"class_index": null', "damaged"),
    "model's labels": ("model", b'"labels": ["', b'"labels": ["one more", "', "damaged"),
    "recoding": ("plan-state", b'"spans": [[', b'"spans": [[0, 0, 99], [', "damaged"),
    "people": ("plan-state", b'"keys": [', b'"keys": ["one more", ', "damaged"),
    "long types": ("types", b"yyyy", b"yyyy,a=date," + b"a" * 10**6, "is not like"),
}


@pytest.mark.parametrize("finding", FINDINGS)
def test_a_finding_stays_mended(finding, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, right, wrong, message = FINDINGS[finding]
    seed = next(one for one in TARGETS[name].seeds() if right in one)
    with pytest.raises(PPDMError, match=message):
        TARGETS[name].run(seed.replace(right, wrong, 1))


def refuse(content):
    raise DataError(content.decode())


@pytest.mark.parametrize(
    ("run", "finding"),
    [(int, ValueError), (refuse, AssertionError), (no_refusal()(refuse), AssertionError)],
)
def test_a_finding_is_not_taken_for_a_refusal(run, finding):
    with pytest.raises(finding):
        Target(run, list).accepts(b"two\nlines")
