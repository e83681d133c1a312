"""The manual's reference pages, from the declarations of the methods, commands and figures."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from itertools import takewhile
from typing import Any, get_args, get_type_hints

from weka_ppdm.cli import main
from weka_ppdm.cli.help import Sections, sections_of
from weka_ppdm.data.options import Option, options_of
from weka_ppdm.evaluation.figures import Measurements
from weka_ppdm.evaluation.risk.audit import Audit
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import FAMILIES, SCHEMES
from weka_ppdm.runner.scheme import Scheme, Shuffling

_SHARED_FLAGS = ("Reading flags", "Batch flags", "Spark flags")


def pages() -> dict[str, str]:
    parts = {
        "options.md": ("# Options of each method", _options()),
        "commands.md": ("# Commands", _commands()),
        "figures.md": ("# Figures", _figures()),
    }
    mark = "<!-- Written by scripts/generate.py. -->"
    return {name: "\n\n".join([title, mark, *text]) + "\n" for name, (title, text) in parts.items()}


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first column is typed, so it is set as code."""

    def line(typed: object, *words: object) -> str:
        # In code, renderers disagree on an escaped bar.
        cells = [" / ".join(f"`{part}`" for part in str(typed).split("|"))]
        cells += [re.sub(r"([|*])", r"\\\1", str(one)).replace("<", "&lt;") for one in words]
        return f"| {' | '.join(cells)} |"

    heading = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    return "\n".join([*heading, *(line(*row) for row in rows)])


def _options() -> Iterator[str]:
    yield (
        "`--train-only` on the command line is `train_only=True` in Python, `-train-only` in WEKA "
        "and `train-only = true` in a plan."
    )
    uses = Counter(_row(one) for scheme in SCHEMES for one in options_of(scheme).values())
    shared = [row for row, count in uses.items() if count > len(SCHEMES) / 3]
    columns = ("Option", "Takes", "Default", "Meaning")
    yield "## Options that many methods share"
    yield _table(columns, shared)
    for family, schemes in FAMILIES.items():
        yield f"## {family}"
        for scheme in schemes:
            yield from _about(scheme)
            rows = [_row(one) for one in options_of(scheme).values()]
            yield _table(columns, [row for row in rows if row not in shared])
            if also := [f"`{row[0]}`" for row in rows if row in shared]:
                yield f"It also takes {', '.join(also)}."


def _row(option: Option) -> tuple[str, str, str, str]:
    default = (
        "required" if option.required else "unset" if option.default is None else option.default
    )
    return option.flag, option.expects, str(default), option.help


def _about(scheme: type[Scheme[Any]]) -> Iterator[str]:
    yield f"### {scheme.name} (`{scheme.__name__}`)"
    yield inspect.getdoc(scheme) or ""
    if scheme.citation:
        yield f"Source: {scheme.citation}"
    if issubclass(scheme, Method):
        yield f"Rows: {_rows_of(scheme)}. Later rows get {scheme.later_rows}."


def _rows_of(method: type[Method[Any]]) -> str:
    if not method.pairs_rows:
        return "new rows, none of which stands for an input row"
    which = "one for each input row" + " that is not suppressed" * method.suppresses_rows
    if issubclass(method, Shuffling):
        return f"{which}, shuffled unless the order is kept"
    return f"{which}, in the same order unless shuffled"


def _commands() -> Iterator[str]:
    yield "`weka-ppdm COMMAND --help` prints the same."
    shared: Sections = {}
    for name in (name for summaries in main.PURPOSES.values() for name in summaries):
        for typed, about, sections in _variants(name, main.loaded(name)):
            yield f"## {typed}"
            yield re.sub(r"[\b]\n((?:.+\n?)+)", r"```text\n\1\n```", about)
            also = [heading for heading in _SHARED_FLAGS if heading in sections]
            shared |= {heading: sections.pop(heading) for heading in also}
            rows = [row for rows in sections.values() for row in rows if "--help" not in row[0]]
            if rows:
                yield _table(("Argument", "Meaning"), rows)
            if also:
                links = (f"[{x}](#{x.lower().replace(' ', '-')})" for x in also)
                yield f"It also takes the {', '.join(links)}."
    for heading in _SHARED_FLAGS:
        yield f"## {heading}"
        yield _table(("Flag", "Meaning"), shared[heading])


def _variants(name: str, command: Any) -> Iterator[tuple[str, str, Sections]]:
    """Each subcommand, or else what they have in common if they are methods."""
    below = getattr(command, "commands", {})
    schemes = [scheme for scheme in SCHEMES if scheme.name in below]
    if not schemes:
        for typed, one in ({f"{name} {x}": below[x] for x in below} or {name: command}).items():
            yield typed, one.help, sections_of(one, one.context_class(one))
        return
    flags: dict[str, dict[str, str]] = {}
    for scheme in schemes:
        own = {f"--{option.flag}" for option in options_of(scheme).values()}
        one = below[scheme.name]
        for heading, rows in sections_of(one, one.context_class(one)).items():
            for typed, meaning in rows:
                if typed.split()[0] not in own:
                    flags.setdefault(heading, {}).setdefault(typed, meaning)
    about = f"{command.help} Name [a method](options.md) first, and give its options too."
    yield name, about, {heading: list(rows.items()) for heading, rows in flags.items()}


def _figures() -> Iterator[str]:
    yield (
        "These are the keys of `--json`, and the attributes of an `Evaluation` or an `Audit`. "
        "Shares run from 0 to 1. A figure that is not measured is `None`, or `null`."
    )
    for title, whole in (("Evaluation", Measurements), ("Audit", Audit)):
        yield f"## {title}"
        yield from _described(whole, "")


def _described(owner: type, path: str) -> Iterator[str]:
    comments, hints = _comments(owner), get_type_hints(owner)
    if path:
        yield f"### {path}"
        if "(" not in (about := inspect.getdoc(owner) or "").split()[0]:
            yield about
    yield _table(("Key", "Meaning"), comments.items())
    parts: dict[type, str] = {}
    for name in comments:
        for part in _dataclasses_in(hints[name]):
            parts.setdefault(part, f"{path}.{name}".lstrip("."))
    for part, its_path in parts.items():
        yield from _described(part, its_path)


def _dataclasses_in(hint: Any) -> Iterator[type]:
    if isinstance(hint, type) and is_dataclass(hint):
        yield hint
    for argument in get_args(hint):
        yield from _dataclasses_in(argument)


def _comments(owner: type) -> dict[str, str]:
    """The comment above each field. Those that hold rows are no figures, and are not compared."""
    lines, _ = inspect.getsourcelines(owner)
    [declared] = ast.parse("".join(lines)).body
    found = {}
    for field in ast.iter_child_nodes(declared):
        if isinstance(field, ast.AnnAssign) and "compare=False" not in ast.unparse(field):
            above = (line.strip() for line in reversed(lines[: field.lineno - 1]))
            comment = [line[2:] for line in takewhile(lambda x: x.startswith("# "), above)]
            if not comment:
                raise ValueError(f"Say in a comment what {ast.unparse(field.target)} means.")
            found[ast.unparse(field.target)] = " ".join(reversed(comment))
    return found
