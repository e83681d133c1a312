"""The analyses that a plan lists, which its report shows before and after."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from weka_ppdm.support.errors import UsageError, listed, quoted, suggestion

# Each kind, with the key that names its other attributes.
_KINDS = {"counts": None, "mean": "by", "regression": "on"}
_MOST_GROUPINGS = 3
_MOST_PREDICTORS = 20


@dataclass(frozen=True)
class Analysis:
    kind: str
    # A table of counts has none.
    outcome: str | None
    # What the rows are grouped by, or the outcome is regressed on.
    terms: tuple[str, ...]
    title: str = ""

    def __str__(self) -> str:
        terms = ", ".join(self.terms)
        worded = {
            "counts": f"Counts of {terms}",
            "mean": f"Mean of {self.outcome}" + f" by {terms}" * bool(terms),
            "regression": f"Regression of {self.outcome} on {terms}",
        }
        return self.title or worded[self.kind]


def parsed(given: Mapping[str, Any], attributes: Collection[str]) -> Analysis:
    try:
        return _analysis(given, attributes)
    except UsageError as error:
        raise UsageError(f"[[analyses]]: {error}") from None


def _analysis(given: object, attributes: Collection[str]) -> Analysis:
    if not isinstance(given, Mapping):
        raise UsageError("Start each analysis with a line [[analyses]], in double brackets.")
    known = [*_KINDS, *filter(None, _KINDS.values()), "title"]
    if unknown := [key for key in given if key not in known]:
        raise UsageError(f"There is no key {quoted(unknown[0])}. {suggestion(unknown[0], known)}")
    if len(kinds := [kind for kind in _KINDS if kind in given]) != 1:
        raise UsageError(
            f"Each needs just one of {listed(list(_KINDS))}. Start another with [[analyses]]."
        )
    [kind], title = kinds, given.get("title", "")
    key = _KINDS[kind] or kind
    if stray := [one for one in given if one not in (kind, key, "title")]:
        raise UsageError(f"{kind} takes no {quoted(stray[0])}. Name its attributes in {key}.")
    if not isinstance(title, str):
        raise UsageError("title must be text in quotes.")
    terms = _names(given.get(key, []), key, attributes)
    most = _MOST_PREDICTORS if kind == "regression" else _MOST_GROUPINGS
    if len(terms) > most or not (terms or kind == "mean"):
        raise UsageError(f'{kind} needs 1 to {most} attributes, as in {key} = ["age", "sex"].')
    outcomes = () if key == kind else _names(given[kind], kind, attributes)
    if key != kind and len(outcomes) != 1:
        raise UsageError(f'{kind} names one attribute, as in {kind} = "cost".')
    named = [*outcomes, *terms]
    if twice := [name for name in named if named.count(name) > 1]:
        raise UsageError(f"{quoted(twice[0])} stands twice in one analysis. Name it once.")
    return Analysis(kind, next(iter(outcomes), None), terms, title)


def _names(given: object, key: str, attributes: Collection[str]) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError(f"{key} must be an attribute's name in quotes, or a list of them.")
    for name in names:
        if name not in attributes:
            raise UsageError(
                f"{key}: {quoted(name)} is not released. {suggestion(name, attributes)}"
            )
    return tuple(names)
