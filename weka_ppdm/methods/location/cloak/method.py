"""The cloak: its options, its refusals, and the rows that it releases."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import ORDERED, Header, Kind, Selection
from weka_ppdm.data.models import PrivacyModel, TrajectoryAnonymity, Withdrawn
from weka_ppdm.data.options import option
from weka_ppdm.data.spellings import look_of
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.location.base import USER_KINDS, LocationMethod
from weka_ppdm.methods.location.cloak.cloaks import EDGES, Cloaks
from weka_ppdm.methods.location.cloak.grid import Grid, Ruler
from weka_ppdm.methods.location.cloak.grouping import grouped
from weka_ppdm.methods.location.cloak.interval import canonical_interval, time_ruler
from weka_ppdm.methods.location.cloak.losses import notify_losses
from weka_ppdm.methods.location.cloak.visits import Visits
from weka_ppdm.privacy.anonymity import ranks_by
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation, Later
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

DEFAULT_EPSILON = 1.0


@dataclass(frozen=True, kw_only=True)
class TrajectoryCloak(LocationMethod[Cloaks]):
    """Replace positions by boxes that the same k or more users share at every time.

    Each user gets a random pseudonym, and one row for each bin of time in which their whole group
    was seen. Their other rows are suppressed. Attributes other than user, time, x and y are left
    as they were, and can single a user out: drop them.
    """

    name = "cloak"
    citation = Citation(
        authors="Qi Xiaona and others",
        year=2018,
        title="Differential privacy with an improved k-means, applied to location privacy "
        "(in Chinese)",
        venue="Journal of Hebei University (Natural Science Edition) 38(3), 315-320",
    )
    suppresses_rows = True
    later_rows = Later.GENERALISED
    fit_type = Cloaks
    arrays_by_row = ("rows", "users", "boxes")
    roles = needed_roles = ("user", "time", "x", "y")

    k: int = option("The least number of users who share a trajectory.", default=5, at_least=2)
    user: Selection | None = option(
        "The attribute that tells whose row it is. By default it is found by name.",
        default=None,
        selects=USER_KINDS,
        stated=True,
    )
    time: Selection | None = option(
        "The attribute with the time, a number or a date. By default it is found by name.",
        default=None,
        selects=ORDERED,
        stated=True,
    )
    interval: str | None = option(
        "The length of a bin of time. By default each distinct time is a bin.",
        default=None,
        canonical=canonical_interval,
        takes="a number above 0 or, for dates, a duration such as 30s, 5m, 1h or 1d",
    )
    algorithm: Literal["optimised", "paper", "classic"] = option(
        "How users are grouped. optimised gives the smallest boxes. paper is Qi et al. (2018), and "
        "classic is the noisy k-means that they start from.",
        default="optimised",
    )
    epsilon: float | None = option(
        "For paper and classic: less puts more noise on their centres. By default it is "
        f"{DEFAULT_EPSILON:g}. It does not make the release differentially private.",
        default=None,
        at_least=1e-9,
    )
    grid: float = option(
        "Edges are snapped outward to lines about this far apart, in metres or map units.",
        default=10.0,
        at_least=1e-6,
        at_most=1e7,
    )
    min_size: float = option(
        "The least width and height of a box, in metres or map units.",
        default=100.0,
        at_least=0,
        at_most=1e7,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epsilon is not None and self.algorithm == "optimised":
            raise UsageError("epsilon is for the algorithms paper and classic. Leave it out.")

    def covered(self, header: Header) -> list[int]:
        covered = list(self.places(header).values())
        spare = set(header.names) - set(header.names_at(covered[2:]))
        if clashes := [name for name in EDGES if name in spare]:
            raise DataError(
                f"cloak names its boxes' edges {listed(clashes)}. Rename or drop yours."
            )
        self._time_ruler(header)
        return covered

    def _time_ruler(self, header: Header) -> Ruler | None:
        time = header.attributes[self.places(header)["time"]]
        return None if self.interval is None else time_ruler(self.interval, time)

    def _grid(self, header: Header) -> Grid:
        return Grid.of(self.grid, self.min_size, degrees=self.in_degrees(header))

    def _origins(self, header: Header) -> list[int]:
        """For each attribute of the release, the input's that it comes from."""
        _, _, x, y = self.covered(header)
        return [index for index in range(len(header.names)) for _ in range(1 + (index in (x, y)))]

    def output_header(self, header: Header) -> Header:
        (user, _, x, y), origins = self.covered(header), self._origins(header)
        nameless = self.nameless(header).attributes
        attributes = [nameless[index] for index in origins]
        for index, names in ((x, EDGES[:2]), (y, EDGES[2:])):
            for place, name in enumerate(names, origins.index(index)):
                attributes[place] = replace(attributes[place], name=name)
        target = header.class_index
        class_index = None if target is None or target in (user, x, y) else origins.index(target)
        return Header(super().output_header(header).relation, tuple(attributes), class_index)

    def state_header(self, header: Header) -> Header:
        """Later rows have other users, so their labels must not matter."""
        user = header.attributes[self.places(header)["user"]]
        return self.nameless(header) if user.kind is Kind.NOMINAL else header

    def learn(self, source: Source, randomness: Randomness) -> Cloaks:
        table, grid = source.collect("Gathering rows").table, self._grid(source.header)
        user = self.places(table.header)["user"]
        # Or else a name with and without padding would make a group of one person.
        users = ranks_by(look_of, table.header.attributes[user], table.columns[user])
        times, starts, x, y = self._readings(table)
        rows = np.flatnonzero((users >= 0) & ~np.isnan(times + x + y))
        if (count := len(np.unique(users[rows]))) < self.k:
            mend = f"k can be at most {count:,}" if count > 1 else "it needs more users"
            raise DataError(
                f"k is {self.k:,}, but {count:,} users have a time and a position: {mend}."
            )
        starts, bins = np.unique(starts[rows], return_inverse=True)
        visits = Visits.of(users[rows], bins, times[rows], grid.cells(x[rows], y[rows]))
        released, numbers, boxes = visits.shared(self._groups(visits, grid, randomness))
        if not len(released):
            raise DataError(
                f"No group of {self.k:,} users was seen at one time, so every row would be "
                f"suppressed. {self._advice}"
            )
        notify_losses(visits, released, incomplete=len(table) - len(rows), advice=self._advice)
        if np.ptp(grid.measured(visits.boxes)) <= 2.5 * grid.least * grid.unit:
            notify("All the positions fit in a box or two. Lower grid and min-size to see more.")
        box_times = np.empty(boxes.shape[1])
        box_times[numbers] = starts[visits.bins[released]]
        order = np.argsort(visits.rows[released])
        released, numbers = released[order], numbers[order]
        rows = rows[visits.rows[released]]
        return Cloaks(box_times, grid.edges(boxes), rows, visits.users[released], numbers)

    def _readings(self, table: Table) -> tuple[Floats, Floats, Floats, Floats]:
        """Each row's time, the start of its bin, x and y."""
        ruler, grid = self._time_ruler(table.header), self._grid(table.header)
        _, time, x, y = self.covered(table.header)
        if grid.pole is None:
            east = north = grid.ruler.reach
            mend = "Mend it, or widen grid."
        else:
            east, north = 180, 90
            mend = "Mend it or, if these are not degrees, set coordinates to plane."
        times = _within(table, time, ruler.reach if ruler else 1e300, "Mend it, or widen interval.")
        starts = ruler.at(ruler.floor(np.nan_to_num(times))) if ruler else times + 0.0
        starts[np.isnan(times)] = np.nan
        return times, starts, _within(table, x, east, mend), _within(table, y, north, mend)

    @property
    def _advice(self) -> str:
        if self.interval is None:
            return "Set interval, to put nearby times in one bin."
        return "A longer interval or a lower k keeps more."

    def _groups(self, visits: Visits, grid: Grid, randomness: Randomness) -> Integers:
        crowded = visits.releasable(self.k)
        if not crowded.any() or (self.interval is None and crowded.mean() < 0.5):
            raise DataError(
                f"{1 - crowded.mean():.0%} of the rows are at times with fewer than {self.k:,} "
                f"users, and would be suppressed. {self._advice}"
            )
        epsilon = self.epsilon or DEFAULT_EPSILON
        return grouped(visits, grid, self.k, self.algorithm, epsilon, randomness)

    def released(self, fit: Cloaks, source: Source, randomness: Randomness, later: bool) -> Source:
        if later:
            return super().released(fit, source, randomness, later)
        whole = source.collect("Protecting rows")
        (words,) = randomness.series(int(fit.users.max()) + 1).words("pseudonyms", 1)
        pseudonyms = np.array([f"u{word:016x}" for word in words.tolist()], object)
        table = self._cloaked(
            whole.table.take(fit.rows),
            pseudonyms[fit.users],
            fit.times[fit.boxes],
            fit.edges[:, fit.boxes],
        )
        return LocalSource.of_chunk(Chunk(table, whole.row_numbers[fit.rows]))

    def apply(self, fit: Cloaks, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        """A later row gets no user, and the smallest released box of its bin that holds it."""
        _, starts, x, y = self._readings(chunk.table)
        edges = fit.smallest_holding(starts, x, y)
        if self.interval is None:
            starts[~np.isin(starts, fit.times)] = np.nan
        return self._cloaked(chunk.table, np.full(len(starts), None), starts, edges)

    def passed(self, fit: Cloaks, source: Source) -> Source:
        """Each position is a box of no size, at its own time and without its user."""

        def as_boxes(chunk: Chunk) -> Table:
            times, _, x, y = self._readings(chunk.table)
            return self._cloaked(chunk.table, np.full(len(x), None), times, np.array([x, x, y, y]))

        return source.map(as_boxes, self.output_header(source.header))

    def _cloaked(self, table: Table, users: Column, starts: Floats, edges: Floats) -> Table:
        header = self.output_header(table.header)
        places = [header.positions[name] for name in self._protected(table.header)]
        columns = dict(zip(places, [users, starts, *edges], strict=True))
        kept = table.columns.keep(self._origins(table.header))
        return Table(header, kept.replaced(columns), table.weights)

    def _protected(self, header: Header) -> tuple[str, ...]:
        return (*header.names_at(self.covered(header)[:2]), *EDGES)

    def protected(self, fit: Cloaks, header: Header, later: bool) -> tuple[str, ...]:
        return self._protected(header)

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        user, *shown = self._protected(header)
        claim = TrajectoryAnonymity(k=self.k, user=user, shown=tuple(shown))
        return Withdrawn(was=claim) if later else claim

    def caveats(self, fit: Cloaks, header: Header, later: bool) -> Iterator[str]:
        if later:
            yield (
                "These are later rows, without their users and in the first rows' boxes. k is not "
                "promised for them, and their boxes tell of the first rows."
            )
            return
        yield (
            "Where a group went is known of each of its users. Unless a side was widened to "
            "min-size, each edge is within a step of the grid of one of them. So a corner of a "
            "box is often that near a user, most of all at a low k."
        )
        yield (
            "k counts user names: a person with several is promised less. Two releases of the same "
            "people can undo each other."
        )
        if len(header.names) > len(self.roles):
            yield (
                "The attributes that were left as they were can single a user out, and so give "
                "their trajectory away. A speed or a heading can also place them inside a box."
            )
        if self.algorithm != "optimised":
            yield "The noise on the centres does not make this differentially private."


def _within(table: Table, index: int, limit: float, mend: str) -> Floats:
    values = table.columns[index]
    if len(beyond := np.flatnonzero(np.abs(values) > limit)):
        raise DataError(
            f"In row {beyond[0] + 1:,}, {quoted(table.header.names[index])} is "
            f"{values[beyond[0]]:.15g}, which is not from {-limit:g} to {limit:g}. {mend}"
        )
    return values
