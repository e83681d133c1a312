"""`weka-ppdm tree`: a decision tree from several owners' rows. TLS is loaded on use."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.cli.help import App
from weka_ppdm.data.options import options_of
from weka_ppdm.formats.io import check_output, write
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support import files
from weka_ppdm.support.errors import UsageError, counted, printable
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.tree.inputs import DEFAULT_TIMEOUT, SchemaOptions

if TYPE_CHECKING:
    from weka_ppdm.methods.cooperative.group import Card, Group

app = App("Learn one decision tree from several owners' rows, without pooling them.")

Timeout = Annotated[
    int,
    typer.Option(
        min=1, max=10**6, metavar="SECONDS", help="How long to wait for a party, at any one step."
    ),
]


_with_settings = flags.with_options("settings", options_of(Settings).values(), Settings)
_with_schema = flags.with_options("schema", options_of(SchemaOptions).values(), SchemaOptions)


@app.command()
@flags.with_reading
@_with_schema
@_with_settings
def simulate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="All the rows.")],
    *,
    parties: Annotated[
        int | None, typer.Option(metavar="N", help="How many processes.  [default: 3]")
    ] = None,
    shares: Annotated[
        str | None,
        typer.Option(metavar="N,N,...", help="Each party's part of the rows, such as 5,1,0."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="TREE", help="Also save the tree.")
    ] = None,
    settings: Settings,
    class_attribute: flags.Class = None,
    schema: SchemaOptions,
    timeout: Timeout = DEFAULT_TIMEOUT,
    force: flags.Force = False,
    reading: Reading,
) -> None:
    """Split a file among processes on this machine, and print the tree that they learn.

    This protects nothing. The parties' accounts go to standard error.
    """
    from weka_ppdm.methods.cooperative.tree import as_text
    from weka_ppdm.workflows.tree import simulation

    proportions = simulation.shares_of(parties, shares, settings)
    if output:
        files.check_writable(output, force=force, inputs=[file, *reading.other_files])
    rows = simulation.rows_in(file, schema, reading.with_class(class_attribute))
    outcomes = simulation.simulate(rows, proportions, settings, timeout)
    for outcome in outcomes:
        print(outcome.account, end="\n\n", file=sys.stderr)
    if output:
        _save("the tree", outcomes[0].tree.to_bytes(), output, force, file)
    print(as_text(outcomes[0].tree))


@app.command()
@flags.with_reading
@_with_schema
@_with_settings
def init(
    header: Annotated[
        Path | None,
        typer.Argument(metavar="HEADER", help="A file with the attributes. It needs no rows."),
    ] = None,
    cards: Annotated[
        list[Path] | None, typer.Argument(metavar="CARD", help="Every party's card.")
    ] = None,
    *,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Make NAME.key and NAME.card.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where the others reach this party.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="GROUP", help="The new group file.")
    ] = None,
    settings: Settings,
    class_attribute: flags.Class = None,
    schema: SchemaOptions,
    force: flags.Force = False,
    reading: Reading,
) -> None:
    """Make a party's key and card, or make the group file from all the cards.

    \b
    First, each party:  tree init --name NAME --address HOST:PORT
    Then, one of them:  tree init HEADER CARD... -o GROUP
    """
    from weka_ppdm.workflows.tree import party

    reading = reading.with_class(class_attribute)
    shapes_a_group = (settings, schema, reading) != (Settings(), SchemaOptions(), Reading())
    if name is not None and address is not None and not (header or output or shapes_a_group):
        card, key_file, card_file = party.make_party(name, address, force=force)
        console.say(f"Wrote {key_file}, which must stay here, and {card_file}, for the others.")
        _print_cards([card])
    elif header and cards and output and name is None and address is None:
        files.check_writable(output, force=force, inputs=[header, *cards, *reading.other_files])
        group = party.make_group(header, cards, settings, schema, reading)
        _save("the group", group.to_bytes(), output, force, header)
        _print_group(group)
    else:
        raise UsageError(
            "Give either --name NAME --address HOST:PORT alone, for a party's key and card, or "
            "HEADER CARD... -o GROUP, for the group."
        )


@app.command()
@flags.with_reading
def party(
    group: Annotated[Path, typer.Argument(metavar="GROUP", help="The file that all share.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="This party's rows.")],
    *,
    key: Annotated[Path, typer.Option(metavar="FILE", help="This party's key.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TREE", help="The new tree.")],
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Listen here, and not on the card's address."),
    ] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    force: flags.Force = False,
    reading: Reading,
) -> None:
    """Run one party, save the tree, and print what the party sent and could learn."""
    from weka_ppdm.methods.cooperative.group import Address
    from weka_ppdm.workflows.tree.party import LocalParty

    address = None if listen is None else Address.parse(listen)
    files.check_writable(output, force=force, inputs=[group, file, key, *reading.other_files])
    own = LocalParty(group, key, file, reading)
    address = address or own.card.address
    console.say(f"Group fingerprint: {own.group.fingerprint}")
    console.say(f"{own.card.name} waits on {address} for up to {timeout:,} s.")
    outcome = own.run(address, timeout)
    _save("the tree", outcome.tree.to_bytes(), output, force, file)
    print(outcome.account)


@app.command()
def show(
    file: Annotated[Path, typer.Argument(metavar="TREE", help="A tree, a group or a card.")],
    *,
    dot: Annotated[bool, typer.Option("--dot", help="Print a tree for Graphviz.")] = False,
) -> None:
    """Print a tree as WEKA's Id3 does, or a group or a card with its fingerprints."""
    from weka_ppdm.methods.cooperative.group import Card, Group, kind_of
    from weka_ppdm.methods.cooperative.tree import Tree, as_dot, as_text

    if (kind := kind_of(file)) is None:
        print((as_dot if dot else as_text)(Tree.load(file)))
    elif dot:
        raise UsageError(f"--dot draws a tree, but {file} is a {kind}.")
    elif kind == "card":
        _print_cards([Card.load(file)])
    else:
        _print_group(Group.load(file))


@app.command()
@flags.with_reading
def predict(
    tree: Annotated[Path, typer.Argument(metavar="TREE", help="A saved tree.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Rows, with or without the class.")],
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The new file.")],
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
    reading: Reading,
) -> None:
    """Copy a file with a column of predictions added. If it has the class, print the accuracy."""
    from weka_ppdm.methods.cooperative.tree import Tree
    from weka_ppdm.workflows.tree import prediction

    check_output(output, force=force, inputs=[tree, file, *reading.other_files])
    result = prediction.predict(Tree.load(tree), file, reading)
    write(result.table, output, force=force, formula_guard=not no_formula_guard)
    console.say(f"Wrote {counted(len(result.table), 'row')} to {output}.")
    if result.known:
        rows = counted(result.known, "row")
        print(f"Accuracy: {result.right / result.known:.2%} ({result.right:,} of {rows})")


def _save(what: str, content: bytes, output: Path, force: bool, source: Path) -> None:
    with files.whole_file(output, force=force, readers=files.readers_of(source)) as stream:
        stream.write(content)
    console.say(f"Wrote {what} to {output}.")


def _print_cards(cards: "list[Card]") -> None:
    from weka_ppdm.methods.cooperative.identity import fingerprint

    lines = [(one.name, str(one.address), fingerprint(one.certificate)) for one in cards]
    console.print_table([("party", "address", "certificate"), *lines])


def _print_group(group: "Group") -> None:
    _print_cards(list(group.parties))
    print()
    settings = asdict(group.settings).items()
    console.print_table(
        [(f"{x.replace('_', '-')}:", str(value or "none")) for x, value in settings]
    )
    print()
    for feature in (*group.schema.features, group.schema.target):
        role = " (class)" if feature is group.schema.target else ""
        print(printable(f"{feature.name}{role}: {' | '.join(feature.labels)}"))
    print(f"\nGroup fingerprint: {group.fingerprint}")
