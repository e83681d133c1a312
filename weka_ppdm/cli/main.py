"""The `weka-ppdm` command: its subcommands, and how any of them ends."""

import gc
import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

from weka_ppdm.cli import console, streams
from weka_ppdm.cli.help import App, SectionedCommand, SectionedGroup
from weka_ppdm.support.errors import PPDMError, UsageError, quoted
from weka_ppdm.support.interrupts import interruptible

# Each has a module of its name, with a function of its name or else a group named `app`.
PURPOSES = {
    "Release a table by a plan": {
        "plan": "Propose what to drop and what to protect.",
        "release": "Run a plan, and write the release and its report.",
    },
    "Protect with one method": {
        "protect": "Protect files with a method.",
        "learn": "Learn a model that can be published in place of rows.",
        "query": "Answer a question with differential privacy.",
        "tree": "Learn one decision tree from several owners' rows.",
    },
    "Judge a release": {
        "evaluate": "Show what a protection cost, and what it gives away.",
        "compare": "Compare methods and their settings.",
        "audit": "Count k, l and t in a file from any tool.",
    },
    "Use a release": {
        "predict": "Apply a saved model to a file.",
        "estimate": "Estimate true counts and means from a noisy release.",
    },
    "Files and WEKA": {
        "convert": "Convert between ARFF, CSV, Excel, Parquet, SPSS, Stata and more.",
        "info": "Show a file's attributes and Guarantees.",
        "weka": "Use the methods inside WEKA.",
    },
}
INTERRUPTED = 130
# Loading numba or polars makes so many lasting objects that looking for garbage slows it.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = App("Privacy-preserving data mining for people who use WEKA.")


class Commands(SectionedGroup):
    """Holds a summary in each command's place until it is run, so that all start quickly."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for purpose, summaries in PURPOSES.items():
            for name, summary in summaries.items():
                self.commands[name] = SectionedCommand(name, help=summary, rich_help_panel=purpose)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in self.commands:
            self.commands[args[0]] = loaded(args[0])
        return super().resolve_command(ctx, args)


def loaded(name: str) -> Any:
    module, holder = import_module(f"{__package__}.{name}"), App("")
    if hasattr(module, "app"):
        holder.add_typer(module.app, name=name)
    else:
        holder.command(name)(getattr(module, name))
    return typer.main.get_group(holder).commands[name]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"weka-ppdm {version('weka-ppdm')}")
        raise typer.Exit


@app.callback(cls=Commands)
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    streams.open_closed_streams()
    with console.attached():
        code = _run()
    gc.freeze()  # or Python would search them all once more as it ends
    sys.exit(code)


def _run() -> int:
    try:
        with interruptible():
            printed = streams.Streams()
            # Patterns are ours to expand: the shell's guess would also change attribute names.
            code = app(prog_name="weka-ppdm", standalone_mode=False, windows_expand_args=False) or 0
            printed.check()
    except KeyboardInterrupt:
        code = INTERRUPTED
    except typer.TyperException as error:
        if (message := error.format_message()).startswith("Usage:"):
            print(message, file=sys.stderr)
        else:
            console.error(f"{message} (See --help.)")
        return error.exit_code
    except PPDMError as error:
        console.error(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except UnicodeEncodeError as error:  # the system passes on names and flags that are no text
        around = error.object[max(error.start - 15, 0) : error.end + 15]
        typed = next((one for one in sys.argv[1:] if error.object[error.start] in one), around)
        console.error(f"{quoted(typed)} is not valid UTF-8. Rename the file, or retype the flag.")
        return 1
    except MemoryError:
        console.error("There is not enough memory for this table. Use fewer rows or attributes.")
        return 1
    if code == INTERRUPTED:
        console.say("Interrupted. No partial file was left.")
    return int(code)
