"""An evaluation's figures, as data and as a report."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from weka_ppdm.errors import listed, printable
from weka_ppdm.evaluation.figures import (
    Associations,
    Classification,
    Closeness,
    Distribution,
    Reidentification,
    Scatter,
)
from weka_ppdm.evaluation.linkage import CONFIDENCE
from weka_ppdm.evaluation.reconstruction import known_rows

FORMAT_VERSION = 1
OWNER_ONLY = (
    "These figures come from the raw rows, outside any epsilon or other Guarantee. They are for "
    "the data's owner alone: do not publish them."
)
_NO_PAIRS = "it needs paired rows"
_MOST_LISTED = 12


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """What a release kept and what it gives away. It is for the owner: do not publish it.

    A figure is None if it cannot be measured: the accuracies without a nominal class, and those
    after `why_unpaired` when the rows cannot be paired. docs/evaluation.md defines each of them.
    """

    clusters: int
    restarts: int
    rows: int
    attributes: tuple[str, ...]
    not_compared: tuple[str, ...]
    left_out: tuple[str, ...]
    why_unpaired: str | None
    # How many rows SimpleKMeans was run on, or None if on all.
    cluster_sample: int | None = None
    centre_agreement: float | None = None
    nicv_ratio: float | None = None
    accuracy_before: float | None = None
    accuracy_after: float | None = None
    agreement: float | None = None
    adjusted_rand: float | None = None
    distortion: Mapping[str, float | None] | None = None
    linkage: float | None = None
    linkage_sample: int | None = None
    reconstruction: float | None = None
    classification: Classification | None = None
    distributions: Mapping[str, Distribution] | None = None
    associations: Associations | None = None
    closeness: Closeness | None = None
    # From 0, if the release does not show which real rows went into it, to 1.
    membership: float | None = None
    reidentification: Reidentification | None = None
    # Why not, for "clusters" and for each of the six fields above that is None.
    not_measured: Mapping[str, str] = field(default_factory=dict)
    # For drawing. It holds rows, so it is not in `to_dict`.
    scatter: Scatter | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        figures = asdict(replace(self, scatter=None))
        del figures["scatter"]
        return {"version": FORMAT_VERSION, "warning": OWNER_ONLY, **figures}

    def __str__(self) -> str:
        title = "Evaluation (for the data's owner alone, and outside any epsilon: do not publish)"
        parts = [*self._utility(), *self._centres(), *self._risk(), *self._change()]
        return "\n".join(map(printable, [title, *parts]))

    def _utility(self) -> Iterator[str]:
        starts = f"best of {self.restarts} starts" if self.restarts > 1 else "one start"
        yield f"  Are the clusters kept? (WEKA's SimpleKMeans, k = {self.clusters}, {starts})"
        unpaired, meaning = self.why_unpaired, "of rows stay in their cluster"
        yield _line("Agreement", _percent(self.agreement), meaning, unpaired)
        meaning = "where 1 is the same clusters and 0 is chance"
        yield _line("Adjusted Rand", _number(self.adjusted_rand), meaning, unpaired and _NO_PAIRS)
        if self.accuracy_before is not None:
            meaning = "of rows are in the cluster of their class"
            yield _line("Accuracy before", _percent(self.accuracy_before), meaning)
            no_class = "the release has no class"
            yield _line("Accuracy after", _percent(self.accuracy_after), meaning, no_class)
        if self.left_out:
            yield f"    Not in the release, so not clustered: {listed(self.left_out)}"

    def _centres(self) -> Iterator[str]:
        yield "  Do the release's centres fit the original rows?"
        unplaced = "the values give no distances to measure"
        meaning = "of original rows are put in the cluster that they had"
        yield _line("Centre agreement", _percent(self.centre_agreement), meaning, unplaced)
        meaning = "times the mean squared distance to the original's own centres"
        why = unplaced if self.centre_agreement is None else "the original's centres fit exactly"
        yield _line("NICV ratio", _number(self.nicv_ratio), meaning, why)

    def _risk(self) -> Iterator[str]:
        yield "  What is still given away? (lower is better)"
        unpaired = self.why_unpaired and _NO_PAIRS
        meaning = "of original rows are nearest to their own released row"
        yield _line("Linkage", _percent(self.linkage), meaning, unpaired)
        if self.linkage_sample:
            sample = f"a sample of {self.linkage_sample:,} rows"
            yield _line("", "", f"(a {CONFIDENCE:.0%} upper bound, from {sample})")
        known = f"{known_rows(self.rows):,} of the {self.rows:,} rows"
        meaning = f"of the variance can be rebuilt by someone who knows {known}"
        yield _line("Reconstruction", _percent(self.reconstruction), meaning, unpaired)
        if self.not_compared:
            yield f"    Not counted, and may give away more: {listed(self.not_compared)}"

    def _change(self) -> Iterator[str]:
        if self.distortion is None:
            return
        yield "  How far did values move? (in standard deviations of the original)"
        moves = list(self.distortion.items())
        if len(moves) > _MOST_LISTED:
            moves.sort(key=lambda move: float("inf") if move[1] is None else move[1])
        for name, move in moves[:_MOST_LISTED]:
            yield _line(name, _number(move), "")
        if len(moves) > _MOST_LISTED:
            yield f"    These moved least, of {len(moves):,} attributes. --json gives them all."


def _percent(share: float | None) -> str | None:
    """Rounding never turns some into none, or most into all."""
    if share is None:
        return None
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:.1%}"


def _number(figure: float | None) -> str | None:
    if figure is None:
        return None
    return f"{figure:.3f}" if figure < 1e6 else f"{figure:.1e}"


def _line(name: str, figure: str | None, meaning: str, why_not: str | None = None) -> str:
    if figure is None:
        return f"    {name:<16} not measured" + (f": {why_not}" if why_not else "")
    return f"    {name:<16} {figure:>6}  {meaning}".rstrip()
