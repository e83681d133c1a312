"""One job on many files, each of which succeeds or fails alone."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from weka_ppdm.formats.io import SUFFIXES, stem_of, suffix_of
from weka_ppdm.support import progress
from weka_ppdm.support.errors import UsageError, quoted, suggestion
from weka_ppdm.support.files import check_folder, naming_failures, readers_of, remove_drafts
from weka_ppdm.support.processes import Attempt, attempt_each
from weka_ppdm.workflows.batches import staleness
from weka_ppdm.workflows.batches.inputs import Input, find_inputs
from weka_ppdm.workflows.batches.shared_header import agree_on_header
from weka_ppdm.workflows.convert import Conversion, Written


@dataclass(frozen=True)
class Task:
    source: Path
    output: Path
    # How many subfolders of the input are repeated above the output.
    depth: int = 0


@dataclass
class BatchTally:
    written: int = 0
    skipped: int = 0
    failed: list[Path] = field(default_factory=list)
    # The failures that lie in the command, such as an attribute that the file does not have.
    misused: int = 0
    # Earlier runs' outputs, whose input has changed, now fails, or is gone.
    outdated: list[Path] = field(default_factory=list)
    not_replaced: list[Path] = field(default_factory=list)
    orphans: list[Path] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Batch:
    folder: Path
    # The outputs' format. Without it, each keeps its input's.
    to: str | None = None
    skip_existing: bool = False
    # Each output takes its input's time of change, and is skipped while the two agree.
    skip_unchanged: bool = False
    shared_header: bool = False
    jobs: int | None = None

    def run(
        self,
        job: Conversion,
        arguments: Sequence[Path],
        report: Callable[[Task, Attempt[Written]], None],
    ) -> BatchTally:
        """`report` hears of each file as it is written or fails."""
        tasks = self._tasks(arguments)
        inputs = {*map(_identity, [*(task.source for task in tasks), *job.reading.other_files])}
        tasks = _without_earlier_outputs(tasks)
        # Where several inputs have one output, nobody can tell whose an existing file is.
        clashes = _clashes(tasks)
        skipped = {task for task in self._skippable(tasks) if task.source not in clashes}
        wanted = [task for task in tasks if task not in skipped]
        summary = BatchTally(skipped=len(skipped))
        summary.outdated = [x.output for x in skipped if staleness.is_newer(x.source, x.output)]
        if job.force or self.skip_existing or self.skip_unchanged:
            summary.orphans = staleness.orphans(self.folder, arguments, (x.output for x in tasks))
        with naming_failures("create", self.folder):
            readers_of(*{one.source.parents[one.depth] for one in tasks}).make_folder(self.folder)
        if any(task.output.parent == self.folder for task in wanted):
            check_folder(self.folder)
        problems = {} if job.force else self._already_written(wanted)
        problems |= _over_inputs(wanted, inputs) | clashes
        if self.shared_header and wanted:
            # Skipped files count too, or new outputs would lack the old ones' labels.
            header, unfit = agree_on_header([task.source for task in tasks], job.reading, self.jobs)
            job, problems = replace(job, reading=job.reading.fitted_to(header)), unfit | problems

        with progress.step(f"Writing to {self.folder}", len(wanted)) as advance:

            def done(task: Task, attempt: Attempt[Written]) -> None:
                if attempt.error is None:
                    summary.written += 1
                else:
                    summary.failed.append(task.source)
                    summary.misused += attempt.misused
                    if job.force and _exists(task.output) and _identity(task.output) not in inputs:
                        summary.not_replaced.append(task.output)
                report(task, attempt)
                advance(1)

            for task in wanted:
                if task.source in problems:
                    done(task, Attempt(error=problems[task.source]))
            sound = [task for task in wanted if task.source not in problems]
            try:
                attempt_each(
                    partial(_perform, job, self.skip_unchanged), sound, done, jobs=self.jobs
                )
            finally:
                if summary.written < len(sound):
                    remove_drafts([task.output for task in sound])
        return summary

    def _skippable(self, tasks: Sequence[Task]) -> list[Task]:
        if not self.skip_unchanged:
            return [task for task in tasks if self.skip_existing and _exists(task.output)]
        unchanged = [task for task in tasks if staleness.is_unchanged(task.source, task.output)]
        # One changed file may bring a label that every output needs.
        return [] if self.shared_header and len(unchanged) < len(tasks) else unchanged

    def _already_written(self, tasks: Sequence[Task]) -> dict[Path, str]:
        why = (
            "may be out of date. Replace it with --force."
            if self.skip_unchanged
            else "exists. Pass over it with --skip-existing, or replace it with --force."
        )
        return {one.source: f"{one.output} {why}" for one in tasks if _exists(one.output)}

    def _tasks(self, arguments: Sequence[Path]) -> list[Task]:
        suffix = None if self.to is None else f".{self.to.lower().removeprefix('.')}"
        if self.to is not None and suffix not in SUFFIXES:
            known = [one.removeprefix(".") for one in SUFFIXES]
            raise UsageError(f"--to {quoted(self.to)} is no format. {suggestion(self.to, known)}")

        def task(one: Input) -> Task:
            name = stem_of(one.path) + (suffix or suffix_of(one.path) or one.path.suffix)
            return Task(one.path, self.folder / one.within / name, len(one.within.parts))

        return list(map(task, find_inputs(arguments, outputs=self.folder)))


def _clashes(tasks: Sequence[Task]) -> dict[Path, str]:
    writers = defaultdict(list)
    for task in tasks:
        writers[_folded(task.output)].append(task)
    problems = {}
    for sharing in writers.values():
        for task in sharing if len(sharing) > 1 else ():
            both = f"{task.source} and {next(one.source for one in sharing if one is not task)}"
            problems[task.source] = f"{both} would both be {task.output}. Rename one."
    return problems


def _over_inputs(tasks: Sequence[Task], inputs: set[Hashable]) -> dict[Path, str]:
    return {
        task.source: f"{task.source} would replace {task.output}, which is among the inputs. "
        "Choose another --out-dir, or use --skip-existing."
        for task in tasks
        if _identity(task.output) in inputs
    }


def _exists(output: Path) -> bool:
    return os.path.isfile(output)  # noqa: PTH113, as Path raises for a folder that we may not read


def _without_earlier_outputs(tasks: Sequence[Task]) -> list[Task]:
    """Where outputs go beside their inputs, a second run finds a.arff as well as a.csv."""
    moves = [(_identity(task.source), _identity(task.output)) for task in tasks]
    made = {output for source, output in moves if source != output}
    pairs = zip(tasks, moves, strict=True)
    return [task for task, (source, output) in pairs if source != output or source not in made]


def _identity(path: Path) -> Hashable:
    """The same for every name of a file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else _folded(path)


def _folded(path: Path) -> str:
    """The same for names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFD", os.path.realpath(path)).casefold()


def _perform(job: Conversion, dated: bool, task: Task) -> Written:
    with naming_failures("create", task.output.parent):
        for up in reversed(range(task.depth)):
            readers_of(task.source.parents[up]).make_folder(task.output.parents[up])
    with staleness.dated_as(task.source, task.output) if dated else nullcontext():
        return job(task.source, task.output)
