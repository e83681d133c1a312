"""The method: public labels, a histogram of each attribute, a model, and rows drawn from it."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import ORDERED, Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, concatenate
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.conditions import rules_text
from weka_ppdm.methods.differential.synthetic.aim import LEAST_NOISE, Search
from weka_ppdm.methods.differential.synthetic.columns import Binned
from weka_ppdm.methods.differential.synthetic.inference import Estimate, Measurement
from weka_ppdm.methods.differential.synthetic.rules import Rules
from weka_ppdm.methods.differential.synthetic.stored import Synthesis
from weka_ppdm.methods.differential.tabular import TabularScheme
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.histogram import Histogram
from weka_ppdm.privacy.histograms.search import histograms, label_histograms
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation, Later
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted

MOST_ATTRIBUTES = 200
ROWS_IN_A_DRAW = 32_768
# A rule that fewer drawn rows than one in this many obey is taken to be a mistake.
_MOST_DRAWS = 200


@dataclass(frozen=True, kw_only=True)
class DPSynthetic(TabularScheme[Synthesis], Method[Synthesis]):
    """Replace the rows by new ones, drawn from a differentially private model of the table.

    The new rows have the same attributes, the class included, so any scheme can mine them. It
    needs thousands of rows to be accurate.
    """

    name = "dp-synthetic"
    citation = Citation(
        authors="Ryan McKenna and Brett Mullins and Daniel Sheldon and Gerome Miklau",
        year=2022,
        title="AIM: an adaptive and iterative mechanism for differentially private synthetic data",
        venue="Proceedings of the VLDB Endowment",
    )
    weka_package = "weka.filters.unsupervised.instance"
    pairs_rows = False
    later_rows = Later.REFUSED
    fit_type = Synthesis

    rule: str | Sequence[str] | None = option(
        'What every row obeys, as in "0 <= discharged - admitted <= 90" or "not (sex = M and '
        'pregnant = yes)". It is public, so it must not be read from the data.',
        default=None,
        canonical=rules_text,
        repeats=True,
    )
    rows: int | None = option(
        "How many rows to draw. By default, a noisy count of the input's.",
        default=None,
        at_least=1,
        at_most=1e9,
    )
    later: Literal["refuse", "pass"] = option(
        "What to do with later rows, such as a test set's. pass leaves them raw, for testing.",
        default="refuse",
        per_run=True,
    )

    def doubted(self, header: Header) -> list[int]:
        """Rows that pass for testing need the header that they came with."""
        return [] if self.later == "pass" else super().doubted(header)

    def check(self, header: Header) -> None:
        super().check(header)
        if (count := len(self.covered(header))) > MOST_ATTRIBUTES:
            raise DataError(
                f"dp-synthetic takes at most {MOST_ATTRIBUTES} attributes, not {count:,}. Select "
                "fewer."
            )
        self._rules(self.state_header(header))

    def restored(self, state: State) -> Synthesis:
        return super().restored(Synthesis.upgraded(state))

    def learn(self, source: Source, randomness: Randomness) -> Synthesis:
        public = self.public_rows(source, randomness)
        header, count = public.rows.header, public.count
        rules, ordered = self._rules(header, public.selected), header.of_kind(*ORDERED)
        self._notify_unknown_labels(rules)
        limits = np.full((2, len(header.names)), np.nan)
        limits[:, ordered] = public.bounds
        rows, narrowed = rules.with_differences(public.rows, limits)
        fine, budget = self._histograms(rows, narrowed, public.budget, count)
        columns = _columns(header, fine[: len(header.names)], budget, count)
        network = _search(rows.keep(range(len(columns))), columns, rules, count).network(budget)
        columns += [Binned.of(one, 1, 0, ordered=True) for one in fine[len(columns) :]]
        found = np.transpose([_own(columns, rules)[at].bounds for at in ordered]).reshape(2, -1)
        bounds = np.where(np.isnan(public.bounds), found, public.bounds)
        return Synthesis.of(public.domain(bounds), count, columns, network)

    def _histograms(
        self, rows: Source, limits: Floats, budget: Budget, count: int
    ) -> tuple[list[Histogram], Budget]:
        ordered, nominal = rows.header.of_kind(*ORDERED), rows.header.of_kind(Kind.NOMINAL)
        found: dict[int, Histogram] = {}
        if ordered:
            unknown = np.isnan(limits[:, ordered]).any()
            least = min(0.7 * len(ordered) / len(limits[0]), 0.25)
            share = np.clip(
                len(ordered) * budget.share_for(count / 900), least, 0.7 if unknown else 0.3
            )
            own, budget = budget.take(self.bounds_share if unknown and self.bounds_share else share)
            each_one = histograms(rows, ordered, limits[:, ordered], own, count)
            found |= zip(ordered, each_one, strict=True)
        if nominal:
            own, budget = budget.take(0.25 * len(nominal) / len(limits[0]))
            found |= zip(nominal, label_histograms(rows, nominal, own, count), strict=True)
        return [found[at] for at in sorted(found)], budget

    def _rules(self, header: Header, selected: Collection[str] = ()) -> Rules:
        """A rule may name a label that was too rare to be selected."""
        attributes = [replace(x, labels_inferred=x.name in selected) for x in header.attributes]
        text = None if self.rule is None else rules_text(self.rule)
        return Rules.of(text, replace(header, attributes=tuple(attributes)))

    def _notify_unknown_labels(self, rules: Rules) -> None:
        for at, label in sorted({pair for one in rules.conditions for pair in one.labels}):
            if label not in (attribute := rules.header.attributes[at]).labels:
                notify(
                    f"The rule names {quoted(label)}, which the release's {quoted(attribute.name)} "
                    "lacks. It is misspelt, or too rare."
                )

    def fitted_header(self, fit: Synthesis, header: Header, later: bool) -> Header:
        """A date pattern that followed the rows was made a full one. Its step may shorten it."""
        released = fit.public_header(self.output_header(header))
        if later or not header.origin.fitted_dates:
            return released
        attributes, rules = list(released.attributes), self._rules(released, fit.selections)
        steps = [one.line.step for one in _own(fit.columns(), rules)]
        for at in released.of_kind(Kind.DATE):
            pattern = str(attributes[at].date_pattern)
            if attributes[at].name in header.origin.fitted_dates and steps[at] >= 1000:
                whole_days = steps[at] == DAY and not pattern.endswith("X")
                pattern = "yyyy-MM-dd" if whole_days else pattern.replace(".SSS", "")
                attributes[at] = replace(attributes[at], date_pattern=pattern)
        return replace(released, attributes=tuple(attributes))

    def released(
        self, fit: Synthesis, source: Source, randomness: Randomness, later: bool
    ) -> Source:
        if later:
            return super().released(fit, source, randomness, later)
        header = self.fitted_header(fit, source.header, later)

        def draw(span: range) -> Table:
            random = randomness.generator(f"synthetic rows from {span.start}")
            return self._obeying(fit, header, len(span), random)

        return source.made(draw, header, self.rows or int(fit.row_count), ROWS_IN_A_DRAW)

    def _obeying(
        self, fit: Synthesis, header: Header, count: int, random: "np.random.Generator"
    ) -> Table:
        rules, columns, network = self._rules(header, fit.selections), fit.columns(), fit.network()
        parts, wanted = [], count
        for attempt in range(_MOST_DRAWS):
            bins = network.drawn(max(count, 1000) if attempt else count, random)
            values = [column.drawn(own, random) for column, own in zip(columns, bins, strict=False)]
            values, likely = rules.added_up(values, columns[len(bins) :], random)
            table = self.with_dates_cut(header, values)
            kept = np.flatnonzero(rules.obeyed_by(table) & likely)[:wanted]
            parts.append(table.take(kept))
            if not (wanted := wanted - len(kept)):
                return concatenate(parts)
            if attempt >= 4 and (count - wanted) * _MOST_DRAWS < attempt * count:
                break
        raise DataError(
            f"Hardly any synthetic row obeys the rule {quoted(str(self.rule))}. Check that it is "
            "the right way round, and fits the bounds."
        )

    def apply(self, fit: Synthesis, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        if self.later == "refuse":
            raise UsageError(
                "dp-synthetic cannot protect later rows. To test a model on them as they are, set "
                "later to pass."
            )
        header = fit.public_header(self.state_header(chunk.table.header))
        return replace(fit.recoded(chunk.table, header), weights=chunk.table.weights)

    def caveats(self, fit: Synthesis, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if self.later == "pass" and not later:
            yield "The header was kept as it came, for testing. Its labels may tell of the rows."
        if not later:
            yield (
                "No row stands for a person, though one may match somebody by chance. Only the "
                "strongest relations among two or three attributes are kept."
            )


def _columns(header: Header, fine: Sequence[Histogram], budget: Budget, rows: int) -> list[Binned]:
    """With as many coarse bins as the noise on a table of two attributes leaves room for."""
    noise = budget.deviation() * max(1, len(fine) - 1) ** (1 / budget.power)
    most, columns = int(np.clip(0.8 * math.sqrt(rows / max(noise, LEAST_NOISE)), 4, 64)), []
    for at, (attribute, one) in enumerate(zip(header.attributes, fine, strict=True)):
        least = 0 if at == _target(header) else min(1.5 * noise, rows / 3)
        if attribute.kind in ORDERED:
            columns.append(Binned.of(one.subdivided(1 / most), most, least, ordered=True))
        else:
            columns.append(Binned.of(one, 100 if least == 0 else 4 * most, least, ordered=False))
    return columns


def _own(columns: Sequence[Binned], rules: Rules) -> list[Histogram]:
    """Of each attribute itself, and not of a difference that stands for it."""
    count = len(rules.header.names)
    moved = dict(zip(rules.derived, columns[count:], strict=True))
    return [moved.get(at, columns[at]).fine for at in range(count)]


def _target(header: Header) -> int:
    """What is most likely to be predicted: the class, or else the last attribute, as in WEKA."""
    return len(header.names) - 1 if header.class_index is None else header.class_index


def _search(rows: Source, columns: Sequence[Binned], rules: Rules, count: int) -> Search:
    shares = [(one.counts + 1e-9) / (one.counts + 1e-9).sum() for one in columns]
    estimate = Estimate(shares, count, rules.masks(columns))
    for at, column in enumerate(columns):
        estimate.add(Measurement(estimate.whole((at,)), shares[at] * count, column.deviation))

    def bins_of(chunk: Chunk) -> Integers:
        return np.array(list(map(Binned.bins_of, columns, chunk.table.columns)))

    return Search(rows, bins_of, estimate, _target(rows.header))
