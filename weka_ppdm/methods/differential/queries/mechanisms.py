"""The noisy statistics, each for one added or removed row.

A row is in one group at most, so all the groups together are no more sensitive than one. Every
group is answered, or an absent answer would show an empty group. Each mechanism gives, for each
group, a list of results.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.auto import auto
from weka_ppdm.methods.differential.cube import Cube
from weka_ppdm.methods.differential.queries.groups import Groups
from weka_ppdm.privacy.budget import Budget

Results = list[list[dict[str, Any]]]

CONFIDENCE = 0.95
# A value is at most 2**BITS whole steps, so a sum of 2**32 rows and its noise fit in 64 bits.
BITS = 30


def counts(source: Source, groups: Groups, budget: Budget) -> Results:
    def count(chunk: Chunk) -> Integers:
        return np.bincount(groups.members(chunk.table) + 1, minlength=groups.count + 1)[1:]

    # A row adds 1 to one count.
    noisy = budget.noisy("counts", source.total(count, "Counting rows"), 1)
    error = _noise_within(budget.scale(1), CONFIDENCE)
    return [[{"value": value, "error": error}] for value in noisy.tolist()]


def sums(source: Source, groups: Groups, budget: Budget, column: int, bounds: Floats) -> Results:
    # Steps are a power of two, so whole numbers are added as they are.
    shift = BITS - math.frexp(np.abs(bounds).max())[1]

    def steps(values: Floats) -> Floats:
        return np.rint(np.ldexp(np.clip(values, *bounds), shift))[:, None]

    # Clipping, scaling and rounding keep the order, so a row adds between what the bounds would.
    sensitivity = int(np.abs(steps(bounds)).max())
    noisy = budget.noisy("sums", _totals(source, groups, column, steps), sensitivity)
    error = math.ldexp(_noise_within(budget.scale(sensitivity), CONFIDENCE), -shift)
    return [[{"value": math.ldexp(total, -shift), "error": error}] for [total] in noisy.tolist()]


def means(source: Source, groups: Groups, budget: Budget, column: int, bounds: Floats) -> Results:
    """From the summed distances to each bound (Kulesza, Suresh and Wang, 2024).

    That has half the variance of a noisy centred sum over a noisy count.
    """
    low, high = map(float, bounds)
    whole = 2**BITS

    def distances(values: Floats) -> Floats:
        above_low = np.rint((np.clip(values, low, high) - low) / (high - low) * whole)
        return np.stack([above_low, whole - above_low], axis=1)

    # A row's two distances are not negative, and add up to exactly `whole`.
    noisy = budget.noisy("means", _totals(source, groups, column, distances), whole)
    # The two noises are independent, so both are within this with the wanted confidence.
    noise = _noise_within(budget.scale(whole), math.sqrt(CONFIDENCE))

    def mean(above_low: int, below_high: int, otherwise: float) -> float:
        above_low, below_high = max(above_low, 0), max(below_high, 0)
        share = above_low / (above_low + below_high) if above_low or below_high else otherwise
        return min(low + share * (high - low), high)

    results = []
    for above, below in noisy.tolist():
        value = mean(above, below, 0.5)
        least, most = mean(above - noise, below + noise, 0), mean(above + noise, below - noise, 1)
        results.append([{"value": value, "error": max(value - least, most - value)}])
    return results


def centres(
    source: Source,
    groups: Groups,
    budget: Budget,
    columns: Sequence[int],
    bounds: Floats,
    clusters: int,
) -> Results:
    names, (low, high) = source.header.names_at(columns), bounds
    results = []
    # A row changes one group's run only.
    for group, own in enumerate(budget.parallel(groups.count)):
        cube = _GroupCube(source, columns, bounds, groups, group)
        found, sizes = auto(cube, clusters, own, own.randomness.generator("public choices"))
        found = np.clip(low + (found + 1) / 2 * (high - low), low, high)
        results.append(
            [
                {"centre": dict(zip(names, centre, strict=True)), "size": round(size)}
                for centre, size in zip(found.tolist(), sizes.tolist(), strict=True)
            ]
        )
    return results


@dataclass(frozen=True, eq=False)
class _GroupCube(Cube):
    groups: Groups
    group: int

    def row_count(self) -> int:
        """The group's own. Every group would pay for the table's, and so each row many times."""
        return int(self.total(lambda points: np.array(points.shape[1]), "Counting rows"))

    def points(self, chunk: Chunk) -> Floats:
        rows = self.groups.members(chunk.table) == self.group
        return super().points(Chunk(chunk.table.take(rows), chunk.row_numbers[rows]))


def _totals(
    source: Source, groups: Groups, column: int, parts: Callable[[Floats], Floats]
) -> Integers:
    """Groups x parts: the sums of the whole numbers that each value gives, if it is not missing."""

    def total(chunk: Chunk) -> Integers:
        members, values = groups.members(chunk.table), chunk.table.columns[column]
        counted = (members >= 0) & ~np.isnan(values)
        addends = parts(values[counted]).astype(np.int64)
        totals = np.zeros((addends.shape[1], groups.count), np.int64)
        for row, part in zip(totals, addends.T, strict=True):
            np.add.at(row, members[counted], part)
        return totals.T

    return source.total(total, "Adding up")


def _noise_within(scale: float, confidence: float) -> int:
    """The least t that discrete Laplace noise stays within, with that probability."""
    # P(|noise| > t) = 2 q^(t + 1) / (1 + q), where q = exp(-1 / scale).
    tail = (1 - confidence) * (1 + math.exp(-1 / scale)) / 2
    return math.ceil(-scale * math.log(tail)) - 1
