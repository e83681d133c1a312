"""The Spark engine on real executors, judged by the local engine."""

import os
import signal
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.engines.clusters import WORK_FOLDER, require_spark, spark_source
from tests.support import assert_same_table
from tests.tables import blobs, people
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.runner.run import Runner

NAMES = ["a", "b", "c"]
VALUES = blobs(600, 3)
TABLE = ppdm.Table.from_numpy(VALUES, NAMES)


@pytest.fixture(scope="module")
def frame(spark):
    import pyarrow as pa

    return spark.createDataFrame(pa.table(dict(zip(NAMES, VALUES.T, strict=True))))


def left_in_the_work_folder(spark):
    return set(Path(spark.conf.get(WORK_FOLDER)).iterdir())


def values_of(release):
    return np.array(release.dataframe.collect())


@pytest.mark.parametrize("algorithm", ["auto", "lloyd", "subsets", "plusplus", "grid", "outliers"])
def test_dp_kmeans_finds_the_local_centres_under_any_partitioning(spark, frame, algorithm):
    method = ppdm.DPKMeans(clusters=2, epsilon=5, bounds=(-5, 25), algorithm=algorithm, seed=1)
    expected = method.fit(TABLE).centroids
    np.testing.assert_array_equal(method.fit(frame.repartition(3)).centroids, expected)
    with spark_source(spark, TABLE, chunk_rows=77) as source:
        np.testing.assert_array_equal(Runner(method).fit(source).centroids, expected)


@pytest.mark.parametrize(("partitions", "shuffle"), [(1, False), (5, False), (3, True)])
def test_a_dataframe_gets_the_local_rows_in_their_order(spark, partitions, shuffle):
    # Partitions of unequal sizes, of which one may be empty.
    rows = spark.range(0, 500, 1, partitions).where("id < 130 or id >= 300")
    frame = rows.selectExpr("double(id) as x", "double(id % 7) as y")
    table = ppdm.Table.from_numpy(np.array(frame.collect()), ["x", "y"])
    method = ppdm.LocalDPNoise(bounds=(0, 500), epsilon=20, seed=2)
    release, expected = (method.protect(one, shuffle=shuffle) for one in (frame, table))
    assert release.dataframe.columns == ["x", "y"]
    assert release.guarantees == expected.guarantees
    np.testing.assert_array_equal(
        np.array(release.dataframe.collect(), float), expected.table.to_numpy()
    )


def test_centres_come_with_their_sizes_and_are_charged(frame, tmp_path):
    ledger = ppdm.Ledger.create(tmp_path / "ledger", 3)
    with pytest.raises(ppdm.UsageError, match="no attribute 'z'"):
        ledger.protect(ppdm.DPKMeans(attributes="z"), frame)
    release = ledger.protect(ppdm.DPKMeans(epsilon=2, bounds=(-5, 25), attributes="a,b"), frame)
    assert release.dataframe.columns == ["a", "b", "row_weight"]
    np.testing.assert_array_equal(values_of(release)[:, :2], release.state.centroids)
    assert ledger.statement().left == 1


def test_a_changing_input_is_evaluated_once_and_the_release_never_changes(spark, tmp_path):
    def draws(batches):
        import pyarrow as pa

        for batch in batches:
            values = np.random.default_rng().uniform(0, 1000, len(batch))
            np.save(tmp_path / f"{batch['id'][0].as_py():03}-{os.urandom(4).hex()}", values)
            yield pa.record_batch({"x": values, "y": values})

    changing = spark.range(0, 200, 1, 2).mapInArrow(draws, "x double, y double")
    release = ppdm.AdditiveNoise(attributes="x").protect(changing)
    first, second = values_of(release), values_of(release)
    np.testing.assert_array_equal(first, second)
    drawn = np.concatenate([np.load(path) for path in sorted(tmp_path.iterdir())])
    np.testing.assert_array_equal(first[:, 1], drawn)
    assert not np.isin(first[:, 0], drawn).any()


def test_frozen_rows_are_not_legible(spark):
    table, before = people(), left_in_the_work_folder(spark)
    with spark_source(spark, table) as source:
        source.regroup(lambda chunk: chunk.row_numbers % 3, "Grouping rows")
        (folder,) = left_in_the_work_folder(spark) - before
        content = b"".join(path.read_bytes() for path in folder.iterdir())
    assert len(content) > 2 * 90 * 4 * 8
    assert b"person" not in content and np.nanmax(table.columns[1]).tobytes() not in content
    assert left_in_the_work_folder(spark) == before


@pytest.mark.parametrize("way", ["reduce", "regroup"])
def test_our_error_on_an_executor_is_plain_and_leaves_nothing(spark, way):
    def refuse(chunk):
        raise ppdm.DataError("This row will not do.")

    before = left_in_the_work_folder(spark)
    with pytest.raises(ppdm.DataError) as caught, spark_source(spark, TABLE) as source:
        (source.total if way == "reduce" else source.regroup)(refuse, "Counting")
    assert str(caught.value) == "This row will not do."
    assert caught.value.__cause__ is None and caught.value.__context__ is None
    assert left_in_the_work_folder(spark) == before


def test_a_dataframe_that_fails_says_why_in_a_line(spark):
    failing = spark.range(3).selectExpr("double(id) / double(id - 1) as x")
    with pytest.raises(ppdm.PPDMError, match=r"^Spark could not .*Division by zero[^\n]*$"):
        ppdm.AdditiveNoise().protect(failing)


def test_any_python_error_in_a_dataframe_is_named(spark):
    def fail(batches):
        import pyarrow as pa

        raise pa.ArrowInvalid("not this")

    with pytest.raises(ppdm.PPDMError, match=r"ArrowInvalid: not this\.$"):
        ppdm.AdditiveNoise().protect(spark.range(1).mapInArrow(fail, "x double"))


@pytest.mark.parametrize("kept", [None, 5])
def test_a_frozen_chunk_opens_only_whole_and_in_its_place(tmp_path, kept):
    require_spark()
    from weka_ppdm.engines.spark.folder import Folder

    folder = Folder(tmp_path)
    (one,), (other,) = folder.write(["rows"]), folder.write(["more"])
    (tmp_path / other.file).write_bytes((tmp_path / one.file).read_bytes()[:kept])
    assert folder.read(one) == "rows"
    with pytest.raises(ppdm.FileError, match="was changed"):
        folder.read(other)


def test_many_partitions_and_tasks_go_through_two_steps(spark, monkeypatch):
    from weka_ppdm.engines.spark import source

    monkeypatch.setattr(source, "MOST_WAYS", 1)
    monkeypatch.setattr(source.SparkSource, "group_count", 5)

    def key(chunk):
        return chunk.row_numbers * 7 % 11 - 3

    expected = LocalSource.of(TABLE).regroup(key, "Grouping rows").chunks("Reading")
    with spark_source(spark, TABLE, chunk_rows=50) as rows:
        groups = rows.regroup(key, "Grouping rows")
        for ours, theirs in zip(groups.chunks("Reading"), expected, strict=True):
            assert_same_table(ours.table, theirs.table)
            np.testing.assert_array_equal(ours.row_numbers, theirs.row_numbers)
        assert groups.total(lambda chunk: chunk.row_numbers.sum(), "Adding") == sum(range(600))


def kill_executor_once(mark, chunk):
    """In the middle of a task, end the Java process that this Python worker belongs to."""
    if 154 in chunk.row_numbers and not mark.exists():
        daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
        executor = int(daemon.rpartition(")")[2].split()[1])
        assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
        mark.write_text(str(executor))
        os.kill(executor, signal.SIGKILL)
    return chunk


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="it finds the executor in /proc")
def test_an_executor_that_is_killed_changes_nothing(spark, tmp_path):
    method, mark = ppdm.AdditiveNoise(seed=3), tmp_path / "killed"
    with spark_source(spark, TABLE, chunk_rows=77) as source:
        noisy = Runner(method, shuffle=False).release(source).rows
        rows = noisy.rework(partial(kill_executor_once, mark), noisy.header).collect("Protecting")
    assert not Path(f"/proc/{mark.read_text()}/fd/0").exists()
    assert_same_table(rows.table, method.protect(TABLE).table)


def test_a_method_for_one_machine_says_so(frame):
    with pytest.raises(ppdm.UsageError, match="mondrian needs all the rows on one machine"):
        ppdm.Mondrian().protect(frame)


@pytest.mark.parametrize(
    ("method", "key"),
    [
        (ppdm.LocalDPNoise(bounds=(0, 500), max_rows=2, person="1", seed=2), "id % 97"),
        (ppdm.AdditiveNoise(person="who", seed=2), "concat('P', id % 97)"),
    ],
    ids=["capped", "alike"],
)
def test_people_are_treated_as_on_one_machine(spark, method, key):
    columns = f"{key} as who", "double(id % 97) as x", "double(id) as y"
    frame = spark.range(0, 400, 1, 3).selectExpr(*columns)
    release = method.protect(frame)
    expected = method.protect(ppdm.Table.from_pandas(frame.toPandas()))
    assert release.dataframe.columns == ["x", "y"]
    assert release.guarantees == expected.guarantees
    np.testing.assert_array_equal(values_of(release).astype(float), expected.table.to_numpy())
