"""`weka-ppdm learn METHOD`: one subcommand for each registered learner."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.cli.help import App
from weka_ppdm.data.options import options_of
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.methods.learner import Learner
from weka_ppdm.methods.registry import LEARNERS, family_of
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.settings import from_text
from weka_ppdm.workflows.models.learning import Learning
from weka_ppdm.workflows.queries.ledger import Ledger
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.spark import Spark

app = App("Learn a model, save it, and print it with its Guarantee.")


@flags.with_spark
@flags.with_reading
def _learn(
    declaration: type[Learner[Any]],
    texts: flags.Texts,
    /,
    # As typed, since a Path would lose the slashes of a URI.
    source: Annotated[str, typer.Argument(metavar="TRAIN", help="The rows to learn from.")],
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The new file.")],
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Print the score on these rows. It is not private."),
    ] = None,
    ledger: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Charge epsilon to this ledger.")
    ] = None,
    class_attribute: flags.Class = None,
    drop: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTES", help="Leave these out of the model.")
    ] = None,
    force: flags.Force = False,
    reading: Reading,
    spark: Spark | None,
) -> None:
    learner = from_text(declaration, texts)
    if learner.cost:
        reading = reading.with_rows_apart()
    other_files = (*reading.other_files, *filter(None, [ledger]))
    job = Learning(
        runner=Runner(learner, drop, ledger=Ledger(ledger) if ledger else None),
        reading=replace(reading, class_attribute=class_attribute, other_files=other_files),
        output=output,
        test=test,
        force=force,
    )
    report = spark.learn(job, source) if spark else job(Path(source))
    console.say(f"Wrote the model to {output}.")
    print(report)


def _command_for(declaration: type[Learner[Any]]) -> flags.Command:
    """`_learn`, with the learner's own options, and without the flags that it has no use for."""
    unused = {
        "test": declaration.is_clusterer(),
        "ledger": not issubclass(declaration, PrivateScheme),
    }
    return flags.for_scheme(
        _learn,
        declaration,
        options_of(declaration),
        lambda shared: [one for one in shared if not unused.get(one.name)],
    )


for _learner in LEARNERS:
    # It has commands of its own.
    if _learner is not CooperativeID3:
        app.command(
            _learner.name, help=inspect.getdoc(_learner), rich_help_panel=family_of(_learner)
        )(_command_for(_learner))
