"""How anonymous a table is, whichever tool made it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from weka_ppdm.data import notebook
from weka_ppdm.data.columns import Integers
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.models import T_TOLERANCE
from weka_ppdm.data.table import Table, Tabular, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.evaluation.risk.suppression import suppressed_classes, suppressed_rows
from weka_ppdm.evaluation.risk.survey import SurveyRisk, survey_risk
from weka_ppdm.evaluation.risk.uniques import PopulationUniques, population_uniques
from weka_ppdm.methods.location.cloak.cloaks import EDGES
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.privacy.census import MOST_SENSITIVE_VALUES, Census
from weka_ppdm.privacy.headcounts import Headcount
from weka_ppdm.privacy.matches import matching_rows
from weka_ppdm.privacy.people import People
from weka_ppdm.support.errors import DataError, UsageError, counted, notify, printable, quoted

FORMAT_VERSION = 1
_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE, Kind.STRING)
_LEAST_FRACTION = 1e-12
_BLAMES = "What singles people out, the worst first"


@dataclass(frozen=True, kw_only=True)
class Design:
    """Whose the rows are, how they were sampled, and how their blanks are read."""

    person: str | None = None
    weight: str | None = None
    household: str | None = None
    blanks: str = "own"
    sampling_fraction: float | None = None

    def __post_init__(self) -> None:
        if self.blanks not in ("any", "own"):
            raise UsageError(f"blanks must be any or own, not {quoted(str(self.blanks))}.")
        fraction: object = self.sampling_fraction
        if fraction is not None and not (
            isinstance(fraction, Real) and _LEAST_FRACTION <= float(fraction) <= 1
        ):
            raise UsageError(
                f"The sampling fraction must be from {_LEAST_FRACTION:g} to 1, such as 0.01 for "
                f"one person in a hundred, not {fraction!r}."
            )
        if self.person is not None and (self.is_survey or self.blanks == "any" or fraction):
            raise UsageError(
                "A weight, a household, a sampling fraction and blanks = any take each row for "
                "one person. Leave them out, or leave person out."
            )

    @property
    def is_survey(self) -> bool:
        return self.weight is not None or self.household is not None

    @property
    def needs_all_rows(self) -> bool:
        return self.is_survey or self.blanks == "any" or self.person is not None

    def named_in(self, header: Header) -> "Design":
        """With names where there were positions."""

        def name(given: str | None, *kinds: Kind) -> str | None:
            return None if given is None else header.names[header.find_one(given, kinds)]

        weight, household = name(self.weight, Kind.NUMERIC), name(self.household, *_KINDS)
        if weight is not None and weight == household:
            raise UsageError(f"{quoted(weight)} cannot be both the weight and the household.")
        return replace(self, person=name(self.person, *_KINDS), weight=weight, household=household)


PLAIN = Design()


@dataclass(frozen=True, kw_only=True)
class Blame:
    """What one quasi-identifier does to single people out."""

    # The quasi-identifier.
    attribute: str
    # How many different ones it has.
    values: int
    # Rows that are unique by it alone.
    unique_rows_alone: int
    # Rows that would be unique without it.
    unique_rows_without: int
    # What k would be.
    k_without: int
    # What the mean risk would be.
    mean_risk_without: float


@dataclass(frozen=True, kw_only=True)
class PeopleRisk:
    """What only a key can tell."""

    # The key.
    person: str
    # How many people there are.
    count: int
    # Those who are alone in some group.
    unique: int
    # k by all their rows together: people are alike if their rows are in the same groups.
    joined_k: int
    # The people who are unique in that way.
    joined_unique: int
    # If they must also have as many rows in each.
    joined_unique_with_counts: int
    # False if a plan counted by a key that its release does not have.
    is_key_shown: bool = True


@dataclass(frozen=True, kw_only=True)
class Audit:
    """It holds no value from the table, but `row_risks` is for the owner alone.

    The comments on its figures make docs/figures.md.
    """

    # Each line is one, whatever its weight.
    rows: int
    # The attributes that make the groups.
    quasi: tuple[str, ...]
    # Those that l and t are about.
    sensitive: tuple[str, ...]
    # All the others.
    unchecked: tuple[str, ...]
    # The size of the smallest group.
    k: int
    # The fewest different known values of a sensitive attribute in a group.
    l: int | None  # noqa: E741
    # The greatest earth mover's distance from a group's sensitive values to the table's. Labels are
    # all 1 apart, and numbers and dates are apart by their ranks.
    t: float | None
    # For each sensitive attribute, the rows whose group gives its value away.
    disclosed_rows: Mapping[str, int]
    # How many there are.
    groups: int
    # Rows that are alone in their group.
    unique_rows: int
    # 1 / k: the chance of picking a given person's row, for someone who knows their quasi-
    # identifiers and that they are in the table.
    highest_risk: float
    # The mean of that chance over the rows.
    mean_risk: float
    # The attribute whose removal would help most comes first.
    singling_out: tuple[Blame, ...]
    # How many rows are in groups of each size.
    rows_by_group_size: Mapping[int, int] = field(repr=False)
    # "own", or "any" if a blank matched every value in k, the risks and singling_out.
    blanks: str
    # With a blank as a value of its own, whatever `blanks` is.
    strict_k: int
    # Rows with a * or a missing value for every quasi-identifier.
    suppressed_rows: int
    # The strict k of the other rows, if there are any.
    unsuppressed_k: int | None
    # With a sampling fraction.
    population_uniques: PopulationUniques | None
    # With a person. k, l, the risks and the sizes of groups then count people.
    people: PeopleRisk | None = None
    # With a weight or a household. Each row's risk is then in the Table row_risks.
    survey: SurveyRisk | None = None
    row_risks: Table | None = field(default=None, repr=False, compare=False)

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
        figures = asdict(replace(self, row_risks=None))
        del figures["row_risks"]
        return {"version": FORMAT_VERSION, **figures}

    def __str__(self) -> str:
        parts = self._figures, self._blanks, self._sampling, self._disclosures, self._blames
        return "\n".join(printable(line) for part in parts for line in part())

    def _repr_html_(self) -> str:
        heads, *blames = self._blame_rows()
        return notebook.shown(
            notebook.grid(self._title, ("Figure", "Value", "Meaning"), self._main_figures()),
            *map(notebook.verbatim, filter(None, map(printable, self._disclosures()))),
            notebook.grid(_BLAMES, heads, blames),
            notebook.folded("The whole audit", str(self)),
        )

    @property
    def _title(self) -> str:
        whose = f" of {self.people.count:,} people by {self.people.person}" if self.people else ""
        return f"Audit of {self.rows:,} rows{whose}, in {self.groups:,} groups that look alike"

    def _figures(self) -> Iterator[str]:
        yield self._title
        yield f"  Quasi-identifiers: {', '.join(self.quasi)}"
        if self.sensitive:
            yield f"  Sensitive:         {', '.join(self.sensitive)}"
        yield f"  Not checked:       {', '.join(self.unchecked) or '(no attribute)'}"
        yield from (_line(*figure) for figure in self._main_figures())
        if (people := self.people) and people.is_key_shown:
            yield ""
            yield f"By all their rows together, as whoever has {people.person} can join them"
            yield _line("k", f"{people.joined_k:,}", "people have rows in just the same groups")
            share = people.joined_unique / people.count
            meaning = (
                f"or {share:.1%}, and {people.joined_unique_with_counts:,} if the number of their "
                "rows is known too"
            )
            yield _line("Unique people", f"{people.joined_unique:,}", meaning)

    def _main_figures(self) -> list[tuple[str, str, str]]:
        loose = "rows match the rarest row, if a blank matches any value"
        strict = f"{self._unit} in the smallest group"
        figures = [("k", f"{self.k:,}", loose if self.blanks == "any" else strict)]
        if self.l is not None and self.t is not None:
            # Rounded up, so that the printed t holds.
            t = np.ceil((self.t - T_TOLERANCE) * 1e4) / 1e4
            figures += [
                ("l", f"{self.l:,}", "distinct sensitive values in the least diverse group"),
                ("t", f"{t:z.4f}", "is the farthest that a group's sensitive values are from all"),
            ]
        unique, of = (
            (self.people.unique, self.people.count)
            if self.people
            else (self.unique_rows, self.rows)
        )
        risks = [
            (f"Unique {self._unit}", f"{unique:,}", f"or {unique / of:.1%}"),
            ("Highest risk", _share(self.highest_risk), "chance of finding a given person's row"),
            (
                "Mean risk",
                _share(self.mean_risk),
                f"of {self._unit} would be found by guessing in groups",
            ),
        ]
        figures += [(name, figure, meaning + self._rule) for name, figure, meaning in risks]
        return figures

    @property
    def _unit(self) -> str:
        return "people" if self.people else "rows"

    @property
    def _rule(self) -> str:
        return ", if a blank matches any value" if self.blanks == "any" else ""

    def _blanks(self) -> Iterator[str]:
        if self.blanks == "any":
            meaning = "if a blank is a value of its own, as it is to whoever reads the file"
            yield _line("Strict k", f"{self.strict_k:,}", meaning)
        if self.suppressed_rows:
            meaning = "rows have a * or a blank for every quasi-identifier"
            yield _line("Suppressed", f"{self.suppressed_rows:,}", meaning)
            if self.unsuppressed_k is not None:
                meaning = f"{self._unit} in the smallest group that is not suppressed"
                yield _line("k of the rest", f"{self.unsuppressed_k:,}", meaning)

    def _sampling(self) -> Iterator[str]:
        if self.survey or self.population_uniques:
            yield ""
            yield f"Estimates for someone who does not know who is in the table{self._rule}"
        if found := self.survey:
            by = "with no weight given" if found.weight is None else f"by {found.weight}"
            yield _line("Population", f"{found.population:,.0f}", f"people, {by}")
            yield _line("Individual", _share(found.highest_risk), "is the highest risk of a row")
            meaning = f"of rows would be found: {found.expected_reidentifications:,.2f} of them"
            yield _line("Global", _share(found.global_risk), meaning)
            if (rows := found.expected_household_reidentifications) is not None:
                meaning = f"of rows are in a household where someone would be found: {rows:,.2f}"
                yield _line("Household", _share(rows / self.rows), meaning)
        if uniques := self.population_uniques:
            meaning = (
                f"people in the population, of whom {uniques.in_sample:,.0f} are in this "
                f"{_share(uniques.sampling_fraction)} sample (Pitman's model)"
            )
            yield _line("Unique", f"{uniques.in_population:,.0f}", meaning)

    def _disclosures(self) -> Iterator[str]:
        if self.sensitive:
            yield ""
        for name in self.disclosed:
            rows = counted(self.disclosed_rows[name], "row")
            yield f"Given away: {name} of {rows}, whose group has just one value of it."
        if self.sensitive and not self.disclosed:
            unless = "" if (self.l or 0) > 1 else ", unless over half the table has it"
            yield f"No group has just one sensitive value{unless}."

    def _blame_rows(self) -> list[tuple[str, str, str, str, str, str]]:
        rows = [("", "values", "unique by it", "without it: unique", "k", "mean risk")]
        for one in self.singling_out:
            counts = one.values, one.unique_rows_alone, one.unique_rows_without, one.k_without
            values, alone, without, k = (f"{count:,}" for count in counts)
            rows.append((one.attribute, values, alone, without, k, _share(one.mean_risk_without)))
        return rows

    def _blames(self) -> Iterator[str]:
        yield ""
        yield _BLAMES
        rows = self._blame_rows()
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        for name, *cells in rows:
            yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])


def audit(
    table: Tabular,
    quasi: Selection,
    sensitive: Selection | None = None,
    *,
    person: str | None = None,
    weight: str | None = None,
    household: str | None = None,
    blanks: str = "own",
    sampling_fraction: float | None = None,
) -> Audit:
    """Count k, l and t. With several sensitive attributes, l and t are those of the worst.

    `person` names the key of people with several rows, who then count once, and gives `people`.
    `weight` and `household` name a survey's attributes, and give `survey` and `row_risks`.
    `sampling_fraction` gives `population_uniques`. With `blanks="any"`, a missing quasi-identifier
    matches any value, which is sdcMicro's weaker rule.
    """
    table = require_table(table, "audit")
    design = Design(
        person=person,
        weight=weight,
        household=household,
        blanks=blanks,
        sampling_fraction=sampling_fraction,
    )
    return audit_source(LocalSource.of(table), quasi, sensitive, most_values=None, design=design)


def audit_source(
    source: Source,
    quasi: Selection,
    sensitive: Selection | None = None,
    most_values: int | None = MOST_SENSITIVE_VALUES,
    design: Design = PLAIN,
) -> Audit:
    """`audit` on any engine. Memory does not grow with the rows, unless the design needs all."""
    header, rows, design = source.header, source.row_count, design.named_in(source.header)
    known = header.find(quasi)
    secret = [] if sensitive is None else header.find(sensitive)
    # A range that passed over an attribute would promise more than was checked.
    header.find(header.names_at(known + secret), _KINDS)
    if not known:
        raise UsageError("An audit needs a quasi-identifier. Name one with quasi.")
    if both := header.names_at(set(known) & set(secret)):
        raise UsageError(f"{quoted(both[0])} cannot be both sensitive and a quasi-identifier.")
    if design.person in header.names_at(known + secret):
        raise UsageError(
            f"{quoted(str(design.person))} tells whose row it is. Leave it out of quasi and "
            "sensitive."
        )
    if not rows:
        raise DataError("The table has no rows to audit.")
    if set(EDGES) <= set(header.names):
        notify(
            "An audit counts rows that look alike. A cloak promises more: that k users share a "
            "whole trajectory. Count that with evaluate."
        )
    blamed = known if design.person is None else []
    census = Census.of(source, [known, *([index] for index in blamed)], secret)
    spreads = {header.names[one]: census.spread(one, most_values) for one in secret}
    sizes = census.group_sizes(0)
    blames = [
        _blame(name, census.group_sizes(part), census.group_sizes(0, without=part), rows)
        for part, name in enumerate(header.names_at(blamed), 1)
    ]
    unchecked = header.names_at(sorted(set(range(len(header.names))) - {*known, *secret}))
    suppressed, fraction = suppressed_classes(source, known), design.sampling_fraction
    found = Audit(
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
        singling_out=_worst_first(blames),
        rows_by_group_size={size: size * sizes[size] for size in sorted(sizes)},
        blanks="own",
        strict_k=min(sizes),
        suppressed_rows=sum(size * count for size, count in suppressed.items()),
        unsuppressed_k=min(sizes - suppressed, default=None),
        population_uniques=None if fraction is None else population_uniques(sizes, fraction),
    )
    if design.person is not None:
        return _by_people(found, source, design.person)
    return _by_design(found, source, design) if design.needs_all_rows else found


def _by_people(found: Audit, source: Source, person: str) -> Audit:
    """A group's size is its people, and a person's risk is that of their smallest group."""
    needed = sorted(source.header.find([person, *found.quasi, *found.sensitive]))
    table = source.keep(needed).collect("Counting people").in_order().table
    named = {x.name: (x, table.columns[at]) for at, x in enumerate(table.header.attributes)}
    people = People.named_by(*named[person])
    codes = {name: ranks(named[name][1]).astype(float) for name in found.quasi}
    heads = Headcount.on(codes.values(), people)

    def blame(name: str) -> Blame:
        alone = Headcount.on([codes[name]], people)
        without = Headcount.on((codes[other] for other in codes if other != name), people)
        return Blame(
            attribute=name,
            values=len(alone.sizes),
            unique_rows_alone=alone.lone_rows,
            unique_rows_without=without.lone_rows,
            k_without=int(without.sizes.min()),
            mean_risk_without=without.mean_risk,
        )

    k, sizes = int(heads.sizes.min()), heads.sizes[heads.classes.of_row]
    shown = np.delete(sizes, suppressed_rows(table, table.header.find(found.quasi)))
    joined, with_counts = (heads.joined(repeats=x).sizes for x in (False, True))
    return replace(
        found,
        k=k,
        l=min((heads.diversity(*named[name]) for name in found.sensitive), default=None),
        disclosed_rows={name: heads.disclosed_rows(*named[name]) for name in found.sensitive},
        unique_rows=heads.lone_rows,
        highest_risk=1 / k,
        mean_risk=heads.mean_risk,
        singling_out=_worst_first(list(map(blame, found.quasi))),
        rows_by_group_size=dict(sorted(Counter(sizes.tolist()).items())),
        strict_k=k,
        unsuppressed_k=int(shown.min()) if len(shown) else None,
        people=PeopleRisk(
            person=person,
            count=people.count,
            unique=int(np.sum(heads.smallest == 1)),
            joined_k=int(joined.min()),
            joined_unique=int(np.sum(joined == 1)),
            joined_unique_with_counts=int(np.sum(with_counts == 1)),
        ),
    )


def _by_design(found: Audit, source: Source, design: Design) -> Audit:
    named = {*found.quasi, design.weight, design.household}
    needed = [index for index, name in enumerate(source.header.names) if name in named]
    table = source.keep(needed).collect("Matching rows").in_order().table
    quasi = [table.header.positions[name] for name in found.quasi]
    if design.blanks == "any":
        codes = np.array([ranks(table.columns[index]) for index in quasi])
        found = _with_blanks_matching(found, codes)
    else:
        codes = EquivalenceClasses.on(table, quasi).of_row[np.newaxis]
    if not design.is_survey:
        return found
    survey, row_risks = survey_risk(table, codes, design.weight, design.household)
    return replace(found, survey=survey, row_risks=row_risks)


def _with_blanks_matching(found: Audit, codes: Integers) -> Audit:
    """Each row's matches take the place of its group. l and t stay those of the groups."""

    def blame(one: Blame) -> Blame:
        place = found.quasi.index(one.attribute)
        alone, without = matching_rows(codes[[place]]), matching_rows(np.delete(codes, place, 0))
        return replace(
            one,
            unique_rows_alone=int(np.sum(alone == 1)),
            unique_rows_without=int(np.sum(without == 1)),
            k_without=int(without.min()),
            mean_risk_without=float(np.mean(1 / without)),
        )

    if empty := int(np.sum((codes < 0).all(axis=0))):
        notify(
            f"Every quasi-identifier is blank in {counted(empty, 'row')}. Such a row matches all "
            "others, so it raises k without hiding anyone."
        )
    matches = matching_rows(codes)
    return replace(
        found,
        blanks="any",
        k=int(matches.min()),
        unique_rows=int(np.sum(matches == 1)),
        highest_risk=1 / int(matches.min()),
        mean_risk=float(np.mean(1 / matches)),
        singling_out=_worst_first(list(map(blame, found.singling_out))),
        rows_by_group_size=dict(sorted(Counter(matches.tolist()).items())),
    )


def _worst_first(blames: list[Blame]) -> tuple[Blame, ...]:
    return tuple(sorted(blames, key=lambda one: (one.mean_risk_without, -one.values)))


def _blame(name: str, alone: Counter[int], without: Counter[int], rows: int) -> Blame:
    return Blame(
        attribute=name,
        values=alone.total(),
        unique_rows_alone=alone[1],
        unique_rows_without=without[1],
        k_without=min(without),
        mean_risk_without=without.total() / rows,
    )


def _line(name: str, value: str, meaning: str) -> str:
    return f"  {name + ':':<14}{value:>10} {meaning}"


def _share(risk: float) -> str:
    return f"{100 * risk:.3g}%"
