"""The `weka-ppdm` command: its subcommands, and how any of them ends."""

import sys
from typing import Annotated, NoReturn

import typer

from weka_ppdm.cli import (
    audit,
    compare,
    console,
    convert,
    evaluate,
    info,
    plan,
    protect,
    query,
    release,
    tree,
    weka,
)
from weka_ppdm.errors import PPDMError, UsageError
from weka_ppdm.interrupts import interruptible

INTERRUPTED = 130

app = console.group("Privacy-preserving data mining for people who use WEKA.")
app.command()(plan.plan)
app.command()(release.release)
app.add_typer(protect.app, name="protect")
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(audit.audit)
app.command()(query.query)
app.add_typer(tree.app, name="tree")
app.command()(convert.convert)
app.command()(info.info)
app.add_typer(weka.app, name="weka")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"weka-ppdm {version('weka-ppdm')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> NoReturn:
    with console.attached():
        sys.exit(_run())


def _run() -> int:
    try:
        with interruptible():
            # Patterns are ours to expand: the shell's guess would also change attribute names.
            code = app(prog_name="weka-ppdm", standalone_mode=False, windows_expand_args=False) or 0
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
    except MemoryError:
        console.error("There is not enough memory for this table. Use fewer rows or attributes.")
        return 1
    if code == INTERRUPTED:
        console.say("Interrupted. No partial file was left.")
    return int(code)
