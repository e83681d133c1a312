"""Cutting dates and codes short, before any step sees them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed, instants_of, texts_of
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import POST_CODE, Proposal
from weka_ppdm.privacy.roles.topics import Topic, topics_of
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted, suggestion

ROWS_PER_AREA = 20
_THREE_YEARS = 3 * 365 * 86_400_000
_FIRST = re.compile("first ([1-9][0-9]?)")
_DATE_PATTERNS = {"month": ("M", "yyyy-MM"), "day": ("D", "yyyy-MM-dd")}


def proposed_rule(profile: Profile, proposal: Proposal) -> str | None:
    if profile.attribute.kind is Kind.DATE and proposal.role.is_released:
        span = np.nanmax(profile.column) - np.nanmin(profile.column)
        birth = Topic.BIRTH in topics_of(profile.attribute.name)
        return "month" if span < _THREE_YEARS and not birth else "year"
    return f"first {_area_length(profile)}" if proposal.reason == POST_CODE else None


def _area_length(profile: Profile) -> int:
    """The most characters, up to 3, that leave areas of a useful size and cut something off."""
    codes = list(filter(None, codes_as_text(profile.attribute, profile.column)))
    longest = max(map(len, codes), default=0)
    for length in (3, 2):
        areas = {code[:length] for code in codes}
        if length < longest and len(areas) * ROWS_PER_AREA <= len(codes):
            return length
    return 1


def check(name: str, rule: str) -> None:
    if rule not in ("year", *_DATE_PATTERNS) and not _FIRST.fullmatch(rule):
        hint = suggestion(rule, ["year", *_DATE_PATTERNS, "first 3"])
        raise UsageError(f"{quoted(name)} cannot be cut to {quoted(rule)}. {hint}")


def described(rule: str) -> str:
    return f"cut to its {rule}" + " characters" * bool(_FIRST.fullmatch(rule))


def coarsened(attribute: Attribute, column: Column, rule: str, *, apart: bool) -> Typed:
    if first := _FIRST.fullmatch(rule):
        codes = codes_as_text(attribute, column, apart=apart)
        starts = [text and f"{text[: int(first[1])]}*" for text in codes]
        return as_nominal(attribute, np.array(starts, object))
    if attribute.kind is not Kind.DATE:
        raise DataError(
            f"{quoted(attribute.name)} is {attribute.kind}, so it has no {rule}. Make it a date "
            "under [reading.types], or take it out of [coarsen]."
        )
    unit, pattern = _DATE_PATTERNS.get(rule, ("Y", None))
    cut = instants_of(column).astype(f"datetime64[{unit}]")
    if pattern is None:
        years = np.where(np.isnan(column), np.nan, cut.astype(np.int64) + 1970)
        return Attribute(attribute.name, weight=attribute.weight), years
    values = np.where(np.isnan(column), np.nan, cut.astype("datetime64[ms]").astype(np.int64))
    return replace(attribute, date_pattern=pattern), values


def codes_as_text(attribute: Attribute, column: Column, *, apart: bool = False) -> list[str | None]:
    """In capitals and without spaces, since people type a post code either way."""
    if attribute.kind is Kind.NUMERIC:
        texts = [None if np.isnan(value) else f"{value:.0f}" for value in column]
    elif attribute.kind in (Kind.NOMINAL, Kind.STRING):
        texts = list(column if attribute.kind is Kind.STRING else texts_of(attribute, column))
    else:
        raise DataError(f"{quoted(attribute.name)} is {attribute.kind}, so it has no characters.")
    codes = ["".join((text or "").upper().split()) for text in texts]
    # A code that was ever stored as a number has lost its leading zeros, which the others show.
    lengths = Counter(len(code) for code in codes if code.isdigit())
    width = max(
        (n for n, count in lengths.items() if n <= 6 and 20 * count > len(codes)), default=0
    )
    if apart and min(lengths, default=width) < width:
        notify(
            f"Some codes in {quoted(attribute.name)} may have lost their leading zeros. Before a "
            "differentially private step they are cut as they stand: store them as text."
        )
        width = 0
    return [code.zfill(width) if code.isdigit() else code or None for code in codes]


def as_nominal(attribute: Attribute, texts: Column) -> Typed:
    labels, places = tuple(sorted(set(texts) - {None})), ranks(texts)
    nominal = Attribute(attribute.name, Kind.NOMINAL, labels, True, weight=attribute.weight)
    return nominal, np.where(places < 0, np.nan, places)
