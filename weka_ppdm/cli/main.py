"""The `weka-ppdm` command: its subcommands, and how any of them ends."""

import gc
import sys
from typing import Annotated, NoReturn

import typer

from weka_ppdm.cli import console, streams
from weka_ppdm.cli.commands import Commands
from weka_ppdm.support.errors import PPDMError, UsageError, quoted
from weka_ppdm.support.interrupts import interruptible

INTERRUPTED = 130
# Loading numba or polars makes so many lasting objects that looking for garbage slows it.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = console.group("Privacy-preserving data mining for people who use WEKA.")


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
        console.error(f"{quoted(around)} is not valid UTF-8. Rename the file, or retype the flag.")
        return 1
    except MemoryError:
        console.error("There is not enough memory for this table. Use fewer rows or attributes.")
        return 1
    if code == INTERRUPTED:
        console.say("Interrupted. No partial file was left.")
    return int(code)
