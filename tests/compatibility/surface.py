"""The public interface, one fact a line. Run this module to add new facts to surface.txt."""

import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import typer

import weka_ppdm as ppdm
import weka_ppdm.weka
from tests.support import ROOT
from tests.weka.filters import java_scheme
from weka_ppdm.cli.commands import Commands, loaded
from weka_ppdm.cli.main import app
from weka_ppdm.data.options import options_of
from weka_ppdm.methods.cooperative.classifier import TreeModel
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import SCHEMES
from weka_ppdm.privacy.ledger import Charge, Statement
from weka_ppdm.workflows.queries.answer import Answer

RECORD = Path(__file__).with_name("surface.txt")
MODULES = (ppdm, weka_ppdm.weka)


def documented():
    """Each class or module of docs/api.md, with its parts and the arguments that they are given."""
    from weka_ppdm.runner.spark import SparkRelease

    unnamed = (*MODULES, Answer, Charge, SparkRelease, Statement, TreeModel)
    owners = {name: getattr(ppdm, name) for name in ppdm.__all__}
    owners |= {one.__name__: one for one in unnamed} | {"Each method": Method}
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    found = {}
    for names, parts in re.findall(r"^\| ([^|]+) \|(?! Public)([^|]*)\|", page, re.MULTILINE):
        for name in names.replace("`", "").split(", "):
            listed = found.setdefault(owners[name], {})
            for part, arguments in re.findall(r"`(\w+)(\(.*?\))?`", parts):
                listed[part] = re.findall(r"\w+", arguments) if arguments else None
    return found


def arguments_of(owner, part):
    function = owner if part == owner.__name__ else getattr(owner, part)
    return [one for one in inspect.signature(function).parameters.values() if one.name != "self"]


def python_facts():
    for module in MODULES:
        yield from (f"{module.__name__}.{name}" for name in module.__all__)
    for owner, parts in documented().items():
        for part, listed in parts.items():
            yield (name := f"{owner.__name__}.{part}")
            for place, one in enumerate([] if listed is None else arguments_of(owner, part), 1):
                how = "keyword" if one.kind is one.KEYWORD_ONLY else f"argument {place}"
                default = "" if one.default is one.empty else f" = {one.default!r}"
                yield f"{name}: {how} {one.name}{default}"
    for scheme in SCHEMES:
        for one in options_of(scheme).values():
            name = f"{scheme.__name__}: keyword {one.name}"
            yield name if one.required else f"{name} = {one.default!r}"
            yield from (f"{name} takes {choice}" for choice in one.choices)
    for result in (ppdm.Audit, ppdm.Evaluation):
        yield from _figures(result.__name__, result)


def _figures(name, hint):
    for inner in get_args(hint):
        yield from _figures(name, inner)
    for field in fields(hint) if is_dataclass(hint) else ():
        # The others are for drawing, and not in `to_dict`.
        if field.compare:
            yield f"{name}.{field.name}"
            yield from _figures(f"{name}.{field.name}", get_type_hints(hint)[field.name])


def command_facts(name="weka-ppdm", command=None):
    command = command or typer.main.get_command(app)
    yield name
    positional = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        if one in positional:
            words = [f"argument {positional.index(one) + 1}"]
        else:
            value = "" if one.is_flag else " VALUE"
            words = [f"{flag}{value}" for flag in (*one.opts, *one.secondary_opts)]
        yield from (f"{name}: {word}" for word in words)
    for word, inner in getattr(command, "commands", {}).items():
        inner = loaded(word) if isinstance(command, Commands) else inner
        yield from command_facts(f"{name} {word}", inner)


def weka_facts():
    for scheme in map(java_scheme, SCHEMES):
        yield (name := str(scheme.getClass().getName()))
        for one in scheme.listOptions():
            yield f"{name}: {one.synopsis().split()[0]}{' VALUE' if one.numArguments() else ''}"


def facts():
    return {*python_facts(), *command_facts(), *weka_facts()}


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    RECORD.touch()
    RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded() | facts())), "utf-8")
