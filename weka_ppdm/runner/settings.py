"""A scheme's options as they are typed, stored in a state, and stated in a Guarantee."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from weka_ppdm.data.header import Header
from weka_ppdm.data.option_text import with_names
from weka_ppdm.data.options import option_named, options_of
from weka_ppdm.data.state import State
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.support.errors import DataError, UsageError, listed

AnyScheme = TypeVar("AnyScheme", bound=Scheme[Any])


def from_text(
    declaration: type[AnyScheme],
    texts: Mapping[str, str | Sequence[str]],
    state: State | None = None,
) -> AnyScheme:
    """The scheme that typed options describe. A state supplies those that were left out."""
    fitted = state is not None and state.method == declaration.name
    values = _options_in(state, declaration) if state and fitted else {}
    for word, text in texts.items():
        declared = option_named(declaration, word)
        values[declared.name] = declared.parse(text)
    return from_values(declaration, values)


def from_values(declaration: type[AnyScheme], values: Mapping[str, Any]) -> AnyScheme:
    for declared in options_of(declaration).values():
        if declared.required and declared.name not in values:
            raise UsageError(f"{declaration.name} needs {declared.flag}: {declared.help}")
    return declaration(**values)


def fitting_options(scheme: Scheme[Any]) -> dict[str, Any]:
    options = options_of(type(scheme)).values()
    return {one.name: getattr(scheme, one.name) for one in options if not one.per_run}


def parameters(scheme: Scheme[Any]) -> dict[str, Any]:
    """What a Guarantee states of the options, by their flags."""
    stated = {}
    for name, value in fitting_options(scheme).items():
        declared = options_of(type(scheme))[name]
        if not declared.selects and value is not None:
            stated[declared.flag] = value
        elif declared.stated and value:
            stated[declared.flag] = ",".join(value)
    return stated


def by_name(scheme: AnyScheme, header: Header, kept: Header) -> AnyScheme:
    """With names for positions, which count the input's attributes, whatever is dropped."""
    named: dict[str, Any] = {}
    for name, declared in options_of(type(scheme)).items():
        if declared.selects and (selection := getattr(scheme, name)) is not None:
            chosen = header.names_at(header.find(selection, declared.selects))
            named[name] = tuple(one for one in chosen if one in kept.positions)
        elif declared.entry and "=" in (text := getattr(scheme, name) or ""):
            named[name] = with_names(text, declared.entry, header, kept)
    return replace(scheme, **named)


def named_one_by_one(scheme: Scheme[Any], header: Header) -> set[str]:
    """The attributes that the user chose by a name or a position, and not as part of a range."""
    options = [one.name for one in options_of(type(scheme)).values() if one.selects]
    selections = [getattr(scheme, name) or () for name in options]
    lists = [
        [x] if x in header.names else x.split(",") if isinstance(x, str) else x for x in selections
    ]
    found = (header.find([item]) for items in lists for item in items)
    return {header.names[one[0]] for one in found if len(one) == 1}


def as_fitted(scheme: AnyScheme, state: State) -> AnyScheme:
    """With the state's value for each option that is unset. Its default may have changed since."""
    check_fit(scheme, state)
    stored = _options_in(state, type(scheme))
    return replace(scheme, **{key: x for key, x in stored.items() if getattr(scheme, key) is None})


def check_fit(scheme: Scheme[Any], state: State) -> None:
    if state.method != scheme.name:
        raise UsageError(f"The state was fitted by {state.method}, not by {scheme.name}.")
    state.check_kept()


def check_state(scheme: Scheme[Any], state: State, header: Header) -> None:
    """Refuse a state that was not fitted with these options, on rows of this header."""
    difference = state.header.difference(scheme.state_header(header))
    if difference and state.header.difference(header):
        raise DataError(f"The rows do not fit the state's table: {difference}.")
    fitted = by_name(replace(scheme, **_options_in(state, type(scheme))), header, header)
    ours = fitting_options(scheme)
    for name, value in fitting_options(fitted).items():
        if ours[name] != value:
            raise UsageError(f"The state was fitted with {name} = {value}, not {ours[name]}.")


def _options_in(state: State, declaration: type[Scheme[Any]]) -> dict[str, Any]:
    if unknown := [name for name in state.options if name not in options_of(declaration)]:
        raise DataError(
            f"The state has the option {listed(unknown)}, which {declaration.name} lacks. Upgrade "
            "weka-ppdm, or fit it again."
        )
    return dict(state.options)
