"""Options are declared once, as dataclass fields. Flags, tooltips, checks and docs follow."""

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from weka_ppdm.data.header import Kind
from weka_ppdm.support.errors import UsageError, quoted, suggestion

_DESCRIPTIONS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclass(frozen=True, kw_only=True)
class Option:
    help: str
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    # Makes this a selection of attributes, which must be of these kinds.
    selects: tuple[Kind, ...] = ()
    # Whether a Guarantee states the selection among its parameters.
    stated: bool = False
    # For a value with a form of its own: gives its one text, or raises ValueError or TypeError.
    canonical: Callable[[Any], str] | None = None
    # That form, in words.
    takes: str = ""
    # Its flag may be given several times. `canonical` then gets the list of texts.
    repeats: bool = False
    # For a path: "file" or "folder".
    path: str = ""
    # For NAME=VALUE,...: the pattern of a value. A NAME may then be a position or a range.
    entry: str = ""
    # Never written into a release or a state.
    secret: bool = False
    # Says how to run and not what to fit, so it may differ between uses of one state.
    per_run: bool = False

    # The rest comes from the field itself.
    name: str = ""
    value_type: type = str
    choices: tuple[str, ...] = ()
    optional: bool = False
    required: bool = False
    default: Any = None

    @property
    def flag(self) -> str:
        """The name as it is typed, after the dashes."""
        return self.name.replace("_", "-")

    @property
    def expects(self) -> str:
        if self.takes:
            return self.takes
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.selects:
            return "attribute names or ranges, such as age,zip or 1,3-5"
        limits = " and ".join(f"{words} {limit:g}" for words, _, limit in self._limits())
        return _DESCRIPTIONS[self.value_type] + (f", {limits}" if limits else "")

    def _limits(self) -> list[tuple[str, Any, float]]:
        limits = [
            ("at least", operator.ge, self.at_least),
            ("above", operator.gt, self.above),
            ("at most", operator.le, self.at_most),
            ("below", operator.lt, self.below),
        ]
        return [(words, holds, limit) for words, holds, limit in limits if limit is not None]

    def parse(self, text: str | Sequence[str]) -> Any:
        """The value of a text from the command line or from WEKA, or of a repeated flag's."""
        if not isinstance(text, str):
            return [self.parse(one) for one in text]
        try:
            if self.value_type is bool:
                return {"true": True, "false": False}[text.lower()]
            return self.value_type(text)
        except (KeyError, ValueError):
            raise self._refusal(text) from None

    def checked(self, value: Any) -> Any:
        """The value in its one canonical type, or an error that quotes it."""
        if value is None and self.optional:
            return None
        if self.canonical:
            try:
                return self.canonical(value)
            except UsageError:
                raise
            except (TypeError, ValueError, OverflowError):
                raise self._refusal(value) from None
        if self.selects and not isinstance(value, str):
            if isinstance(value, Sequence) and all(isinstance(name, str) for name in value):
                return tuple(value)
            raise self._refusal(value)
        accepted = {int: numbers.Integral, float: numbers.Real}.get(self.value_type)
        is_switch = isinstance(value, bool)
        if not isinstance(value, accepted or self.value_type) or (accepted and is_switch):
            raise self._refusal(value)
        try:
            value = self.value_type(value)
        except OverflowError:
            raise self._refusal(value) from None
        if (
            (isinstance(value, float) and not math.isfinite(value))
            or (self.choices and value not in self.choices)
            or not all(holds(value, limit) for _, holds, limit in self._limits())
        ):
            raise self._refusal(value)
        return value

    def _refusal(self, value: Any) -> UsageError:
        shown = quoted(value) if isinstance(value, str) else repr(value)
        given = "" if self.secret else f", not {shown}"
        return UsageError(f"{self.flag} must be {self.expects}{given}.")


def option(help: str, *, default: Any = MISSING, **traits: Any) -> Any:
    """Declare a field of a method. `traits` are those of `Option`."""
    declared = Option(help=help, **traits)
    return field(default=default, repr=not declared.secret, metadata={Option: declared})


@cache
def options_of(declaration: type) -> dict[str, Option]:
    """A dataclass's options by name, with those that shape the result first."""
    hints = get_type_hints(declaration)
    options = []
    for declared in fields(declaration):
        hint = hints[declared.name]
        members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        choices = get_args(members[0]) if get_origin(members[0]) is Literal else ()
        options.append(
            replace(
                declared.metadata[Option],
                name=declared.name,
                value_type=str if choices else members[0],
                choices=choices,
                optional=NoneType in members,
                required=declared.default is MISSING,
                default=None if declared.default is MISSING else declared.default,
            )
        )
    options.sort(key=lambda one: (one.secret, one.per_run, bool(one.selects)))
    return {one.name: one for one in options}


def check_options(frozen: object) -> None:
    """Refuse a bad option of a new dataclass, and put the others in their canonical form."""
    declaration: type = type(frozen)
    for name, declared in options_of(declaration).items():
        object.__setattr__(frozen, name, declared.checked(getattr(frozen, name)))


def option_named(declaration: type, word: str) -> Option:
    options = options_of(declaration)
    if (found := options.get(word.replace("-", "_"))) is None:
        flags = [one.flag for one in options.values()]
        raise UsageError(f"There is no option {quoted(word)}. {suggestion(word, flags)}")
    return found
