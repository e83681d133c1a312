"""Post-randomisation of labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.perturbation.base import Fitted, Perturbation
from weka_ppdm.privacy.labels import RARE, label_uses
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import DataError


@dataclass(frozen=True, eq=False)
class LabelOdds(Fitted):
    # How often each label is drawn, relative to the others of its attribute, one after another.
    odds: Integers


@dataclass(frozen=True, kw_only=True)
class PRAM(Perturbation[LabelOdds]):
    """Replace some labels at random, so that no one label is certain and counts stay near.

    It is a heuristic, and most labels stay true. For a formal promise, use local-dp.
    """

    name = "pram"
    keeps_values = True
    citation = Citation(
        authors="J. M. Gouweleeuw and P. Kooiman and L. C. R. J. Willenborg and P.-P. de Wolf",
        year=1998,
        title="Post Randomisation for Statistical Disclosure Control: Theory and Implementation",
        venue="Journal of Official Statistics",
    )
    fit_type = LabelOdds
    moves = (Kind.NOMINAL,)

    attributes: Selection | None = option(
        "The nominal attributes to protect. By default all are, a nominal class included.",
        default=None,
        selects=(Kind.NOMINAL,),
    )
    retain: float = option(
        "The chance that a label is left alone. Otherwise one is drawn, which may be the same.",
        default=0.8,
        above=0,
        below=1,
    )
    matrix: Literal["invariant", "uniform"] = option(
        "invariant draws labels about as often as the rows have them, so that expected counts "
        "stay. uniform draws all equally often, which hides rare labels better.",
        default="invariant",
    )

    def learn(self, source: Source, randomness: Randomness) -> LabelOdds:
        covered = self.covered(source.header)
        uses = {use.attribute.name: use.counts for use in label_uses(source, covered)}
        counts = [uses[name] for name in source.header.names_at(covered)]
        moved = np.array([len(own) > 1 for own in counts])
        if not moved.any():
            raise DataError("No selected attribute has two labels, so pram can change nothing.")
        rows = np.concatenate([own for own in counts if len(own) > 1])
        # The odds are published, so they must not tell a label of one row from one of none.
        rounded = np.maximum((rows + RARE // 2) // RARE, 1)
        return LabelOdds(moved, rounded if self.matrix == "invariant" else np.ones_like(rows))

    def _odds(self, fit: LabelOdds, header: Header) -> dict[int, Integers]:
        columns = self.moved_columns(fit.moved, header)
        ends = np.cumsum([len(header.attributes[index].labels) for index in columns])
        return dict(zip(columns, np.split(fit.odds, ends[:-1]), strict=True))

    def apply(self, fit: LabelOdds, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        columns = {}
        for index, odds in self._odds(fit, chunk.table.header).items():
            stays, which = randomness.uniform(f"labels {index}", 2)
            before = chunk.table.columns[index]
            drawn = np.searchsorted(np.cumsum(odds), which * odds.sum())
            columns[index] = np.where((stays < self.retain) | np.isnan(before), before, drawn)
        return chunk.table.with_columns(columns)

    def stated(self, fit: LabelOdds, header: Header) -> dict[str, Any]:
        each = ((header.attributes[at], odds) for at, odds in self._odds(fit, header).items())
        return {"odds": {x.name: dict(zip(x.labels, y.tolist(), strict=True)) for x, y in each}}

    def exposures(self, fit: LabelOdds, names: tuple[str, ...]) -> Iterator[str]:
        yield (
            f"The matrix: a label is left alone with chance {self.retain:g}, and is otherwise "
            "drawn by the odds above. Missing values stay missing."
        )
        yield "A label that is shown is often true, and an unlikely combination shows a change."
        if self.matrix == "invariant":
            yield (
                f"The odds give each label's count to the nearest {RARE}, and at least {RARE}. "
                "Whoever knows all the other rows may learn the last one's label from that."
            )
        yield "Every label is listed, even if only one person had it."


def transition_matrix(retain: float, odds: Floats) -> Floats:
    """True x released labels, with missing last."""
    matrix = np.eye(len(odds) + 1)
    matrix[:-1, :-1] = retain * matrix[:-1, :-1] + (1 - retain) * odds / odds.sum()
    return matrix
