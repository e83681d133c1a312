"""`weka-ppdm protect METHOD`: one subcommand for each registered method."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.errors import UsageError
from weka_ppdm.evaluation import evaluate
from weka_ppdm.files import check_writable
from weka_ppdm.formats.io import check_output
from weka_ppdm.header import Header
from weka_ppdm.methods.method import Method
from weka_ppdm.parameters import options_of
from weka_ppdm.registry import METHODS
from weka_ppdm.state import State
from weka_ppdm.workflows.protect import Protection, read_with_class, save

app = console.group("Protect a file with a method, and print its Guarantee.")

_EvaluationClusters = Annotated[
    int | None,
    typer.Option(
        "--clusters",
        min=1,
        metavar="N",
        help="The k for --evaluate. By default it is the number of classes, or else 2.",
    ),
]


def _protect(
    declaration: type[Method[Any]],
    texts: dict[str, str],
    /,
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to protect.")],
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The release.")],
    drop: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTES", help="Leave these out of the release.")
    ] = None,
    class_attribute: flags.Class = None,
    shuffle: Annotated[
        bool | None,
        typer.Option(
            "--shuffle/--keep-order",
            help="Shuffle the rows, or keep their order. Perturbed rows keep it by default.",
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
    and_evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Also let WEKA's SimpleKMeans judge the release.")
    ] = False,
    evaluation_clusters: _EvaluationClusters = None,
    force: flags.Force = False,
) -> None:
    if state and save_state:
        raise UsageError("--state fits nothing, so there is nothing for --save-state to save.")
    fitted = State.load(state) if state else None
    method = declaration._from_text(texts, fitted)
    check_output(output, force=force, inputs=[source, *filter(None, [state])])
    if save_state:
        check_writable(save_state, force=force, inputs=[source, output])

    table = read_with_class(source, class_attribute)
    release = Protection(method=method, drop=drop, shuffle=shuffle, state=fitted).of(table, source)
    report = [str(guarantee) for guarantee in release.guarantees]
    # Before the file is written, so that a command that fails has changed nothing.
    if and_evaluate:
        clusters = getattr(method, "clusters", evaluation_clusters) or _class_count(table.header)
        report.append(str(evaluate(table, release, clusters=clusters)))
    save(release, output, save_state, force=force)
    console.say(f"Wrote {len(release.table):,} rows to {output}.")
    print("\n\n".join(report))


def _class_count(header: Header) -> int:
    labels = () if header.class_index is None else header.attributes[header.class_index].labels
    return max(2, len(labels))


def _command_for(declaration: type[Method[Any]]) -> Callable[..., None]:
    """`_protect`, with the method's own options among its flags."""
    options = options_of(declaration)

    def command(**given: Any) -> None:
        values = {name: given.pop(name) for name in options}
        texts = {name: str(value) for name, value in values.items() if value is not None}
        _protect(declaration, texts, **given)

    _, _, source, output, *shared = inspect.signature(_protect).parameters.values()
    if "clusters" in options:
        shared = [one for one in shared if one.name != "evaluation_clusters"]
    parameters = [source, output, *map(flags.parameter_for, options.values()), *shared]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


for _method in METHODS:
    app.command(_method.name, help=inspect.getdoc(_method))(_command_for(_method))
