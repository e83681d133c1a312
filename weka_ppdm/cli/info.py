"""`weka-ppdm info`."""

import math
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.data.header import Kind
from weka_ppdm.data.option_text import number_text, text_for
from weka_ppdm.data.parts import Parts
from weka_ppdm.support.errors import PPDMError, UsageError, counted, listed, printable, quoted
from weka_ppdm.workflows.batches.inputs import find_inputs
from weka_ppdm.workflows.info import Contents, summary_of
from weka_ppdm.workflows.reading import Reading

MOST_ATTRIBUTES_SHOWN = 200


@flags.with_reading
def info(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help=flags.INPUTS_HELP)],
    *,
    show_all: Annotated[
        bool, typer.Option("--all", help=f"List more than {MOST_ATTRIBUTES_SHOWN} attributes.")
    ] = False,
    reading: Reading,
) -> int:
    """Show a file's attributes, ranges, missing values and Guarantees, or where it is broken."""
    code, gap = 0, ""
    for one in find_inputs(files):
        try:
            parts = reading.parts(one.path)
        except PPDMError as error:
            console.error(str(error))
            code = max(code, 2 if isinstance(error, UsageError) else 1)
            continue
        print(gap, end="")
        _show(one.path, parts, None if show_all else MOST_ATTRIBUTES_SHOWN)
        gap = "\n"
    return code


def _show(path: Path, parts: Parts, limit: int | None) -> None:
    summary = summary_of(parts)
    contents = summary.contents
    facts = [
        counted(parts.row_count, "row"),
        counted(len(contents), "attribute"),
        counted(sum(one.missing for one in contents), "missing value"),
    ]
    if summary.sparse:
        facts.append("sparse")
    if summary.total_weight is not None:
        facts.append(f"row weights that sum to {number_text(summary.total_weight)}")
    print(printable(f"{path}: relation {quoted(parts.header.relation)}, {', '.join(facts)}"))
    rows = [
        [
            str(index + 1),
            one.attribute.name,
            _type(one, is_class=index == parts.header.class_index),
            f"{one.missing:,}",
            _values(one),
        ]
        for index, one in islice(enumerate(contents), limit)
    ]
    titles = ["#", "attribute", "type", "missing", "values"]
    if parts.header.descriptions:
        titles.insert(2, "label")
        for row, one in zip(rows, contents, strict=False):
            row.insert(2, one.attribute.description)
    console.print_table([titles, *rows])
    if len(rows) < len(contents):
        print(f"... and {len(contents) - len(rows):,} more, which --all lists.")
    for guarantee in parts.guarantees:
        print(f"\n{guarantee}")


def _type(contents: Contents, *, is_class: bool) -> str:
    attribute = contents.attribute
    text = " ".join(filter(None, [attribute.kind, attribute.date_pattern]))
    weight = "" if attribute.weight == 1 else f", weight {number_text(attribute.weight)}"
    return text + weight + (", class" if is_class else "")


def _values(contents: Contents) -> str:
    attribute, ends = contents.attribute, (contents.least, contents.greatest)
    if attribute.kind is Kind.NOMINAL:
        origin = " from the rows" if attribute.labels_inferred else ""
        count = counted(len(attribute.labels), "label")
        return f"{count}{origin}: {listed(attribute.labels, 6)}"
    if math.isnan(contents.least):
        return "-"
    span = " to ".join(text_for(attribute, end) for end in ends)
    if attribute.nested is not None:
        return f"{span} rows of {listed(attribute.nested.names, 6)}"
    return f"{span} characters" if attribute.kind is Kind.STRING else span
