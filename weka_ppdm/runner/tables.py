"""The runner on what a script holds: a Table, or a pandas, polars or Spark DataFrame."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from weka_ppdm.data.columns import is_known
from weka_ppdm.data.header import Header
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, Tabular, column_for, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.spark import is_dataframe
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Mechanism
from weka_ppdm.support.errors import counted, notify, quoted

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease


def protect(
    runner: Runner[Mechanism[Any]], table: "Tabular | DataFrame"
) -> "Release | SparkRelease":
    if is_dataframe(table):
        from weka_ppdm.runner import spark

        return spark.protect(runner, table)
    rows = require_table(table, "protect")
    if runner.state is not None and rows is not table:
        rows = typed_for(rows, runner.state)
    return runner.release(LocalSource.of(rows), rows.guarantees).whole()


def typed_for(table: Table, state: State) -> Table:
    """Like the state's table, but for the person's key, which the runner makes text of."""
    names, key = state.header.names, state.options.get("person")
    return typed_like(table, state.header.keep([at for at, x in enumerate(names) if x != key]))


def typed_like(table: Table, fitted: Header) -> Table:
    """A DataFrame's labels and kinds of text follow its rows, so later rows take the first's."""
    attributes, columns = list(table.header.attributes), {}
    for wanted in fitted.attributes:
        if (at := table.header.positions.get(wanted.name)) is None or attributes[at] == wanted:
            continue
        columns[at] = column_for(wanted, table)
        attributes[at] = wanted
        lost = int(is_known(table.columns[at]).sum() - is_known(columns[at]).sum())
        if lost and wanted.labels:
            notify(
                f"{quoted(wanted.name)} is missing in {counted(lost, 'row')} whose label the first "
                "rows did not have."
            )
    # The first rows decided how these are read.
    origin = replace(table.header.origin, guessed_texts=frozenset())
    header = replace(table.header, attributes=tuple(attributes), origin=origin)
    target = None if fitted.class_index is None else fitted.names[fitted.class_index]
    return table.with_columns(
        columns, header.with_class(target if target in header.names else None)
    )


def fit(runner: Runner[Any], table: "Tabular | DataFrame") -> State:
    if is_dataframe(table):
        from weka_ppdm.runner import spark

        return spark.fit(runner, table)
    table = require_table(table, "fit")
    return runner.fit(LocalSource.of(table), table.guarantees)
