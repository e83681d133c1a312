"""Conditions on a row, such as: age >= 18 and (sex = F or 0 <= discharged - admitted <= 30).

A row's verdict depends on that row alone, so a filter adds nothing to a query's sensitivity. It is
checked against the header only, and no value can make it fail.
"""

import math
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import DAY, Booleans, Column, Floats, is_known
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header, Kind
from weka_ppdm.data.option_text import milliseconds, number_for
from weka_ppdm.data.table import Table
from weka_ppdm.privacy import public
from weka_ppdm.support.errors import UsageError, quoted, suggestion

DEEPEST = 50

# As in SQL: 1 is true, -1 is false, and 0 is unknown, for a comparison with a missing value.
Verdicts = NDArray[np.int8]

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[<>!=]=|<>|[^\s()=<>!,'"]+|\S""")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = _ORDERS | {"=": operator.eq, "==": operator.eq, "!=": operator.ne, "<>": operator.ne}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_UNEQUAL = ("!=", "<>")
_MISSING = "?"
_KEYWORDS = ("and", "or", "not", "in")
_UNITS = {"day": DAY, "hour": 3_600_000, "minute": 60_000, "second": 1000}
_LARGEST_AMOUNT = 1e100
_LONGEST_AMOUNT = 40


@dataclass(frozen=True)
class Difference:
    """low <= later - earlier <= high, in the columns' own units. Strictness is not recorded."""

    later: int
    earlier: int
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Condition:
    verdicts: Callable[[Table], Verdicts]
    attributes: frozenset[int]
    labels: frozenset[tuple[int, str]] = frozenset()
    # Only for one plain comparison between two attributes.
    difference: Difference | None = None


def conditions(text: str, header: Header, option: str) -> list[Condition]:
    """The parts that must all hold. Errors call the text `option`."""
    parser = _Parser(text, header, option)
    found = parser.any_of(0)
    if parser.tokens:
        raise parser.expected("'and' or 'or'")
    return found


def row_filter(text: str, header: Header) -> Callable[[Table], Booleans]:
    whole = _joined(conditions(text, header, "where"), np.minimum)
    return lambda table: whole.verdicts(table) > 0


def rules_text(given: str | Sequence[str]) -> str:
    """The one text for conditions that must all hold."""
    rules = [given] if isinstance(given, str) else given
    if not (isinstance(rules, Sequence) and rules and all(isinstance(x, str) for x in rules)):
        raise ValueError(given)
    if len(rules) == 1:
        return rules[0]
    # A stray bracket or quote would pair with one in the next rule, and change both.
    for rule in rules:
        if not _is_closed(rule):
            raise UsageError(f"The brackets or quotes of {quoted(rule)} do not pair up.")
    return " and ".join(f"({rule})" for rule in rules)


def order_text(later: str, earlier: str) -> str:
    """The condition that one attribute is at least another, whatever their names."""
    if _is_value(earlier):
        return f"{_name_text(later)} - {_name_text(earlier)} >= 0"
    return f"{_name_text(later)} >= {_name_text(earlier)}"


def _name_text(name: str) -> str:
    if re.fullmatch(r"\w[\w.-]*", name) and name.lower() not in _KEYWORDS and not _is_value(name):
        return name
    return "'" + name.replace("'", "''") + "'"


def _is_closed(text: str) -> bool:
    tokens = _TOKEN.findall(text)
    depths = [0, *accumulate((token == "(") - (token == ")") for token in tokens)]
    return min(depths) == depths[-1] == 0 and not {"'", '"'} & set(tokens)


@dataclass(frozen=True)
class _Side:
    """A value, or: attribute [- subtracted] [+ offset]."""

    # Its first word, and the unit after a value.
    word: str
    unit: str = ""
    attribute: int | None = None
    subtracted: int | None = None
    offset: Fraction = Fraction(0)

    @property
    def is_one_attribute(self) -> bool:
        return self.attribute is not None and self.subtracted is None and not self.offset


class _Parser:
    """Each step returns the conditions that must all hold."""

    def __init__(self, text: str, header: Header, option: str) -> None:
        self.header, self.option = header, option
        # The next one is last.
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]

    def any_of(self, depth: int) -> list[Condition]:
        branches = [self._all_of(depth)]
        while self._took("or"):
            branches.append(self._all_of(depth))
        if len(branches) == 1:
            return branches[0]
        return [_joined([_joined(branch, np.minimum) for branch in branches], np.maximum)]

    def _all_of(self, depth: int) -> list[Condition]:
        parts = self._term(depth)
        while self._took("and"):
            parts += self._term(depth)
        return parts

    def _term(self, depth: int) -> list[Condition]:
        if depth > DEEPEST:
            raise UsageError(f"{self.option} is nested more than {DEEPEST} deep.")
        if self._took("not"):
            return [_negated(_joined(self._term(depth + 1), np.minimum))]
        if not self._took("("):
            return self._comparison()
        parts = self.any_of(depth + 1)
        self._need(")")
        return parts

    def _comparison(self) -> list[Condition]:
        left = self._side("an attribute", after=None)
        if left.attribute is not None and left.is_one_attribute and self._lists_values(left):
            return [self._membership(left.attribute)]
        chain = []
        while sign := self._took(*_SIGNS):
            right = self._side("a value", after=left)
            chain.append(self._compared(left, sign, right))
            left = right
        if chain:
            return chain
        if left.attribute is None:
            self._find(left.word)
        raise self.expected("=, !=, <, <=, > or >=")

    def _lists_values(self, left: _Side) -> bool:
        """Whether labels, a list or ? follow, and not something to compare by size."""
        is_text = self.header.attributes[self._find(left.word)].kind in TEXTS
        if self._next() in _ORDERS and is_text:
            raise UsageError(
                f"{quoted(left.word)} has no order, so {self._next()} cannot be used on it."
            )
        if self._next() in _ORDERS:
            return False
        return is_text or self._next() not in _SIGNS or self.tokens[-2:-1] == [_MISSING]

    def _membership(self, index: int) -> Condition:
        if sign := self._took(*_SIGNS):
            negated, wanted = sign in _UNEQUAL, [self._value()]
        else:
            negated = bool(self._took("not"))
            if not self._took("in"):
                raise self.expected("=, !=, <, <=, >, >=, 'in' or 'not in'")
            self._need("(")
            wanted = [self._value()]
            while self._took(","):
                wanted.append(self._value())
            self._need(")")
        attribute, texts = self.header.attributes[index], [x for x in wanted if x is not None]
        among = _on_one(index, _is_among(texts, attribute), or_missing=None in wanted)
        if attribute.kind in TEXTS:
            among = replace(among, labels=frozenset((index, text) for text in texts))
        return _negated(among) if negated else among

    def _side(self, what: str, after: _Side | None) -> _Side:
        self._split_word()
        word = self._word(what)
        if word not in self.header.positions:
            return _Side(word, self._unit())
        index = self._find(word)
        attribute, side = self.header.attributes[index], _Side(word, attribute=index)
        if not (sign := self._operator()):
            # In age > 18, the 18 is a number even if an attribute has that name.
            is_value = after is not None and after.attribute is not None and _is_value(word)
            return _Side(word, self._unit()) if is_value else side
        self._check_comparable(index)
        self._split_word()
        if sign == "-" and self._names_attribute():
            side = replace(side, subtracted=self._find(self._word("an attribute")))
            if not (sign := self._operator()):
                return side
        amount = self._amount(attribute, self._word("a number"), self._unit())
        return replace(side, offset=amount if sign == "+" else -amount)

    def _compared(self, left: _Side, sign: str, right: _Side) -> Condition:
        if right.subtracted is not None and left.is_one_attribute and _is_value(left.word):
            left = _Side(left.word)
        if left.attribute is None and right.attribute is not None:
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        if left.attribute is None:
            raise self._unknown(right.word if _is_value(left.word) else left.word)
        index, attribute = left.attribute, self.header.attributes[left.attribute]
        others = [x for x in (left.subtracted, right.attribute, right.subtracted) if x is not None]
        if len(others) > 1:
            raise UsageError(f"{self.option} compares two attributes at a time, as in a - b <= 30.")
        self._check_comparable(index, *others)
        if not others:
            limit = self._limit(attribute, right, left.offset)
            return _on_one(index, lambda column: _SIGNS[sign](column, limit), or_missing=False)
        gap = right.offset
        if right.attribute is None:
            gap = self._amount(attribute, right.word, right.unit)
        return _on_two(index, others[0], sign, float(gap - left.offset))

    def _check_comparable(self, *indices: int) -> None:
        first, *others = attributes = [self.header.attributes[index] for index in indices]
        for one in attributes:
            if one.kind in TEXTS:
                raise UsageError(
                    f"{quoted(one.name)} has no order. Compare it with a label, as in NAME = LABEL."
                )
        for other in others:
            if other is first:
                raise UsageError(f"{self.option} compares {quoted(first.name)} with itself.")
            if other.kind is not first.kind:
                raise UsageError(
                    f"{quoted(first.name)} is {first.kind} and {quoted(other.name)} is "
                    f"{other.kind}, so they cannot be compared."
                )

    def _limit(self, attribute: Attribute, value: _Side, offset: Fraction) -> float:
        if value.unit:
            raise _misplaced(value.unit)
        try:
            limit = number_for(attribute, value.word)
        except UsageError as error:
            raise UsageError(f"{error}{self._hint(value.word)}") from None
        return float(Fraction(repr(limit)) - offset) if offset and math.isfinite(limit) else limit

    def _amount(self, attribute: Attribute, word: str, unit: str) -> Fraction:
        """A distance between two values, in the column's unit and without binary rounding."""
        is_date = attribute.kind is Kind.DATE
        if unit and not is_date:
            raise _misplaced(unit)
        if not (_is_number(word) and abs(float(word)) <= _LARGEST_AMOUNT):
            raise UsageError(
                f"{self.option} needs a number{' of days' * is_date} for a difference of "
                f"{quoted(attribute.name)}, not {quoted(word)}.{self._hint(word)}"
            )
        scale = _UNITS[unit.lower().removesuffix("s") or "day"] if is_date else 1
        return Fraction(repr(float(word))) * scale

    def _hint(self, word: str) -> str:
        if word in self.header.positions:
            return " An attribute can be subtracted from another, but not added to it."
        if _is_value(word) or not any(map(str.isalpha, word)):
            return ""
        return f" No attribute has that name either. {suggestion(word, self.header.names)}".rstrip()

    def _split_word(self) -> None:
        """Part a-b, a+30 or a-, unless the word has a meaning as it stands."""
        word, names = self.tokens[-1] if self.tokens else "", self.header.positions
        if not word or word[0] in "'\"" or word in names or _is_value(word):
            return
        if len(word) > 2 * max(map(len, names), default=0) + _LONGEST_AMOUNT:
            return
        cuts = [(word[:at], x, word[at + 1 :]) for at, x in enumerate(word) if x in "+-"]
        ways = [x for x in cuts if x[0] in names and (x[2] in names or _is_number(x[2] or "0"))]
        if len(ways) > 1:
            raise UsageError(
                f"{quoted(word)} can be read in {len(ways)} ways. Put spaces round the sign."
            )
        if ways:
            self.tokens[-1:] = filter(None, reversed(ways[0]))

    def _operator(self) -> str:
        """A + or -, which may be joined to the word after it."""
        if not self._next().startswith(("+", "-")):
            return ""
        token = self.tokens.pop()
        if token[1:]:
            self.tokens.append(token[1:])
        return token[0]

    def _names_attribute(self) -> bool:
        """After a minus, a name that is also a number needs its quotes."""
        token = self.tokens[-1] if self.tokens else ""
        return _unquoted(token) in self.header.positions and not _is_number(token)

    def _unit(self) -> str:
        return self.tokens.pop() if self._next().removesuffix("s") in _UNITS else ""

    def _find(self, name: str) -> int:
        if name not in self.header.positions:
            raise self._unknown(name)
        return self.header.find_one(name, (*ORDERED, *TEXTS))

    def _unknown(self, name: str) -> UsageError:
        hint = suggestion(name, self.header.names)
        return UsageError(f"There is no attribute {quoted(name)} for {self.option} to use. {hint}")

    def _value(self) -> str | None:
        return None if self._took(_MISSING) else self._word("a value")

    def _word(self, what: str) -> str:
        token = self.tokens[-1] if self.tokens else "("
        if token[0] in "()=<>!," or token in ("'", '"'):
            raise self.expected(what)
        return _unquoted(self.tokens.pop())

    def _next(self) -> str:
        return self.tokens[-1].lower() if self.tokens else ""

    def _took(self, *words: str) -> str:
        return self.tokens.pop() if self._next() in words else ""

    def _need(self, sign: str) -> None:
        if not self._took(sign):
            raise self.expected(quoted(sign))

    def expected(self, what: str) -> UsageError:
        place = f"before {quoted(self.tokens[-1])}" if self.tokens else "at its end"
        return UsageError(
            f"{self.option} needs {what} {place}. Put quotes round a name or value with spaces or "
            "signs."
        )


def _unquoted(token: str) -> str:
    if len(token) > 1 and (quote := token[0]) in "'\"":
        return token[1:-1].replace(2 * quote, quote)
    return token


def _is_number(word: str) -> bool:
    with suppress(ValueError):
        return not math.isnan(float(word))
    return False


def _is_value(word: str) -> bool:
    with suppress(ValueError):
        return _is_number(word) or math.isfinite(milliseconds(word))
    return False


def _misplaced(unit: str) -> UsageError:
    return UsageError(
        f"{quoted(unit)} goes only with a difference of dates, as in a - b <= 2 days."
    )


def _is_among(texts: list[str], attribute: Attribute) -> Callable[[Column], Booleans]:
    if attribute.kind in ORDERED:
        numbers = [number_for(attribute, text) for text in texts]
        return lambda column: np.isin(column, numbers)
    # Labels that were read from the rows are secret: to refuse one would say that no row has it.
    for text in texts if public.has_public_labels(attribute) else ():
        if text not in attribute.labels:
            hint = suggestion(text, attribute.labels)
            raise UsageError(f"{quoted(attribute.name)} has no label {quoted(text)}. {hint}")
    return lambda column: public.places_among(texts, attribute, column) < len(texts)


def _on_one(index: int, holds: Callable[[Column], Booleans], or_missing: bool) -> Condition:
    def verdicts(table: Table) -> Verdicts:
        column = table.columns[index]
        found = np.where(holds(column), np.int8(1), np.int8(-1))
        found[~is_known(column)] = or_missing
        return found

    return Condition(verdicts, frozenset([index]))


def _on_two(later: int, earlier: int, sign: str, gap: float) -> Condition:
    """later - earlier, compared by `sign` with `gap`."""

    def verdicts(table: Table) -> Verdicts:
        one, other = table.columns[later], table.columns[earlier]
        found = np.where(_SIGNS[sign](_excess(one, other, gap), 0), np.int8(1), np.int8(-1))
        found[~(is_known(one) & is_known(other))] = 0
        return found

    low, high = -math.inf if "<" in sign else gap, math.inf if ">" in sign else gap
    difference = None if sign in _UNEQUAL else Difference(later, earlier, low, high)
    return Condition(verdicts, frozenset([later, earlier]), difference=difference)


def _excess(later: Floats, earlier: Floats, gap: float) -> Floats:
    """later - earlier - gap. Equal infinities are 0 apart, and 0.4 - 0.1 is 0.3."""
    with np.errstate(all="ignore"):
        excess = np.where(later == earlier, 0, later - earlier) - gap
        if not gap:
            return excess
        rounding = _rounding(later) + _rounding(earlier) + _rounding(np.array(gap))
        return np.where(np.abs(excess) <= rounding, 0, excess)


def _rounding(values: Floats) -> Floats:
    """How far a double may lie from the decimal that it stands for. A whole number is exact."""
    return np.where(values == np.floor(values), 0, np.spacing(np.abs(values)))


def _joined(parts: list[Condition], join: Callable[[Verdicts, Verdicts], Verdicts]) -> Condition:
    if len(parts) == 1:
        return parts[0]
    return Condition(
        lambda table: reduce(join, (part.verdicts(table) for part in parts)),
        frozenset(index for part in parts for index in part.attributes),
        frozenset(label for part in parts for label in part.labels),
    )


def _negated(condition: Condition) -> Condition:
    return replace(condition, verdicts=lambda table: -condition.verdicts(table), difference=None)
