"""Which of HIPAA's 18 kinds of identifier an input holds, and what a release keeps of them.

The kinds are those of 45 CFR 164.514(b)(2)(i). Nothing here decides whether the rule is met.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Column, Floats, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.interchange.values import Typed, codes_of, instants_of
from weka_ppdm.evaluation.alignment.generalised import reader_for
from weka_ppdm.evaluation.alignment.variables import Variable, as_labels, sampled
from weka_ppdm.evaluation.report.record import DROPPED, IdentifierKind, Trace, Treatment
from weka_ppdm.privacy.roles.profile import EMAIL, SHAPES, Profile
from weka_ppdm.privacy.roles.proposal import Role, proposed
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of, words_of
from weka_ppdm.support.errors import counted
from weka_ppdm.workflows.plans.coarsening import Bands, Prefix, Shift
from weka_ppdm.workflows.plans.outcome import Made

_KINDS = {
    "A": "Names",
    "B": "Places smaller than a state",
    "C": "Dates finer than a year, and ages over 89",
    "D": "Telephone numbers",
    "E": "Fax numbers",
    "F": "E-mail addresses",
    "G": "Social security numbers",
    "H": "Medical record numbers",
    "I": "Health plan beneficiary numbers",
    "J": "Account numbers",
    "K": "Certificate and licence numbers",
    "L": "Vehicle identifiers and plates",
    "M": "Device identifiers and serial numbers",
    "N": "Web addresses (URLs)",
    "O": "IP addresses",
    "P": "Biometric identifiers",
    "Q": "Full-face photographs and like images",
    "R": "Any other unique number, characteristic or code",
}
# Of an attribute's name. The first that fits decides.
_NAMED = {
    "E": r"\bfax",
    "N": r"\burls?\b|website|homepage",
    "O": r"\bip\b|\bipv\b",
    "P": r"finger ?print|voice ?print|retina(?:l)? scan|iris scan|biometric",
    "Q": r"\b(?:photo(?:graph)?|picture|portrait|image|selfie)s?\b",
    "G": r"\bssn\b|social ?sec",
}
# These count only for an attribute that holds keys.
_NUMBERED = {
    "H": r"\bmrn\b|medical ?record|\bchart\b|\bpat(?:ient)? ?(?:id|n|key)|\bnhs\b|hospital n",
    "I": r"beneficiar|insur|\bmember|medica(?:re|id)|policy|subscriber|health ?plan",
    "J": r"account|\bacct\b|\biban\b|\bcard\b",
    "L": r"\bvin\b|vehicle|\bplate\b",
    "K": r"licen[cs]e|certificate",
    "M": r"device|serial|\bimei\b|\budi\b|\bmac\b|implant",
}
_SHAPED = {
    "F": SHAPES[EMAIL],
    "N": SHAPES["a web address"],
    "O": SHAPES["an IP address"],
    "G": r"\b[0-9]{3}-[0-9]{2}-[0-9]{4}\b",
    "D": r"\b[0-9]{3}\)?[ .-][0-9]{3}[ .-][0-9]{4}\b",
    "B": SHAPES["a street address"],
}
_STATE_OR_MORE = re.compile(r"\b(?:state|country|land|pays|pais|bundesland)\b")
_WITH_A_MONTH = re.compile(r"(?<![0-9])[0-9]{4}-[0-9]{2}(?![0-9])")
_KEYS = (Role.IDENTIFIER, Role.PERSON, Role.PSEUDONYM, Role.HOUSEHOLD)
_LOOKED_AT = 2_000
_OLD = 90
_YEAR = 365.25 * DAY
_ZIP_DIGITS = 3

# What became of an attribute, and whether a reader must still judge it.
_Fate = tuple[str, bool]


def checklist(
    tables: Sequence[tuple[Made, Sequence[Treatment]]], today: datetime
) -> list[IdentifierKind]:
    traces: dict[str, list[Trace]] = {letter: [] for letter in _KINDS}
    for made, treatments in tables:
        for at, treatment in enumerate(treatments):
            found = _Suspect(made, made.raw.header.attributes[at], treatment, today)
            for letter in dict.fromkeys(found.kinds(made.raw.columns[at])):
                trace = Trace(made.plan.input.name, treatment.attribute, *found.fate(letter))
                traces[letter].append(trace)
    return [IdentifierKind(letter, title, traces[letter]) for letter, title in _KINDS.items()]


@dataclass(frozen=True)
class _Suspect:
    """One attribute of an input."""

    made: Made
    attribute: Attribute
    treatment: Treatment
    today: datetime

    @property
    def topics(self) -> frozenset[Topic]:
        derived = self.made.plan.derive.get(self.attribute.name)
        is_age = (
            derived and derived.unit == "years" and Topic.BIRTH in topics_of(str(derived.start))
        )
        return topics_of(heading_of(self.attribute)) | ({Topic.AGE} if is_age else set())

    @property
    def role(self) -> Role:
        return self.made.plan.roles[self.attribute.name]

    def kinds(self, column: Column) -> Iterator[str]:
        if self.attribute.kind is Kind.RELATIONAL:
            yield "R"
            return
        profile = Profile(self.attribute, column[sampled(len(column), _LOOKED_AT)])
        if named := self._named(profile):
            yield named
        for letter, shape in _SHAPED.items():
            # A fax number looks like a telephone's.
            if (named, letter) != ("E", "D") and any(
                map(re.compile(shape, re.IGNORECASE).search, profile.texts)
            ):
                yield letter
        if self.role in (Role.PSEUDONYM, Role.PERSON) and self.treatment.done != DROPPED:
            yield "R"

    def _named(self, profile: Profile) -> str | None:
        words, topics, proposal = words_of(self.attribute.name), self.topics, proposed(profile)
        is_key = self.role in _KEYS or proposal.personal
        if self.attribute.kind is Kind.DATE or (not is_key and profile.is_compact_dates):
            return "C"
        patterns = _NAMED | (_NUMBERED if is_key else {})
        is_answer = profile.is_answer and self.role not in _KEYS
        by_name = (letter for letter, pattern in patterns.items() if re.search(pattern, words))
        if not is_answer and (letter := next(by_name, None)):
            return letter
        if not is_answer and topics & {Topic.EMAIL, Topic.PHONE}:
            return "F" if Topic.EMAIL in topics else "D"
        is_local = Topic.PLACE in topics and not _STATE_OR_MORE.search(words)
        if is_local or topics & {Topic.ADDRESS, Topic.COORDINATE, Topic.POST_CODE}:
            return "B"
        if Topic.PERSONS_NAME in topics or (proposal.personal and "name" in proposal.reason):
            return "A"
        is_dated = "date" in words.split() or any(map(_WITH_A_MONTH.match, profile.texts))
        if not is_key and (is_dated or topics & {Topic.BIRTH, Topic.AGE}):
            return "C"
        return "R" if is_key else None

    def fate(self, letter: str) -> _Fate:
        done, released = self.treatment.done, self.made.released
        if done == DROPPED:
            return DROPPED, False
        if self.role is Role.PSEUDONYM:
            derived = "The code is derived from the value: see 164.514(c)"
            return (f"{done}. {derived}", True) if letter == "R" else (f"{done}: see (R)", False)
        if (at := released.header.positions.get(self.attribute.name)) is None:
            return f"released under other names, after {done}", True
        shown = released.header.attributes[at], released.columns[at]
        if not _has_values(*shown):
            return f"{done}. No value is left", False
        rule = self.made.plan.coarsen.get(self.attribute.name)
        if letter == "B" and isinstance(rule, Prefix) and rule.length <= _ZIP_DIGITS:
            limit = "the rule allows three digits only for an area of over 20,000 people"
            return f"{done}. For a ZIP code, {limit}, which was not checked", True
        if letter == "C" and (left := self._of_time(shown)) is not None:
            return ". ".join([done, *(left or [self._nothing_left()])]), bool(left)
        return done, True

    def _nothing_left(self) -> str:
        return "No age over 89 is told apart" if self._is_age else "Only years are left"

    @property
    def _is_age(self) -> bool:
        return Topic.AGE in self.topics and self.attribute.kind is not Kind.DATE

    def _of_time(self, shown: Typed) -> list[str] | None:
        """What it shows beyond the rule's exceptions, or None if its values cannot be read."""
        attribute, column = shown
        rule = self.made.plan.coarsen.get(attribute.name)
        if self._is_age:
            if (least := _least(*shown, Kind.NUMERIC)) is None:
                return None
            is_topped = isinstance(rule, Bands) and rule.top <= _OLD
            pooled = _matching(*shown, re.compile(rf"^{_OLD}\+$")) | is_topped
            old = int(np.sum((least >= _OLD) & ~pooled))
            return [f"An age over 89 shows in {counted(old, 'row')}"] * bool(old)
        if (least := _least(*shown, Kind.DATE)) is None:
            return None
        left = []
        if attribute.kind is Kind.DATE:
            instants = instants_of(column)
            finer = is_known(column) & (instants.astype("M8[Y]") < instants).any()
        else:
            finer = _matching(*shown, _WITH_A_MONTH)
        if finer.any():
            left.append(f"More than the year shows in {counted(int(finer.sum()), 'row')}")
            if isinstance(rule, Shift):
                left.append("The rule makes no exception for shifted dates")
        old = int(np.sum(least <= 1000 * self.today.timestamp() - _OLD * _YEAR))
        if Topic.BIRTH in self.topics and old:
            left.append(f"It can show an age over 89 today in {counted(old, 'row')}")
        return left


def _has_values(attribute: Attribute, column: Column) -> bool:
    if ANYTHING in attribute.labels:
        return bool((is_known(column) & (column != attribute.labels.index(ANYTHING))).any())
    return bool(is_known(column).any())


def _matching(attribute: Attribute, column: Column, pattern: re.Pattern[str]) -> Booleans:
    if attribute.kind in ORDERED:
        return np.zeros(len(column), bool)
    labels, codes = as_labels(attribute, column)
    return np.array([*(bool(pattern.search(x)) for x in labels), False])[codes_of(codes)]


def _least(attribute: Attribute, column: Column, kind: Kind) -> Floats | None:
    """The lower end of each row's number or date. A year may be a number."""
    if attribute.kind is kind:
        return column
    labels, codes = as_labels(attribute, column)
    read = reader_for(Variable(kind, (), np.full(1, np.nan)))
    ends = np.full(len(labels) + 1, np.nan)
    for at in np.unique(codes[is_known(codes)]).astype(int):
        # A mean of years has a fraction.
        label = labels[at].partition(".")[0] if attribute.kind is Kind.NUMERIC else labels[at]
        if (meaning := read(label)) is None:
            return None
        ends[at] = meaning[0]
    return ends[codes_of(codes)]
