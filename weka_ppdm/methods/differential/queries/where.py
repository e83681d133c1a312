"""Row filters, such as: age >= 18 and (sex = F or job not in (clerk, 'civil servant')).

A row's verdict depends on that row alone, so a filter adds nothing to a query's sensitivity. It is
checked against the header only, and no value can make it fail.
"""

import operator
import re
from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Column, is_known
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header
from weka_ppdm.data.option_text import number_for
from weka_ppdm.data.table import Table
from weka_ppdm.privacy import public
from weka_ppdm.support.errors import UsageError, quoted, suggestion

DEEPEST = 50

# As in SQL: 1 is true, -1 is false, and 0 is unknown, for a comparison with a missing value.
_Verdicts = NDArray[np.int8]
_Test = Callable[[Table], _Verdicts]

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[<>!=]=|<>|[^\s()=<>!,'"]+|\S""")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MISSING = "?"


def row_filter(text: str, header: Header) -> Callable[[Table], Booleans]:
    parser = _Parser(text, header)
    test = parser.any_of(0)
    if parser.tokens:
        raise parser.expected("'and' or 'or'")
    return lambda table: test(table) > 0


class _Parser:
    def __init__(self, text: str, header: Header) -> None:
        self.header = header
        # The next one is last.
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]

    def any_of(self, depth: int) -> _Test:
        tests = [self._all_of(depth)]
        while self._took("or"):
            tests.append(self._all_of(depth))
        return lambda table: reduce(np.maximum, (test(table) for test in tests))

    def _all_of(self, depth: int) -> _Test:
        tests = [self._term(depth)]
        while self._took("and"):
            tests.append(self._term(depth))
        return lambda table: reduce(np.minimum, (test(table) for test in tests))

    def _term(self, depth: int) -> _Test:
        if depth > DEEPEST:
            raise UsageError(f"where is nested more than {DEEPEST} deep.")
        if self._took("not"):
            return _negated(self._term(depth + 1))
        if not self._took("("):
            return self._comparison()
        test = self.any_of(depth + 1)
        self._need(")")
        return test

    def _comparison(self) -> _Test:
        name = self._word("an attribute")
        index = public.find_named(name, self.header, "filter on", (*ORDERED, *TEXTS))
        attribute = self.header.attributes[index]
        if sign := self._took(*_ORDERS):
            if attribute.kind in TEXTS:
                raise UsageError(f"{quoted(name)} has no order, so {sign} cannot be used on it.")
            limit = number_for(attribute, self._word("a value"))
            return _test(index, lambda column: _ORDERS[sign](column, limit), or_missing=False)
        if sign := self._took("=", "==", "!=", "<>"):
            negated, wanted = sign in ("!=", "<>"), [self._value()]
        else:
            negated = bool(self._took("not"))
            if not self._took("in"):
                raise self.expected("=, !=, <, <=, >, >=, 'in' or 'not in'")
            self._need("(")
            wanted = [self._value()]
            while self._took(","):
                wanted.append(self._value())
            self._need(")")
        texts = [text for text in wanted if text is not None]
        test = _test(index, _is_among(texts, attribute), or_missing=None in wanted)
        return _negated(test) if negated else test

    def _value(self) -> str | None:
        return None if self._took(_MISSING) else self._word("a value")

    def _word(self, what: str) -> str:
        token = self.tokens[-1] if self.tokens else "("
        if len(token) > 1 and (quote := token[0]) in "'\"":
            return self.tokens.pop()[1:-1].replace(2 * quote, quote)
        if token[0] in "()=<>!,'\"":
            raise self.expected(what)
        return self.tokens.pop()

    def _took(self, *words: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1].lower() in words else ""

    def _need(self, sign: str) -> None:
        if not self._took(sign):
            raise self.expected(quoted(sign))

    def expected(self, what: str) -> UsageError:
        place = f"before {quoted(self.tokens[-1])}" if self.tokens else "at its end"
        return UsageError(
            f"where needs {what} {place}. Put quotes round a name or value with spaces or signs."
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


def _test(index: int, holds: Callable[[Column], Booleans], or_missing: bool) -> _Test:
    def test(table: Table) -> _Verdicts:
        column = table.columns[index]
        verdicts = np.where(holds(column), np.int8(1), np.int8(-1))
        verdicts[~is_known(column)] = or_missing
        return verdicts

    return test


def _negated(test: _Test) -> _Test:
    return lambda table: -test(table)
