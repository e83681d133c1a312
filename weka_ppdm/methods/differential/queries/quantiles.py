"""Quantiles by the exponential mechanism (McSherry and Talwar, 2007), over public candidates."""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.option_text import number_text, text_for
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.queries.candidates import Candidates
from weka_ppdm.methods.differential.queries.groups import Groups
from weka_ppdm.methods.differential.queries.mechanisms import CONFIDENCE, Results
from weka_ppdm.privacy.budget import Budget

Levels = str | float | Sequence[float]

LEVELS_FORM = "numbers above 0 and below 1, such as 0.25,0.9"
# Scores are ranks times twice a level's denominator, so those of 2**32 rows fit in 64 bits.
_LARGEST_DENOMINATOR = 10**9
# The chance of a fraction as the answer for whole numbers.
_STRAY_FRACTION = 1e-4


def levels_text(levels: Any) -> str:
    """The one text for levels in any of their forms."""
    if isinstance(levels, str):
        levels = levels.split(",")
    numbers = sorted({float(one) for one in ([levels] if isinstance(levels, Real) else levels)})
    if not (numbers and all(0 < one < 1 for one in numbers)):
        raise ValueError(levels)
    return ",".join(map(number_text, numbers))


def quantiles(
    source: Source,
    groups: Groups,
    budget: Budget,
    column: int,
    bounds: Floats,
    levels: Sequence[float],
) -> Results:
    """For each of the rising `levels`."""
    attribute = source.header.attributes[column]
    candidates = Candidates.within(float(bounds[0]), float(bounds[1]), attribute.kind)
    exact = [Fraction(level).limit_denominator(_LARGEST_DENOMINATOR) for level in levels]
    # Shares in proportion to the sensitivities give each level the same noise, in ranks.
    weights = [float(max(level, 1 - level)) for level in exact]
    scale = budget.choice_scale(1) * sum(weights)
    evidence = math.ceil(scale * math.log(len(candidates.values) / _STRAY_FRACTION))
    error = _rank_error(scale, candidates, len(levels), evidence)

    def result(level: float, choice: int) -> dict[str, Any]:
        value = float(candidates.values[choice])
        shown = text_for(attribute, value) if attribute.kind is Kind.DATE else value
        return {"q": level, "value": shown, "rank_error": error}

    results = []
    histograms = _histograms(source, groups, column, candidates)
    # A row is in one group's histogram only.
    for counts, own in zip(histograms, budget.parallel(groups.count), strict=True):
        choices = [
            _chosen(counts, level, candidates, evidence, share)
            for level, share in zip(exact, own.split(*weights), strict=True)
        ]
        results.append(list(map(result, levels, sorted(choices))))
    return results


def _chosen(
    counts: Integers, level: Fraction, candidates: Candidates, evidence: int, budget: Budget
) -> int:
    """A candidate's distance is how far the wanted rank is from those of the rows that have it.

    So a value that many rows share is at distance 0 for every rank among them.
    """
    # Doubled, so that half a rank is an integer too.
    part, whole = 2 * level.numerator, 2 * level.denominator
    up_to = np.cumsum(counts)
    wanted = part * up_to[-1]
    distances = np.maximum(whole * (up_to - counts) - wanted, wanted - whole * up_to)
    # Between two whole values lie many fractions that are nearly as good. So a fraction is at least
    # `evidence` ranks away, less half a rank for each row of the group that has a fraction.
    lacking = max(evidence * whole - int(counts[candidates.fractional].sum()) * (whole // 2), 0)
    # This also raises the negative distances, from inside a tie, to 0.
    distances = np.maximum(distances, lacking * candidates.fractional)
    # A row adds `part` to `wanted`, and 0 or `whole` to the rank that it is compared with. It moves
    # `lacking` by half of `whole` at most, which is no more. A maximum moves as its terms do.
    return budget.choose("quantile", -distances, max(part, whole - part))


def _rank_error(scale: float, candidates: Candidates, levels: int, evidence: int) -> int:
    """What all of a group's distances stay within, and so still do once they are sorted."""
    # Another candidate's noise passes the best one's by t with a chance of exp(-t / scale) / 2.
    noise = scale * math.log(levels * len(candidates.values) / 2 / (1 - CONFIDENCE))
    # With m rows that have fractions, some whole candidate is within m / 2 ranks, and the right
    # one is held back by evidence - m / 2. So the best is at half of the evidence at most.
    return math.ceil(noise + evidence / 2 * bool(candidates.fractional.any()))


def _histograms(source: Source, groups: Groups, column: int, candidates: Candidates) -> Integers:
    """Groups x candidates: the rows whose value is nearest to each."""
    size = len(candidates.values)

    def count(chunk: Chunk) -> Integers:
        members, values = groups.members(chunk.table), chunk.table.columns[column]
        counted = (members >= 0) & ~np.isnan(values)
        cells = members[counted] * size + candidates.nearest(values[counted])
        return np.bincount(cells, minlength=groups.count * size)

    return source.total(count, "Counting values").reshape(groups.count, size)
