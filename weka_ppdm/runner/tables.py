"""The runner on what a script holds: a Table, or a Spark DataFrame."""

from typing import TYPE_CHECKING, Any

from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.spark import is_dataframe
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Mechanism

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease


def protect(runner: Runner[Mechanism[Any]], table: "Table | DataFrame") -> "Release | SparkRelease":
    if is_dataframe(table):
        from weka_ppdm.runner import spark

        return spark.protect(runner, table)
    table = require_table(table, "protect")
    return runner.release(LocalSource.of(table), table.guarantees).whole()


def fit(runner: Runner[Any], table: "Table | DataFrame") -> State:
    if is_dataframe(table):
        from weka_ppdm.runner import spark

        return spark.fit(runner, table)
    table = require_table(table, "fit")
    return runner.fit(LocalSource.of(table), table.guarantees)
