"""One header for all the files of a batch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.formats.arff.cells import writable_header
from weka_ppdm.formats.headers import shared_header
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, listed
from weka_ppdm.support.files import readers_of
from weka_ppdm.support.processes import Attempt, attempt_each
from weka_ppdm.workflows.info import summary_of
from weka_ppdm.workflows.reading import Reading


@dataclass(frozen=True)
class _FileHeader:
    header: Header
    rows: int
    # Whether its types were guessed from its rows, so that it can be read again with others.
    guessed: bool
    # Attributes with no value at all, whose guessed type means nothing.
    blank: frozenset[str]

    def attribute(self, name: str) -> Attribute:
        return self.header.attributes[self.header.positions[name]]


def agree_on_header(
    paths: Sequence[Path], reading: Reading, jobs: int | None
) -> tuple[Header | None, dict[Path, str]]:
    """The header, unless no file can be read, and the reason of each file that cannot have it."""
    unfit: dict[Path, str] = {}
    surveys = _surveyed(dict.fromkeys(paths, reading), unfit, jobs)
    if not surveys:
        return None, unfit
    [(names, _)] = Counter(frozenset(x.header.names) for x in surveys.values()).most_common(1)
    for path, survey in list(surveys.items()):
        if unshared := sorted(names ^ set(survey.header.names)):
            unfit[path] = f"Its attributes differ from the other files' in {listed(unshared)}."
            del surveys[path]

    common = {name: _common_attribute(name, list(surveys.values())) for name in names}
    again = {
        path: reading.typed(types)
        for path, survey in surveys.items()
        if survey.guessed and (types := _retyped(survey, common, reading))
    }
    surveys |= _surveyed(again, unfit, jobs)

    first = next(iter(surveys.values())).header
    header = Header(first.relation, tuple(common[name] for name in first.names))
    for path, survey in surveys.items():
        try:
            if path not in unfit:
                header = shared_header([header, survey.header])
        except DataError as error:
            unfit[path] = str(error)
    # Each output shows the labels of all the files.
    return replace(header, origin=Origin(readers=readers_of(*surveys))), unfit


def _common_attribute(name: str, surveys: Sequence[_FileHeader]) -> Attribute:
    """The attribute whose type all take: a declared one, or else one that holds every value."""
    if declared := [survey.attribute(name) for survey in surveys if not survey.guessed]:
        [(kind, _)] = Counter(attribute.kind for attribute in declared).most_common(1)
        return next(attribute for attribute in declared if attribute.kind is kind)
    filled = [survey for survey in surveys if name not in survey.blank] or surveys
    largest = max(filled, key=lambda survey: survey.rows).attribute(name)
    if largest.kind is Kind.STRING or all(x.attribute(name).kind is largest.kind for x in filled):
        return largest
    return Attribute(name, Kind.NOMINAL, labels_inferred=True)


def _retyped(
    survey: _FileHeader, common: Mapping[str, Attribute], reading: Reading
) -> dict[str, str]:
    """The types to read a file again with, the user's among them, or none if it already agrees."""
    changed = {x: one.kind for x, one in common.items() if survey.attribute(x).kind is not one.kind}
    if not changed:
        return {}
    given = declared_types(survey.header.names, reading.options)
    typed = {x: ":".join(filter(None, [one.kind, one.date_pattern])) for x, one in given.items()}
    return {**changed, **typed}


def _surveyed(
    readings: Mapping[Path, Reading], unfit: dict[Path, str], jobs: int | None
) -> dict[Path, _FileHeader]:
    """The files that can be read, in order. The others are added to `unfit`."""
    surveys = {}
    with progress.step("Reading the headers", len(readings)) as advance:

        def done(item: tuple[Path, Reading], attempt: Attempt[_FileHeader]) -> None:
            if attempt.value is None:
                unfit[item[0]] = str(attempt.error)
            else:
                surveys[item[0]] = attempt.value
            advance(1)

        attempt_each(_survey, list(readings.items()), done, jobs=jobs)
    return {path: surveys[path] for path in readings if path in surveys}


def _survey(item: tuple[Path, Reading]) -> _FileHeader:
    path, reading = item
    parts = reading.parts(path)
    blank = frozenset(
        one.attribute.name for one in summary_of(parts).contents if one.missing == parts.row_count
    )
    # Otherwise the writer would widen a pattern in this file alone.
    header = writable_header(parts.header, parts)
    return _FileHeader(header, parts.row_count, infers_types(path), blank)
