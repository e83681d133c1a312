"""Where `convert` and `protect` write: to one file, or as a batch to a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.support.errors import UsageError, counted, listed, notify, printable
from weka_ppdm.support.processes import Attempt
from weka_ppdm.workflows.batches.batch import Batch, Task
from weka_ppdm.workflows.batches.inputs import find_inputs
from weka_ppdm.workflows.convert import Conversion, Written
from weka_ppdm.workflows.spark import Spark

# As typed, since a Path would lose the slashes of a URI, and the one that marks a folder.
Sources = Annotated[list[str], typer.Argument(metavar="IN", help=flags.INPUTS_HELP)]
_batch_flag = partial(typer.Option, rich_help_panel="Batch flags")


@dataclass(frozen=True)
class Destination:
    target: str | Batch

    def run(self, job: Conversion, sources: Sequence[str], spark: Spark | None) -> int:
        """Do the job, say how it went, and give the exit code."""
        paths = [_named(source, "IN") for source in sources]
        if spark is not None:
            if isinstance(self.target, Batch) or len(sources) > 1:
                raise UsageError("--spark takes one file, folder or URI, and writes it with -o.")
            written = spark.run(job, sources[0], self.target)
        elif isinstance(self.target, Batch):
            return _run_batch(self.target, job, paths)
        elif len(inputs := find_inputs(paths)) > 1:
            raise UsageError(f"-o takes one input, not {len(inputs):,}. Use --out-dir for more.")
        else:
            written = job(inputs[0].path, Path(self.target))
        console.say(f"Wrote {counted(written.rows, 'row')} to {self.target}.")
        if written.report:
            print(written.report)
        return 0


def _destination(
    *,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="OUT", help="The new file, for one input."),
    ] = None,
    out_dir: Annotated[
        str | None, _batch_flag(metavar="DIR", help="The folder for a batch's new files.")
    ] = None,
    to: Annotated[
        str | None,
        _batch_flag(metavar="FORMAT", help="A batch's format. By default, each file's own."),
    ] = None,
    skip_existing: Annotated[
        bool,
        _batch_flag("--skip-existing", help="Pass over inputs whose output exists, however old."),
    ] = False,
    skip_unchanged: Annotated[
        bool,
        _batch_flag(
            "--skip-unchanged",
            help="Pass over inputs that have not changed since the last run with this flag. "
            "Add --force to redo the others.",
        ),
    ] = False,
    shared_header: Annotated[
        bool, _batch_flag("--shared-header", help="Give all of a batch's files one header.")
    ] = False,
    jobs: Annotated[
        int | None,
        _batch_flag(min=1, metavar="N", help="Files at a time. By default, one for each core."),
    ] = None,
) -> Destination:
    if skip_existing and skip_unchanged:
        raise UsageError("Give either --skip-existing or --skip-unchanged.")
    if out_dir is not None and output is None:
        return Destination(
            Batch(
                folder=_named(out_dir, "--out-dir"),
                to=to,
                skip_existing=skip_existing,
                skip_unchanged=skip_unchanged,
                shared_header=shared_header,
                jobs=jobs,
            )
        )
    if output is None or out_dir is not None:
        raise UsageError("Give either -o OUT, for one file, or --out-dir DIR, for a batch.")
    if to or skip_existing or skip_unchanged or shared_header or jobs:
        raise UsageError(
            "--to, --skip-existing, --skip-unchanged, --shared-header and --jobs go with --out-dir."
        )
    return Destination(output)


with_destination = flags.gathered("destination", _destination)


def _named(text: str, what: str) -> Path:
    """A script's unset variable must not stand for the working folder."""
    if not text:
        raise UsageError(f"{what} is empty. For the working folder, write a dot.")
    return Path(text)


def _run_batch(batch: Batch, job: Conversion, sources: Sequence[Path]) -> int:
    if batch.shared_header and job.reading.options.header is not None:
        raise UsageError("--shared-header makes a new header, but one is given. Choose one way.")
    summary = batch.run(job, sources, _report)
    for path in sorted(summary.outdated):
        notify(f"{path} is older than its input. Use --skip-unchanged --force to redo such files.")
    for path in sorted(summary.not_replaced):
        notify(f"{path} is still an earlier run's, since its input failed.")
    if summary.orphans:
        names = listed([str(path.relative_to(batch.folder)) for path in summary.orphans])
        notify(f"No input makes these files in {batch.folder}, which were kept: {names}.")
    line = f"Wrote {counted(summary.written, 'file')} to {batch.folder}."
    if summary.skipped:
        why = "unchanged" if batch.skip_unchanged else "with an output already"
        line += f" Skipped {summary.skipped:,} {why}."
    if summary.failed:
        line += f" {len(summary.failed):,} failed: {', '.join(map(str, sorted(summary.failed)))}"
    console.say(line)
    if not summary.failed:
        return 0
    return 2 if summary.misused == len(summary.failed) and not summary.written else 1


def _report(task: Task, attempt: Attempt[Written]) -> None:
    def named(message: str) -> str:
        return message if str(task.source) in message else f"{task.source}: {message}"

    for notice in attempt.notices:
        console.say(f"Notice: {named(notice)}")
    if attempt.error is not None:
        console.error(named(attempt.error))
    elif attempt.value is not None and attempt.value.report:
        print(f"{printable(str(task.output))}:\n{attempt.value.report}\n")
