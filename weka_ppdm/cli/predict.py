"""`weka-ppdm predict`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.support.errors import counted
from weka_ppdm.workflows.models.loading import load_model
from weka_ppdm.workflows.models.prediction import Labelling
from weka_ppdm.workflows.reading import Reading


@flags.with_reading
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model or tree.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Rows, with or without the class.")],
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The new file.")],
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
    reading: Reading,
) -> None:
    """Write a prediction for each row, and then the probability of each class.

    A prediction tells of its row, so OUT is not private.
    """
    job = Labelling(
        model=load_model(model),
        reading=replace(reading, other_files=(*reading.other_files, model)),
        force=force,
        formula_guard=not no_formula_guard,
    )
    console.say(f"Wrote {counted(job(file, output).rows, 'row')} to {output}.")
