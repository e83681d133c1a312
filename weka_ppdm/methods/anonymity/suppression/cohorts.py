"""Local suppression for people: of their steady cells, and then of each cohort's others."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.engines.source import rows_by_key
from weka_ppdm.methods.anonymity.people.panel import Panel
from weka_ppdm.methods.anonymity.suppression.pooling import BLANK, Demand, numbered, pooled_blanks


def blanks_for_people(
    panel: Panel, codes: Integers, spared: Sequence[int], order: Integers
) -> Booleans:
    """`order` is a random one of the rows, in which the search takes them and their people."""
    steady, varying, of_row = panel.steady, panel.varying, panel.people.of_row
    only_k, of_varying = panel.demands[1].only_k, codes[varying]
    firsts = order[np.sort(np.unique(of_row[order], return_index=True)[1])]
    turns = np.argsort(of_row[firsts])[of_row]
    valued = [axis for axis in spared if axis in varying]
    rows_of = [] if only_k and not valued else list(rows_by_key(turns).values())
    kinds = _classes(codes, [axis for axis in range(len(codes)) if axis not in valued])
    can_show = panel.passing(kinds)[kinds]

    def are_varied(persons: Sequence[int]) -> bool:
        return panel.passes(np.concatenate([rows_of[person] for person in persons]))

    def show_the_valued(persons: Sequence[int]) -> bool:
        """Whether their cohort need blank no spared cell that the whole table could show."""
        rows = np.concatenate([rows_of[person] for person in persons])
        shown = rows[can_show[rows]]
        return panel.passes(rows) and bool(panel.passing(kinds[shown], shown)[kinds[shown]].all())

    def among(axes: list[int]) -> list[int]:
        return [axes.index(axis) for axis in spared if axis in axes]

    def in_cohort(rows: Integers) -> Booleans:
        def is_varied(own: Sequence[int]) -> bool:
            return panel.passes(rows[list(own)])

        demand = Demand(panel.claim.k, None if only_k else is_varied, of_row[rows].tolist())
        return pooled_blanks(of_varying[:, rows], demand, among(varying))

    def attempt(size: int) -> tuple[float, Booleans]:
        tries = [blanked(Demand(size, None if only_k else are_varied))]
        if steady and tries[0][1][valued].any():
            tries.append(blanked(Demand(size, show_the_valued)))
        return min(tries, key=lambda one: one[0])

    def blanked(demand: Demand) -> tuple[float, Booleans]:
        """`demand` is of a cohort's people."""
        blanks = np.zeros(codes.shape, bool)
        if steady:
            found = pooled_blanks(codes[:, firsts][steady], demand, among(steady))
            blanks[steady] = found[:, turns]
        shown = np.where(blanks, BLANK, codes)
        cohorts, classes = _classes(shown, varying), _classes(shown, [])
        troubled = np.unique(cohorts[~panel.passing(classes)[classes]])
        near = order[np.isin(cohorts[order], troubled)]
        for own in rows_by_key(cohorts[near]).values():
            blanks[np.c_[varying], near[own]] = in_cohort(near[own])
        # A blank in a spared attribute outweighs any number in those that are valued less.
        weights = np.ones(len(codes))
        weights[spared] = float(codes.size) ** np.arange(len(spared), 0, -1).clip(max=8)
        return float(blanks.sum(axis=1) @ weights), blanks

    return panel.best_of(attempt)


def _classes(codes: Integers, ignored: Sequence[int]) -> Integers:
    return np.unique(numbered(codes, frozenset(ignored)), return_inverse=True)[1]
