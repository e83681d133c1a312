"""How anonymous a table is, whichever tool made it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from weka_ppdm.data.header import Kind, Selection
from weka_ppdm.data.models import T_TOLERANCE
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.location.cloak.cloaks import EDGES
from weka_ppdm.privacy.census import MOST_SENSITIVE_VALUES, Census
from weka_ppdm.support.errors import DataError, UsageError, counted, notify, printable, quoted

FORMAT_VERSION = 1
_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE, Kind.STRING)


@dataclass(frozen=True, kw_only=True)
class Blame:
    """What one quasi-identifier does to single people out."""

    attribute: str
    values: int
    unique_rows_alone: int
    unique_rows_without: int
    k_without: int
    mean_risk_without: float


@dataclass(frozen=True, kw_only=True)
class Audit:
    """It holds no value from the table. docs/anonymity.md defines each figure."""

    rows: int
    quasi: tuple[str, ...]
    sensitive: tuple[str, ...]
    unchecked: tuple[str, ...]
    k: int
    l: int | None  # noqa: E741
    t: float | None
    # For each sensitive attribute.
    disclosed_rows: Mapping[str, int]
    groups: int
    unique_rows: int
    highest_risk: float
    mean_risk: float
    # The attribute whose removal would help most comes first.
    singling_out: tuple[Blame, ...]
    rows_by_group_size: Mapping[int, int] = field(repr=False)

    def unmet(self, k: int | None, l: int | None, t: float | None) -> list[str]:  # noqa: E741
        """A sentence for each requirement that the table does not meet."""
        failures = []
        if k is not None and self.k < k:
            rows = sum(count for size, count in self.rows_by_group_size.items() if size < k)
            failures.append(f"k is {self.k:,}, not {k:,}: {rows:,} rows are in smaller groups.")
        if l is not None and self.l is not None and self.l < l:
            failures.append(f"l is {self.l:,}, not {l:,}.")
        if t is not None and self.t is not None and self.t > t + T_TOLERANCE:
            failures.append(f"t is {self.t:.9g}, which is above {t:g}.")
        return failures

    @property
    def disclosed(self) -> list[str]:
        """The sensitive attributes of which some group gives a value away."""
        return [name for name, rows in self.disclosed_rows.items() if rows]

    def to_dict(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    def __str__(self) -> str:
        return "\n".join(map(printable, [*self._figures(), *self._disclosures(), *self._blames()]))

    def _figures(self) -> Iterator[str]:
        yield f"Audit of {self.rows:,} rows, in {self.groups:,} groups that look alike"
        yield f"  Quasi-identifiers: {', '.join(self.quasi)}"
        if self.sensitive:
            yield f"  Sensitive:         {', '.join(self.sensitive)}"
        yield f"  Not checked:       {', '.join(self.unchecked) or '(no attribute)'}"
        figures = [("k", f"{self.k:,}", "rows in the smallest group")]
        if self.l is not None and self.t is not None:
            # Rounded up, so that the printed t holds.
            t = np.ceil((self.t - T_TOLERANCE) * 1e4) / 1e4
            figures += [
                ("l", f"{self.l:,}", "distinct sensitive values in the least diverse group"),
                ("t", f"{t:z.4f}", "is the farthest that a group's sensitive values are from all"),
            ]
        figures += [
            ("Unique rows", f"{self.unique_rows:,}", f"or {self.unique_rows / self.rows:.1%}"),
            ("Highest risk", _share(self.highest_risk), "chance of finding a given person's row"),
            ("Mean risk", _share(self.mean_risk), "of rows would be found by guessing in groups"),
        ]
        yield from (f"  {name + ':':<14}{value:>10} {meaning}" for name, value, meaning in figures)

    def _disclosures(self) -> Iterator[str]:
        if self.sensitive:
            yield ""
        for name in self.disclosed:
            rows = counted(self.disclosed_rows[name], "row")
            yield f"Given away: {name} of {rows}, whose group has just one value of it."
        if self.sensitive and not self.disclosed:
            unless = "" if (self.l or 0) > 1 else ", unless over half the table has it"
            yield f"No group has just one sensitive value{unless}."

    def _blames(self) -> Iterator[str]:
        yield ""
        yield "What singles people out, the worst first"
        rows = [("", "values", "unique by it", "without it: unique", "k", "mean risk")]
        for one in self.singling_out:
            counts = one.values, one.unique_rows_alone, one.unique_rows_without, one.k_without
            values, alone, without, k = (f"{count:,}" for count in counts)
            rows.append((one.attribute, values, alone, without, k, _share(one.mean_risk_without)))
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        for name, *cells in rows:
            yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])


def audit(table: Table, quasi: Selection, sensitive: Selection | None = None) -> Audit:
    """Count k, l and t. With several sensitive attributes, l and t are those of the worst."""
    table = require_table(table, "audit")
    return audit_source(LocalSource.of(table), quasi, sensitive, most_values=None)


def audit_source(
    source: Source,
    quasi: Selection,
    sensitive: Selection | None = None,
    most_values: int | None = MOST_SENSITIVE_VALUES,
) -> Audit:
    """`audit` on any engine, in memory that does not grow with the rows."""
    header, rows = source.header, source.row_count
    known = header.find(quasi)
    secret = [] if sensitive is None else header.find(sensitive)
    # A range that passed over an attribute would promise more than was checked.
    header.find(header.names_at(known + secret), _KINDS)
    if not known:
        raise UsageError("An audit needs a quasi-identifier. Name one with quasi.")
    if both := header.names_at(set(known) & set(secret)):
        raise UsageError(f"{quoted(both[0])} cannot be both sensitive and a quasi-identifier.")
    if not rows:
        raise DataError("The table has no rows to audit.")
    if set(EDGES) <= set(header.names):
        notify(
            "An audit counts rows that look alike. A cloak promises more: that k users share a "
            "whole trajectory. Count that with evaluate."
        )
    census = Census.of(source, [known, *([index] for index in known)], secret)
    spreads = {header.names[one]: census.spread(one, most_values) for one in secret}
    sizes = census.group_sizes(0)
    blames = [
        _blame(name, census.group_sizes(part), census.group_sizes(0, without=part), rows)
        for part, name in enumerate(header.names_at(known), 1)
    ]
    unchecked = header.names_at(sorted(set(range(len(header.names))) - {*known, *secret}))
    return Audit(
        rows=rows,
        quasi=header.names_at(known),
        sensitive=header.names_at(secret),
        unchecked=(*unchecked, "(row weights)") if source.weighted else unchecked,
        k=min(sizes),
        l=min((one.diversity for one in spreads.values()), default=None),
        t=max((one.distance for one in spreads.values()), default=None),
        disclosed_rows={name: one.disclosed for name, one in spreads.items()},
        groups=sizes.total(),
        unique_rows=sizes[1],
        highest_risk=1 / min(sizes),
        mean_risk=sizes.total() / rows,
        singling_out=tuple(sorted(blames, key=lambda one: (one.mean_risk_without, -one.values))),
        rows_by_group_size={size: size * sizes[size] for size in sorted(sizes)},
    )


def _blame(name: str, alone: Counter[int], without: Counter[int], rows: int) -> Blame:
    return Blame(
        attribute=name,
        values=alone.total(),
        unique_rows_alone=alone[1],
        unique_rows_without=without[1],
        k_without=min(without),
        mean_risk_without=without.total() / rows,
    )


def _share(risk: float) -> str:
    return f"{100 * risk:.3g}%"
