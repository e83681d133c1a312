"""A name that a program cannot hold is changed, and kept at the end of the variable's label."""

import re
from collections.abc import Sequence

from weka_ppdm.data.header import Attribute
from weka_ppdm.formats.statistical.programs import WrittenProgram
from weka_ppdm.support.errors import DataError, quoted

_KEPT = re.compile(r"(.*?) ?\[name: (.*)\]", re.DOTALL)


def legal_names(names: Sequence[str], program: WrittenProgram) -> list[str]:
    """They differ in more than case. A name that is legal already comes first."""
    stems = [_legal(name, program) for name in names]
    chosen, taken = list(stems), set[str]()
    for at in sorted(range(len(names)), key=lambda at: stems[at] != names[at]):
        number = 1
        while chosen[at].casefold() in taken:
            end = f"_{(number := number + 1)}"
            chosen[at] = _cut(stems[at], program.longest_name - len(end)) + end
        taken.add(chosen[at].casefold())
    return chosen


def variable_label(attribute: Attribute, name: str, program: WrittenProgram) -> str:
    if name == attribute.name:
        return _cut(attribute.description, program.longest_description)
    kept = f"[name: {attribute.name}]"
    if (room := program.longest_description - len(kept.encode())) < 0:
        raise DataError(
            f"The name {quoted(attribute.name)} is too long for {program.name}, even as a "
            "variable's label. Shorten it, or write ARFF."
        )
    return f"{_cut(attribute.description, max(room - 1, 0))} {kept}".lstrip()


def restored(names: Sequence[str], labels: Sequence[str]) -> list[tuple[str, str]]:
    """Each attribute's name and description. Stata gives a copied variable the same label."""
    found, taken = [], set(names)
    for name, label in zip(names, labels, strict=True):
        if (kept := _KEPT.fullmatch(label)) and kept[2] not in taken:
            label, name = kept.groups()
            taken.add(name)
        found.append((name, label))
    return found


def _legal(name: str, program: WrittenProgram) -> str:
    stem = re.sub(program.illegal, "_", name)
    if not stem[:1].isalpha() or re.fullmatch(program.reserved, stem):
        stem = f"v_{stem}"
    return _cut(stem, program.longest_name).rstrip(".")


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
