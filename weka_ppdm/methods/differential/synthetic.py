"""Differentially private synthetic rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential import binning, network
from weka_ppdm.methods.differential.base import LABELS_HELP, Box, CentralScheme
from weka_ppdm.methods.differential.binning import Domain
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import public
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation, Later
from weka_ppdm.support.errors import DataError, UsageError

MOST_ATTRIBUTES = 200
ROWS_IN_A_DRAW = 32_768


@dataclass(frozen=True, eq=False)
class BayesianNetwork(Box):
    """All of it is noisy. Lists of arrays are joined end to end, in the attributes' order."""

    row_count: Integers
    # For each fine bin of each attribute.
    fine_counts: Floats
    coarse_bins: Integers
    # In the order of drawing: two parents, with -1 for none, and their attribute.
    families: Integers
    tables: Floats


@dataclass(frozen=True, kw_only=True)
class DPSynthetic(CentralScheme[BayesianNetwork], Method[BayesianNetwork]):
    """Replace the rows by new ones, drawn from a differentially private Bayesian network.

    The new rows have the same attributes, the class included, so any scheme can mine them. It
    needs thousands of rows to be accurate.
    """

    name = "dp-synthetic"
    citation = Citation(
        authors="Jun Zhang and Graham Cormode and Cecilia M. Procopiuc and Divesh Srivastava and "
        "Xiaokui Xiao",
        year=2014,
        title="PrivBayes: private data release via Bayesian networks",
        venue="ACM SIGMOD International Conference on Management of Data",
    )
    weka_package = "weka.filters.unsupervised.instance"
    pairs_rows = False
    later_rows = Later.REFUSED
    fit_type = BayesianNetwork

    labels: public.Labels | None = public.labels_option(LABELS_HELP)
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

    def covered(self, header: Header) -> list[int]:
        if len(covered := super().covered(header)) > MOST_ATTRIBUTES:
            raise DataError(
                f"dp-synthetic takes at most {MOST_ATTRIBUTES} attributes, not {len(covered):,}. "
                "Select fewer."
            )
        return covered

    def learn(self, source: Source, randomness: Randomness) -> BayesianNetwork:
        box, budget = self.box(source, randomness)
        header = self.state_header(source.header)
        domains = _domains(header, box.bounds)
        shares = 0.02, 0.2, 0.18 if len(domains) > 1 else 0, 0.6
        counting, describing, choosing, tabulating = budget.split(*shares)
        rows = max(1, int(counting.noisy("rows", source.row_count, 1)))

        def fine_bins(chunk: Chunk) -> Integers:
            return np.array(list(map(Domain.fine_bins, domains, self.public_values(chunk.table))))

        fine = network.Binned(source, fine_bins, [domain.size + 1 for domain in domains])
        counts = _histograms(fine, domains, describing, rows)
        most = binning.NUMERIC_BINS if len(box.estimated) <= 2 else 12
        coarse = [binning.coarse_bins(*pair, most) for pair in zip(domains, counts, strict=True)]
        data = network.Binned(
            source,
            lambda chunk: np.array(list(map(np.take, coarse, fine_bins(chunk)))),
            [int(bins.max()) + 1 for bins in coarse],
        )
        noise, class_index = tabulating.scale(len(domains)), header.class_index
        families = network.structure(
            data, class_index or 0, choosing, noise, hub=class_index is not None
        )
        tables = network.noisy_tables(data, families, tabulating, rows)
        return BayesianNetwork(
            **vars(box),
            row_count=np.array(rows),
            fine_counts=np.concatenate(counts),
            coarse_bins=np.concatenate(coarse),
            families=np.array([(-1, -1, *family)[-3:] for family in families]),
            tables=np.concatenate(tables, axis=None),
        )

    def released(
        self, fit: BayesianNetwork, source: Source, randomness: Randomness, later: bool
    ) -> Source:
        if later:
            return super().released(fit, source, randomness, later)
        header = self.output_header(source.header)

        def draw(span: range) -> Table:
            random = randomness.generator(f"synthetic rows from {span.start}")
            return self._drawn(fit, header, len(span), random)

        return source.made(draw, header, self.rows or int(fit.row_count), ROWS_IN_A_DRAW)

    def _drawn(
        self, fit: BayesianNetwork, header: Header, count: int, random: "np.random.Generator"
    ) -> Table:
        domains = _domains(header, fit.bounds)
        ends = np.cumsum([domain.size + 1 for domain in domains])[:-1]
        counts, coarse = np.split(fit.fine_counts, ends), np.split(fit.coarse_bins, ends)
        sizes = [int(bins.max()) + 1 for bins in coarse]
        bins: dict[int, Integers] = {}
        columns, tables = {}, fit.tables
        for *parents, child in fit.families.tolist():
            given, cells = np.zeros(count, np.int64), sizes[child]
            for parent in (parent for parent in parents if parent >= 0):
                given, cells = given * sizes[parent] + bins[parent], cells * sizes[parent]
            table, tables = tables[:cells].reshape(-1, sizes[child]), tables[cells:]
            bins[child] = network.drawn(table, given, random)
            fine = bins[child]
            if domains[child].bounds is not None:
                within = (coarse[child] == np.arange(sizes[child])[:, None]) * counts[child]
                fine = network.drawn(within, fine, random)
            columns[child] = domains[child].values_in(fine, random)
        return self.with_dates_cut(header, [columns[index] for index in range(len(domains))])

    def apply(
        self, fit: BayesianNetwork, chunk: Chunk, randomness: RowRandomness, later: bool
    ) -> Table:
        if self.later == "refuse":
            raise UsageError(
                "dp-synthetic cannot protect later rows. To test a model on them as they are, set "
                "later to pass."
            )
        header = self.state_header(chunk.table.header)
        return Table(header, Columns.of(list(self.public_values(chunk.table))), chunk.table.weights)

    def caveats(self, fit: BayesianNetwork, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if self.later == "pass" and not later:
            yield "The header was kept as it came, for testing. Its labels may tell of the rows."
        if not later:
            yield (
                "No row stands for a person, though one may match somebody by chance. Each "
                "attribute is drawn from two others at most."
            )


def _domains(header: Header, bounds: Floats) -> list[Domain]:
    pairs = iter(bounds.T)
    return [
        Domain(len(one.labels)) if one.kind is Kind.NOMINAL else Domain.between(next(pairs))
        for one in header.attributes
    ]


def _histograms(
    fine: network.Binned, domains: list[Domain], budget: Budget, rows: int
) -> list[Floats]:
    # A nominal attribute's histogram only says whether it has missing values, so it gets less.
    shares = budget.split(*(1 if domain.bounds is None else 4 for domain in domains))
    exact = fine.tables([(attribute,) for attribute in range(len(domains))])
    # A row is in one bin of each.
    return [
        binning.cleaned(share.noisy("histograms", counts[0], 1), rows, share.scale(1))
        for share, counts in zip(shares, exact, strict=True)
    ]
