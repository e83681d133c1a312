"""Flags that several commands share, and those that come from a method's declaration."""

import inspect
from typing import Annotated, Any

import typer

from weka_ppdm.parameters import Option

Force = Annotated[bool, typer.Option("--force", help="Replace an output file that exists.")]
Class = Annotated[
    str | None,
    typer.Option(
        "--class",
        metavar="ATTRIBUTE|none",
        help="The class attribute. By default it is the last one, if that is nominal.",
    ),
]
Restarts = Annotated[
    int,
    typer.Option(
        min=1,
        metavar="N",
        help="Keep SimpleKMeans's best run of this many. 1 is WEKA's default run.",
    ),
]


def parameter_for(option: Option) -> inspect.Parameter:
    """A flag that passes its text on, or None if it was left out. The method parses it."""
    annotation: Any
    if option.value_type is bool:
        annotation = Annotated[bool | None, typer.Option(f"--{option.flag}", help=option.help)]
    else:
        flag = typer.Option(f"--{option.flag}", metavar=_metavar(option), help=_help(option))
        annotation = Annotated[str | None, flag]
    return keyword(option.name, annotation)


def keyword(name: str, annotation: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


def _metavar(option: Option) -> str:
    if option.selects:
        return "ATTRIBUTES"
    return "|".join(option.choices) or {int: "N", float: "X"}.get(option.value_type, "TEXT")


def _help(option: Option) -> str:
    if option.required:
        return f"{option.help}  [required]"
    return option.help if option.default is None else f"{option.help}  [default: {option.default}]"
