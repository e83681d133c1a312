"""A user's places. All the fixes of one are released as one point: its centre, blurred once.

Fresh noise for each fix averages out. One noise vector added to each fix shows their exact
differences, and so the shape of a path, which a road map can locate. One point shows neither.

What holds: the release follows from which rows share a place, and from one independent planar
Laplace draw around each centre. So take two tables whose rows share places alike, and whose centres
are d1 ... dm apart. Neither makes a release more than exp(epsilon (d1 + ... + dm)) times as likely
as the other does, however many fixes a place has.

What does not: the grouping is read from the data and shows in the release, so epsilon does not
bound what it tells. It therefore uses only the distances between one user's fixes. It is the same
wherever their trace lies on the map, and no line of a grid can split a home or betray where it is.

A later row comes alone, and cannot add to the fit. Near a fitted place of its user it gets that
point, and spends nothing. Elsewhere its place is a cell of a grid that is shifted in secret for
each user, and the cell's noise follows from a secret key. A new home may straddle cells, so it
spends epsilon a few times, but not once for each fix.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Floats, Integers
from weka_ppdm.data.digest import Words
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.spellings import look_of
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.location.planar_laplace import Surface, blurred
from weka_ppdm.privacy.randomness import Randomness, RowRandomness

# A fix is as crowded as its neighbour of this rank is near.
_CROWD = 8
_FIXES = Header("fixes", tuple(map(Attribute, ("user", "x", "y"))), None)


@dataclass(frozen=True, eq=False)
class Places:
    """By user. It is empty at a radius of 0, and in a state that has no radius."""

    key: Words = field(default_factory=lambda: np.zeros(0, np.uint64))
    users: Floats = field(default_factory=lambda: np.zeros(0))
    # 2 x places: the true fix that each was gathered around, and its released point.
    anchors: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    points: Floats = field(default_factory=lambda: np.zeros((2, 0)))

    @cached_property
    def trees(self) -> dict[tuple[Surface, float], Any]:
        """Built once, for all the chunks."""
        return {}


@dataclass(frozen=True)
class Gazetteer:
    """Finds the places of a table, and the released point of each row."""

    surface: Surface
    radius: float
    user: int | None
    x_and_y: list[int]

    def fitted(self, source: Source, randomness: Randomness) -> Places:
        groups, noise = source.group_count, randomness.keyed("places")
        header = Header("places", tuple(map(Attribute, ("user", "x", "y", "to x", "to y"))), None)

        def fixes(chunk: Chunk) -> Chunk:
            positions = chunk.table.stack(self.x_and_y)
            table = Table(_FIXES, Columns.of([self._users(chunk.table), *positions]))
            return Chunk(table, chunk.row_numbers).take(self.surface.holds(positions))

        def places(chunk: Chunk) -> Chunk:
            users, positions = chunk.table.columns[0], chunk.table.stack([1, 2])
            rows, centres = self._gathered(users, positions)
            points = blurred(self.surface, centres, noise.for_rows(chunk.take(rows)))
            columns = Columns.of([users[rows], *positions[:, rows], *points])
            return Chunk(Table(header, columns), chunk.row_numbers[rows])

        by_user = source.rework(fixes, _FIXES).regroup(
            lambda chunk: chunk.table.columns[0].astype(np.int64) % groups, "Sorting by user"
        )
        found = by_user.rework(places, header).collect("Finding places").in_order().table
        found = found.take(np.argsort(found.columns[0], kind="stable"))
        key = np.frombuffer(randomness.keyed("cells").key, "<u8")
        return Places(key, found.columns[0], found.stack([1, 2]), found.stack([3, 4]))

    def released(self, fit: Places, table: Table) -> Floats:
        positions = table.stack(self.x_and_y)
        rows = np.flatnonzero(self.surface.holds(positions))
        users, vectors = self._users(table)[rows], self.surface.vectors(positions[:, rows])
        nearest = self._nearest(fit, users, vectors)
        known, points = nearest < len(fit.users), np.full(positions.shape, np.nan)
        points[:, rows[known]] = fit.points[:, nearest[known]]
        if not known.all():
            points[:, rows[~known]] = self._of_cells(fit, users[~known], vectors[:, ~known])
        return points

    def _users(self, table: Table) -> Floats:
        """A number for each user, the same in any table. Rows without one are of one user."""
        if self.user is None:
            return np.zeros(len(table))
        return _numbered(table.header.attributes[self.user], table.columns[self.user])

    def _spread(self, ranks: Integers, vectors: Floats) -> Floats:
        """Rows x axes, with an axis that keeps users out of each other's reach."""
        return np.column_stack([4 * self.radius * ranks, *vectors])

    def _gathered(self, users: Floats, positions: Floats) -> tuple[Integers, Floats]:
        """The row of each place's anchor, and the mean of the fixes that are nearest to it."""
        if not len(users):
            return np.zeros(0, np.int64), positions
        vectors = self.surface.vectors(positions)
        fixes = self._spread(np.unique(users, return_inverse=True)[1], vectors)
        rows = _anchors(fixes, self.radius)
        _, places = _tree(fixes[rows]).query(fixes)
        offsets = [np.bincount(places, axis - axis[rows][places]) for axis in vectors]
        return rows, self.surface.positions(vectors[:, rows] + offsets / np.bincount(places))

    def _nearest(self, fit: Places, users: Floats, vectors: Floats) -> Integers:
        """Each fix's place, or the number of places if its user has none in reach."""
        if not len(fit.users):
            return np.zeros(len(users), np.int64)
        if (tree := fit.trees.get((self.surface, self.radius))) is None:
            ranks = np.searchsorted(fit.users, fit.users)
            tree = _tree(self._spread(ranks, self.surface.vectors(fit.anchors)))
            fit.trees[self.surface, self.radius] = tree
        ranks = np.searchsorted(fit.users, users)
        ranks[fit.users.take(ranks, mode="clip") != users] = -1
        # Rounding must not put a fitted fix out of its anchor's reach.
        reach = self.radius * (1 + 1e-9)
        return np.asarray(tree.query(self._spread(ranks, vectors), distance_upper_bound=reach)[1])

    def _of_cells(self, fit: Places, users: Floats, vectors: Floats) -> Floats:
        secret, names = Randomness(fit.key.tobytes(), seeded=False), users.astype(np.uint64)
        zeros = np.zeros_like(names)
        shifts = RowRandomness(secret, names, zeros).uniform("shift", len(vectors))
        cells = np.floor(vectors / self.radius + shifts)
        for axis in cells.astype(np.int64).view(np.uint64):
            (names,) = RowRandomness(secret, names, axis).words("cell", 1)
        centres = self.surface.positions((cells + 0.5 - shifts) * self.radius)
        return blurred(self.surface, centres, RowRandomness(secret, names, zeros))


def _anchors(fixes: Floats, radius: float) -> Integers:
    """The most crowded fix, then the most crowded one beyond the radius of those, and so on.

    So a home is in the middle of its place, and the road that leads there does not split it.
    """
    # A tree is slow on equal points.
    distinct, rows, repeats = np.unique(fixes, axis=0, return_index=True, return_counts=True)
    tree = _tree(distinct)
    nearest, crowd = tree.query(distinct, [2, _CROWD], distance_upper_bound=2 * radius)[0].T
    chosen = nearest > radius
    taken = chosen.copy()
    order = np.lexsort((rows, crowd, -repeats))
    for fix in order[~taken[order]].tolist():
        if not taken[fix]:
            chosen[fix] = True
            taken[tree.query_ball_point(distinct[fix], radius)] = True
    return np.sort(rows[chosen])


def _tree(points: Floats) -> Any:
    from scipy.spatial import cKDTree

    return cKDTree(points)


def _numbered(attribute: Attribute, column: Column) -> Floats:
    """By the look of a name, or else a user with and without padding would get two draws."""

    def number(text: str | None) -> int:
        look = look_of(text or "").encode(errors="surrogatepass")
        return int.from_bytes(hashlib.blake2b(look, digest_size=8).digest()) >> 11

    if attribute.kind is Kind.STRING:
        numbers = {text: number(text) for text in set(column.tolist())}
        return np.array([numbers[text] for text in column.tolist()], float)
    values, places = np.unique(column + 0.0, return_inverse=True)
    text = (lambda x: attribute.labels[int(x)]) if attribute.kind is Kind.NOMINAL else repr
    return np.array([number(text(x) if x == x else None) for x in values.tolist()], float)[places]
