"""The commands on Spark. A file goes through our own readers and writers, on the driver. A folder
or a URI is Parquet, which the executors read and write."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines.source import Engine, Source
from weka_ppdm.engines.spark.session import WORK_FOLDER, started
from weka_ppdm.evaluation.risk.audit import Audit, Design, audit_source
from weka_ppdm.formats.io import write_parts
from weka_ppdm.support.errors import UsageError, notify
from weka_ppdm.workflows.audit import audit_file
from weka_ppdm.workflows.convert import Conversion, Written
from weka_ppdm.workflows.models.learning import Learning
from weka_ppdm.workflows.protect import Protection
from weka_ppdm.workflows.reading import Reading, naming

if TYPE_CHECKING:
    from weka_ppdm.engines.spark.cluster import Cluster
    from weka_ppdm.engines.spark.datasets import Dataset
    from weka_ppdm.engines.spark.frame import Frame

_URI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://|file:/")
# What stands before the path in a URI of this machine's. On Windows, a path starts with a drive.
_BEFORE_A_PATH = re.compile(r"^file:(//)?(/(?=[a-zA-Z]:)|(?=/(?!/)))")


@dataclass(frozen=True)
class Spark:
    master: str
    work_folder: Path | None = None

    def run(self, job: Conversion, source: str, output: str) -> Written:
        if isinstance(job, Protection):
            job.runner.check_engine(Engine.SPARK)
            if job.and_evaluate:
                raise UsageError("--evaluate needs all the rows on one machine. Leave out --spark.")
        job.check(Path(source), None if _is_dataset(output) else Path(output))
        parts = None if _is_dataset(source) else job.read(Path(source))
        with self._cluster() as cluster:
            _check_places(cluster, job, source, output)
            run = _Transfer(
                cluster, job, source, output, parts or _frame(cluster, source, job.reading)
            )
            return run.protect(job) if isinstance(job, Protection) else run.convert()

    def learn(self, job: Learning, source: str) -> str:
        job.runner.check_engine(Engine.SPARK)
        job.check(Path(source))
        parts = None if _is_dataset(source) else job.reading.parts(Path(source))
        with self._cluster() as cluster:
            from weka_ppdm.engines.spark.source import SparkSource
            from weka_ppdm.runner.spark import Intake

            if parts is not None:
                test, rows = job.test_rows(parts.header), SparkSource.of_parts(cluster, parts)
                return job.learn(rows, parts.guarantees, source, test)
            _dataset(cluster, str(job.output)).check_apart([_dataset(cluster, source)])
            frame = _frame(cluster, source, job.reading)
            test = job.test_rows(frame.header)
            with naming(source):
                taken = replace(Intake.of(job.runner, frame), carried=[]).source(cluster)
            return job.learn(taken, frame.guarantees, source, test)

    def audit(
        self, source: str, reading: Reading, quasi: str, sensitive: str | None, design: Design
    ) -> Audit:
        if design.needs_all_rows:
            raise UsageError(
                "--person, --weight, --household and --blanks any need all the rows on one "
                "machine. Leave out --spark."
            )
        with self._cluster() as cluster:
            from weka_ppdm.engines.spark.source import SparkSource

            if not _is_dataset(source):
                engine = partial(SparkSource.of_parts, cluster)
                return audit_file(Path(source), reading, quasi, sensitive, engine, design)
            frame = _frame(cluster, source, reading)
            with naming(source):
                known = frame.header.find(quasi)
                secret = [] if sensitive is None else frame.header.find(sensitive)
                rows = frame.with_texts(known).frozen(cluster, {*known, *secret})
                return audit_source(rows, quasi, sensitive, design=design)

    @contextmanager
    def _cluster(self) -> Iterator["Cluster"]:
        named = {} if self.work_folder is None else {WORK_FOLDER: str(self.work_folder.resolve())}
        with started(self.master, named) as session:
            from weka_ppdm.engines.spark.cluster import Cluster

            with Cluster.of(session) as cluster:
                yield cluster


@dataclass(frozen=True)
class _Transfer:
    cluster: "Cluster"
    job: Conversion
    source: str
    output: str
    rows: "Parts | Frame"

    def convert(self) -> Written:
        from weka_ppdm.engines.spark.source import SparkSource

        if isinstance(self.rows, Parts):
            source, unchanged = SparkSource.of_parts(self.cluster, self.rows), []
        else:
            every = range(len(self.rows.header.attributes))
            source = self.rows.frozen(self.cluster, every, every)
            unchanged = list(self.rows.header.names)
        self._write(source, self.rows.guarantees, unchanged)
        return Written(source.row_count)

    def protect(self, job: Protection) -> Written:
        from weka_ppdm.engines.spark.source import SparkSource
        from weka_ppdm.runner.spark import Intake

        rows, intake = self.rows, None
        with naming(self.source):
            if isinstance(rows, Parts):
                source: Source = SparkSource.of_parts(self.cluster, rows)
            else:
                intake = Intake.of(job.runner, rows)
                source = intake.source(self.cluster)
            pending = job.release(source, rows.guarantees, self.source)
        unchanged = intake.unchanged(pending) if intake else []
        return job.save(pending, lambda: self._write(pending.rows, pending.guarantees, unchanged))

    def _write(
        self, rows: Source, guarantees: tuple[Guarantee, ...], unchanged: Collection[str]
    ) -> None:
        from weka_ppdm.engines.spark.commit import committed, for_a_file

        job, cluster = self.job, self.cluster
        if _is_dataset(self.output):
            before = {} if isinstance(self.rows, Parts) else self.rows.fields
            with naming(self.source):
                dataframe = committed(rows, cluster, cluster.folder, before, unchanged)
            _dataset(cluster, self.output).write(
                dataframe, rows.header, guarantees, force=job.force
            )
        else:
            with naming(self.source):
                parts = for_a_file(rows, unchanged).parts("Writing rows", guarantees)
            write_parts(parts, self.output, force=job.force, formula_guard=job.formula_guard)


def _is_dataset(place: str) -> bool:
    return bool(_URI.match(place)) or place.endswith(("/", "\\")) or Path(place).is_dir()


def _dataset(cluster: "Cluster", place: str) -> "Dataset":
    from weka_ppdm.engines.spark.datasets import Dataset

    if _URI.match(address := _BEFORE_A_PATH.sub("", place)) is None:
        address = f"file:///{Path(address).resolve().as_posix().lstrip('/')}"
    return Dataset(cluster.session, place, address)


def _check_places(cluster: "Cluster", job: Conversion, source: str, output: str) -> None:
    """What `job.check` cannot see, since it takes every place for a file."""
    read, written = _dataset(cluster, source), _dataset(cluster, output)
    written.check_apart([read, *(_dataset(cluster, str(path)) for path in job.files_beside)])
    if isinstance(job, Protection) and job.state_output is not None:
        _dataset(cluster, str(job.state_output)).check_apart([read])
    if _is_dataset(output):
        written.check_writable(force=job.force)


def _frame(cluster: "Cluster", source: str, reading: Reading) -> "Frame":
    if reading.options.header is not None:
        raise UsageError("--header-from fits a file, and not a Parquet folder. Leave it out.")
    if reading.options.types:
        notify(f"{source}: --types is ignored, since Parquet declares its own.")
    frame = _dataset(cluster, source).read()
    if (chosen := reading.class_attribute) is None:
        return frame
    with naming(source):
        return replace(frame, header=frame.header.with_class(None if chosen == "none" else chosen))
