"""`--help` as plain text, with commands and flags under headings.

Typer keeps headings only when rich draws the help, and rich is slow to load.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup

# Under each heading: what is typed, and what that does.
Sections = dict[str, list[tuple[str, str]]]
_Run = TypeVar("_Run", bound=Callable[..., Any])


def sections_of(command: Any, context: Any) -> Sections:
    sections: Sections = defaultdict(list)
    for one in command.get_params(context):
        if record := one.get_help_record(context):
            if one.param_type_name == "argument":
                sections["Arguments"].append((one.metavar or record[0], record[1]))
            else:
                sections[one.rich_help_panel or "Options"].append(record)
    for name, one in getattr(command, "commands", {}).items():
        summary = " ".join(one.help.split("\n\n")[0].split())
        sections[one.rich_help_panel or "Commands"].append((name, summary))
    return sections


class _Sectioned:
    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, rows in sections_of(self, ctx).items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class SectionedCommand(_Sectioned, TyperCommand):
    pass


class SectionedGroup(_Sectioned, TyperGroup):
    pass


class App(typer.Typer):
    def __init__(self, help: str) -> None:
        super().__init__(
            help=help,
            cls=SectionedGroup,
            no_args_is_help=True,
            add_completion=False,
            rich_markup_mode=None,
            # Its tracebacks print local variables, which here are personal data.
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )

    def command(self, name: str | None = None, **settings: Any) -> Callable[[_Run], _Run]:
        return super().command(name, cls=SectionedCommand, **settings)
