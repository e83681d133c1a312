"""`weka-ppdm convert`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.formats.io import check_output, read, write


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to convert.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The new file.")],
    force: flags.Force = False,
) -> None:
    """Write a file in another format."""
    check_output(output, force=force, inputs=[source])
    table = read(source)
    write(table, output, force=force)
    console.say(f"Wrote {len(table):,} rows to {output}.")
