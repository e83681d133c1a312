"""Evaluate a large release: what counting gives on all rows, and the rest on a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import pairing
from weka_ppdm.evaluation.alignment.holdout import Rerun
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.evaluation.figures import Distribution, Tabulation
from weka_ppdm.evaluation.location.positions import layout_of
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.utility.distributions import distributions
from weka_ppdm.evaluation.utility.intervals import MOST_DATES, intervals
from weka_ppdm.evaluation.utility.tabulation import tabulations
from weka_ppdm.privacy.anonymity import EquivalenceClasses

MOST_ROWS = 100_000
SAMPLE_ROWS = 40_000
# With fewer, the classes that happen to be drawn would decide the figures.
_FEWEST_CLASSES = 100


class Sample(NamedTuple):
    rows: int
    # What was drawn, in words.
    drawn: str


def evaluated(
    original: Table,
    release: Release,
    *,
    clusters: int | None,
    rerun: Rerun | None,
    quasi: Sequence[str],
    people: Integers | None,
) -> tuple[Evaluation, Sample | None]:
    """`release.source_rows` count the original's rows, and `people` has a number for each."""
    released, sources = release.table, release.source_rows
    if (
        sources is None
        or len(released) <= MOST_ROWS
        or layout_of(original.header, released.header, released.guarantees)
    ):
        return Evaluator(original, clusters).evaluate(release, rerun=rerun, direct=True), None
    units, drawn = _units(released, quasi, sources if people is None else people[sources])
    rows = _drawn(units)
    part = replace(released.take(rows), guarantees=released.guarantees)
    sample = replace(release, table=part, source_rows=np.arange(len(part)))
    found = Evaluator(original.take(sources[rows]), clusters).evaluate(sample, direct=True)
    drawn = drawn or ("rows" if people is None else "people, each with all their rows")
    return _on_all_rows(found, original, released, sources), Sample(len(part), drawn)


def _units(released: Table, quasi: Sequence[str], people: Integers) -> tuple[Integers, str | None]:
    """Whole classes where they are many, since a part of a small class would seem to hide less."""
    positions = released.header.positions
    classes = EquivalenceClasses.on(released, [positions[x] for x in quasi if x in positions])
    sizes = classes.sizes
    if sizes @ sizes / len(released) * _FEWEST_CLASSES <= SAMPLE_ROWS:
        return classes.of_row, "whole groups of rows that look alike"
    return people, None


def _drawn(units: Integers) -> Booleans:
    sizes = np.bincount(units)
    order = np.random.default_rng(0).permutation(len(sizes))
    chosen = np.zeros(len(sizes), bool)
    chosen[order[: np.searchsorted(np.cumsum(sizes[order]), SAMPLE_ROWS) + 1]] = True
    return chosen[units]


def _on_all_rows(
    found: Evaluation, original: Table, released: Table, sources: Integers
) -> Evaluation:
    quasi, gaps = pairing.grouped(released.guarantees), found.intervals
    spreads, counts = dict[str, Distribution](), dict[str, Tabulation]()
    for part in _parts(original, list(found.distributions or ())):
        before = coded(original.keep(part))
        after = recoded(released, before, sources, quasi)
        spreads |= distributions(before, after)
        counts |= tabulations(before, released, after, sources, quasi)
        gaps = intervals(before, after, sources) or gaps
    return replace(
        found,
        rows=len(released),
        distributions=spreads or None,
        counts=counts,
        intervals=gaps,
        # Its k would be the sample's.
        reidentification=None,
    )


def _parts(original: Table, names: Sequence[str]) -> Iterator[list[int]]:
    """One attribute at a time, to save memory, but for the dates that have intervals."""
    indices = [original.header.positions[name] for name in names]
    dates = [at for at in original.header.of_kind(Kind.DATE) if at in indices][:MOST_DATES]
    if dates:
        yield dates
    yield from ([at] for at in indices if at not in dates)
