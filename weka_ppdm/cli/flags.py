"""Flags that several commands share, and those that come from a method's declaration."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_ppdm.data.options import Option
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import UsageError
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.spark import Spark

Command = Callable[..., Any]
Parameters = list[inspect.Parameter]
# A scheme's options as they were typed, by name.
Texts = dict[str, str | list[str]]

INPUTS_HELP = "Files, folders, or patterns such as data/*.csv."

Force = Annotated[bool, typer.Option("--force", help="Replace an output file that exists.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Html = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write a report, which is for the data's owner alone."),
]
NoFormulaGuard = Annotated[
    bool,
    typer.Option("--no-formula-guard", help="In CSV and TSV, put no ' before text such as =1+1."),
]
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


def gathered(name: str, build: Callable[..., Any]) -> Callable[[Command], Command]:
    """Put `build`'s flags in place of a command's parameter `name`, which gets what it builds."""
    group = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_group(*arguments: Any, **given: Any) -> Any:
            built = build(**{flag: given.pop(flag) for flag in group})
            return command(*arguments, **given, **{name: built})

        own = inspect.signature(command).parameters.values()
        return declare(
            with_group, [x for one in own for x in (group.values() if one.name == name else [one])]
        )

    return decorate


def with_options(
    name: str, options: Iterable[Option], make: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Like `gathered`, with a flag for each option. `make` gets the values that were given."""
    named = {option.name: option for option in options}

    def build(**texts: str | list[str] | None) -> Any:
        return make(**{x: named[x].parse(text) for x, text in texts.items() if text is not None})

    return gathered(name, declare(build, [*map(parameter_for, named.values())]))


def for_scheme(
    run: Command,
    declaration: type,
    options: Mapping[str, Option],
    fitting: Callable[[Parameters], Parameters],
) -> Command:
    """`run(declaration, texts, input, output, ...)`, with a flag for each option after the output.

    `fitting` suits the flags that follow to this scheme.
    """

    def command(**given: Any) -> Any:
        values = {name: given.pop(name) for name in options}
        texts = {
            name: x if options[name].repeats else str(x)
            for name, x in values.items()
            if x is not None
        }
        return run(declaration, texts, **given)

    _, _, source, output, *shared = inspect.signature(run).parameters.values()
    own = map(parameter_for, options.values())
    return declare(command, [source, output, *own, *fitting(shared)])


def declare(command: Command, parameters: Parameters) -> Command:
    """Have typer see these as the command's parameters."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


_reading_flag = partial(typer.Option, rich_help_panel="Reading flags")
_spark_flag = partial(typer.Option, rich_help_panel="Spark flags")


def _reading(
    *,
    types: Annotated[
        str | None,
        _reading_flag(metavar="NAME=TYPE,...", help="Such as zip=nominal,born=date:day-first."),
    ] = None,
    encoding: Annotated[
        str | None, _reading_flag(metavar="NAME", help="Of CSV and TSV input, if it is not UTF-8.")
    ] = None,
    separator: Annotated[
        str | None, _reading_flag(metavar="CHARACTER|tab", help="What parts the input's cells.")
    ] = None,
    decimal: Annotated[
        str | None, _reading_flag(metavar=".|,", help="The input's decimal mark.")
    ] = None,
    missing: Annotated[
        str | None,
        _reading_flag(metavar="TEXT,...", help="What means a missing value, such as NA,-999."),
    ] = None,
    header_row: Annotated[
        int | None,
        _reading_flag(metavar="N", help="The row that names the columns, or 0 for none."),
    ] = None,
    sheet: Annotated[
        str | None, _reading_flag(metavar="NAME|N", help="The worksheet to read.")
    ] = None,
    century: Annotated[
        int | None,
        _reading_flag(metavar="YEAR", help="Two-digit years lie in the 100 years from this one."),
    ] = None,
    hidden_rows: Annotated[
        str | None,
        _reading_flag(metavar="keep|skip", help="For rows that a worksheet hides or filters out."),
    ] = None,
    header_from: Annotated[
        Path | None, _reading_flag(metavar="FILE", help="Fit the input to this file's header.")
    ] = None,
) -> Reading:
    options = ReadOptions(
        types=types,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        missing=missing,
        header_row=header_row,
        sheet=sheet,
        century=century,
        hidden_rows=hidden_rows,
    )
    if header_from is None:
        return Reading(options)
    reading = Reading(options, other_files=(header_from,))
    return reading.fitted_to(reading.parts(header_from).header)


with_reading = gathered("reading", _reading)


def _spark(
    *,
    spark: Annotated[
        str | None,
        _spark_flag(
            metavar="MASTER",
            help="Run on Spark, as with local[*] or yarn. A folder or URI is then Parquet.",
        ),
    ] = None,
    work_folder: Annotated[
        Path | None, _spark_flag(metavar="DIR", help="A folder that Spark's executors all reach.")
    ] = None,
) -> Spark | None:
    if spark is None and work_folder is not None:
        raise UsageError("--work-folder goes with --spark.")
    return None if spark is None else Spark(spark, work_folder)


with_spark = gathered("spark", _spark)


def parameter_for(option: Option) -> inspect.Parameter:
    """A flag that passes its text on, or None if it was left out. The method parses it."""
    annotation: Any
    if option.value_type is bool:
        annotation = Annotated[bool | None, typer.Option(f"--{option.flag}", help=option.help)]
    else:
        flag = typer.Option(f"--{option.flag}", metavar=_metavar(option), help=_help(option))
        annotation = Annotated[list[str] | None if option.repeats else str | None, flag]
    return keyword(option.name, annotation)


def keyword(name: str, annotation: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


def _metavar(option: Option) -> str:
    if option.selects:
        return "ATTRIBUTES"
    return "|".join(option.choices) or {int: "N", float: "X"}.get(option.value_type, "TEXT")


def _help(option: Option) -> str:
    text = f"{option.help}  [takes: {option.takes}]" if option.takes else option.help
    if option.repeats:
        text += "  [may be repeated]"
    if option.required:
        return f"{text}  [required]"
    return text if option.default is None else f"{text}  [default: {option.default}]"
