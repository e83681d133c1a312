"""Real Spark executors for the tests."""

from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from tests.support import ROOT, require
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines.spark.session import WORK_FOLDER, started

MASTER = "local-cluster[2,1,1024]"
# Tests with this mark share one process, and so one cluster. The `spark` fixture brings it.
ONE_CLUSTER = pytest.mark.xdist_group("spark")


def require_spark():
    require(find_spec("pyspark"), "Spark is absent: install the spark extra")


@contextmanager
def session(work_folder):
    require_spark()
    settings = {
        WORK_FOLDER: str(work_folder),
        # The executors unpickle functions that the tests define.
        "spark.executorEnv.PYTHONPATH": str(ROOT),
        "spark.sql.shuffle.partitions": "2",
    }
    with started(MASTER, settings) as spark:
        yield spark


@contextmanager
def spark_source(spark, table, chunk_rows=64):
    from weka_ppdm.engines.spark.cluster import Cluster
    from weka_ppdm.engines.spark.source import SparkSource

    with Cluster.of(spark) as cluster:
        yield SparkSource.of_parts(cluster, Parts.of(table), chunk_rows)
