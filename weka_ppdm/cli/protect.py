"""`weka-ppdm protect METHOD`: one subcommand for each registered method."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_ppdm.cli import flags
from weka_ppdm.cli.help import App
from weka_ppdm.cli.outputs import Destination, Sources, with_destination
from weka_ppdm.data.options import options_of
from weka_ppdm.data.state import State
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import METHODS, family_of
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.settings import from_text
from weka_ppdm.support.errors import UsageError, notify
from weka_ppdm.workflows.batches.batch import Batch
from weka_ppdm.workflows.protect import Protection
from weka_ppdm.workflows.queries.ledger import Ledger
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.spark import Spark

app = App("Protect files with a method, and print their Guarantees.")

_EvaluationClusters = Annotated[
    int | None,
    typer.Option(
        "--clusters",
        min=1,
        metavar="N",
        help="The k for --evaluate. By default it is chosen from the data.",
    ),
]
# In place of `_protect`'s own, for a differentially private method.
_PRIVATE_FLAGS = {
    "save_state": Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save what was fitted. The release's epsilon covers it."),
    ],
    "ledger": Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Charge epsilon to this ledger, for each input file."),
    ],
}


@flags.with_spark
@flags.with_reading
@with_destination
def _protect(
    declaration: type[Method[Any]],
    texts: flags.Texts,
    /,
    sources: Sources,
    *,
    destination: Destination,
    drop: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTES", help="Leave these out of the release.")
    ] = None,
    class_attribute: flags.Class = None,
    shuffle: Annotated[
        bool | None,
        typer.Option(
            "--shuffle/--keep-order",
            help="By default, rows are shuffled unless the method is a perturbation.",
        ),
    ] = None,
    save_state: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save what was fitted. It is as secret as the raw data."),
    ] = None,
    state: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fit nothing: treat IN as later rows of a saved state."),
    ] = None,
    ledger: Annotated[Path | None, typer.Option(hidden=True)] = None,
    and_evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Also let WEKA's SimpleKMeans judge the release.")
    ] = False,
    evaluation_clusters: _EvaluationClusters = None,
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
    reading: Reading,
    spark: Spark | None,
) -> int:
    if state and save_state:
        raise UsageError("--state fits nothing, so there is nothing for --save-state to save.")
    batch = destination.target if isinstance(destination.target, Batch) else None
    if batch and save_state:
        raise UsageError("--save-state saves one file's state. Use it with -o, not --out-dir.")
    if state and (reading.options.header or (batch and batch.shared_header)):
        raise UsageError("--state brings its own header. Leave out the flag that gives another.")
    runtime.expect_short_work()
    if evaluation_clusters and not and_evaluate:
        notify(f"--clusters is ignored: {declaration.name} has it only for --evaluate.")
    fitted = State.load(state) if state else None
    method = from_text(declaration, texts, fitted)
    runner = Runner(method, drop, fitted, shuffle, Ledger(ledger) if ledger else None)
    if ledger and and_evaluate:
        raise UsageError("--evaluate prints exact statistics, which no ledger can pay for.")
    if method.cost:
        reading = reading.with_rows_apart()
    other_files = (*reading.other_files, *filter(None, [state, ledger]))
    job = Protection(
        runner=runner,
        reading=replace(reading, class_attribute=class_attribute, other_files=other_files),
        state_output=save_state,
        and_evaluate=and_evaluate,
        evaluation_clusters=evaluation_clusters,
        force=force,
        formula_guard=not no_formula_guard,
    )
    return destination.run(job, sources, spark)


def _command_for(declaration: type[Method[Any]]) -> flags.Command:
    """`_protect`, with the method's own options among its flags."""
    # --keep-order is one side of a flag that every method has.
    options = {key: x for key, x in options_of(declaration).items() if key != "keep_order"}

    def fitting(shared: flags.Parameters) -> flags.Parameters:
        if "clusters" in options:
            shared = [one for one in shared if one.name != "evaluation_clusters"]
        if issubclass(declaration, PrivateScheme):
            return [x.replace(annotation=_PRIVATE_FLAGS.get(x.name, x.annotation)) for x in shared]
        return shared

    return flags.for_scheme(_protect, declaration, options, fitting)


for _method in METHODS:
    app.command(_method.name, help=inspect.getdoc(_method), rich_help_panel=family_of(_method))(
        _command_for(_method)
    )
