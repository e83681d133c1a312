"""Judge releases against the table that they were made from."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from numbers import Integral

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table, Tabular, require_table
from weka_ppdm.evaluation.alignment import holdout, pairing
from weka_ppdm.evaluation.alignment.holdout import Predictor, Rerun, TrainTest
from weka_ppdm.evaluation.alignment.variables import Coded, coded
from weka_ppdm.evaluation.figures import Classification, Figures, NotMeasuredError
from weka_ppdm.evaluation.findings import Findings, Measures
from weka_ppdm.evaluation.lined_up import LinedUp
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.closeness import closeness
from weka_ppdm.evaluation.risk.holdout_attacks import holdout_attacks
from weka_ppdm.evaluation.risk.linkage import linkage
from weka_ppdm.evaluation.risk.reconstruction import reconstruction
from weka_ppdm.evaluation.risk.reidentification import reidentification
from weka_ppdm.evaluation.utility.associations import associations
from weka_ppdm.evaluation.utility.classification import Classifiers
from weka_ppdm.evaluation.utility.cluster_figures import ClusterComparison, TablePair
from weka_ppdm.evaluation.utility.distributions import distortion, distributions
from weka_ppdm.evaluation.utility.intervals import intervals
from weka_ppdm.evaluation.utility.orders import broken_orders
from weka_ppdm.evaluation.utility.tabulation import tabulations
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.support.parallel import in_background

_MOST_ROWS_TO_PROTECT_TWICE = 10_000
# What is reported where nothing could be clustered.
_USUAL_CLUSTERS = 2

_Split = Callable[[], TrainTest]
_Values = Callable[[], tuple[Floats, Floats]]


def evaluate(
    original: Tabular,
    release: "Tabular | Release",
    clusters: int | None = None,
    *,
    aligned: bool = False,
    attributes: Selection | None = None,
    restarts: int = 10,
    test: "Tabular | None" = None,
) -> Evaluation:
    """Measure what WEKA can still learn from a release, and what the release still gives away.

    Without `clusters`, k is the one that the release was made for, or else is chosen from the data.
    `aligned` says that row i of the release came from row i of the original, where no Guarantee
    does. `attributes` replaces the protected attributes as those to cluster. `test` holds real rows
    that the release was not made from.
    """
    original = _with_rows(original, "original")
    release = release if isinstance(release, Release) else _with_rows(release, "release")
    test = None if test is None else _with_rows(test, "test table")
    evaluator = Evaluator(original, clusters, attributes=attributes, restarts=restarts, test=test)
    return evaluator.evaluate(release, aligned=aligned)


class Evaluator:
    """Evaluates many releases of one table, on which it runs WEKA only once."""

    def __init__(
        self,
        original: Table,
        clusters: int | None = None,
        *,
        attributes: Selection | None = None,
        restarts: int = 10,
        test: Table | None = None,
        other_clusters: bool = True,
        classifier: str | None = None,
        folds: int | None = None,
    ) -> None:
        """With `folds`, classifiers are cross-validated wherever the method can be run again."""
        self._folds = folds
        self._other_clusters = other_clusters
        self._clusters = None if clusters is None else _counting_number("clusters", clusters)
        self._restarts = _counting_number("restarts", restarts)
        self._attributes = attributes
        self._table = _with_rows(original, "original")
        self._original = coded(original)
        self._test = None if test is None else _with_rows(test, "test table")
        self._classifiers = Classifiers(pairing.nominal_class(original.header), classifier)
        self._clustering = ClusterComparison(original, self._original, self._restarts)

    def evaluate(
        self,
        release: Table | Release,
        *,
        aligned: bool = False,
        rerun: Rerun | None = None,
        always_rerun: bool = False,
        direct: bool = False,
    ) -> Evaluation:
        """`rerun` is what made `release` of the original, with `source_rows` into its own input.

        It protects a part of the rows again, so that the rest are held out. It is called at most
        once, and only without test rows: if the table is small, or its rows cannot be paired, or
        `always_rerun` asks that all releases be tested alike. `direct` says of a release without
        `rerun` that its `source_rows` count the original's rows, through any chain.
        """
        findings = Findings()
        released = _released_table(self._table, release)
        paired = pairing.paired(self._table, release, aligned=aligned, direct=direct or bool(rerun))
        pair = LinedUp.of(self._table, self._original, released, paired, self._attributes, findings)
        # Rows that are held out would leave the rest of their trajectories behind.
        rerun = None if pair.cloaked else rerun
        split = self._splitter(pair, rerun, always_rerun)
        values = cache(lambda: self._values(pair))
        findings.figures["clusters"] = self._clusters or _made_for(pair.guarantees)
        with suppress(NotMeasuredError):
            split()
        with in_background(partial(findings.attempt, self._quiet_measures(pair, values, split))):
            findings.attempt(self._other_measures(pair, values, split, rerun, findings.figures))
        return self._evaluation(pair, findings)

    def evaluate_learner(self, predictor: Predictor) -> Evaluation:
        """Only its accuracy, on the held-out rows or the folds that test releases."""
        findings = Findings()
        findings.attempt({"classification": lambda: {"classification": self._learned(predictor)}})
        return Evaluation(
            clusters=self._clusters or _USUAL_CLUSTERS,
            restarts=self._restarts,
            rows=0,
            attributes=(),
            not_compared=(),
            left_out=(),
            why_unpaired=None,
            not_measured=findings.not_measured,
            **findings.figures,
        )

    def _learned(self, predictor: Predictor) -> Classification:
        target = self._classifiers.target_in(self._original)
        learned = partial(holdout.learned, self._table, self._original, target, predictor)
        folds = [learned(fold, self._folds) for fold in range(self._folds)] if self._folds else []
        return self._classifiers.judge_model(target, folds or [learned()])

    def _splitter(self, pair: LinedUp, rerun: Rerun | None, always_rerun: bool) -> _Split:
        table, original, sources = self._table, self._original, pair.sources
        # Test rows that do not fit are refused before the work.
        given = None if self._test is None else holdout.given(original, pair.new, self._test)

        @cache
        def split() -> TrainTest:
            if given is not None:
                return given
            small = len(table) <= _MOST_ROWS_TO_PROTECT_TWICE
            if rerun is not None and (sources is None or always_rerun or small):
                return holdout.protected_again(table, original, rerun)
            if sources is None:
                raise NotMeasuredError(f"no row can be held out. {holdout.GIVE_TEST_ROWS}")
            grouped = bool(pairing.grouped(pair.guarantees))
            return holdout.paired(table, original, pair.new, sources, grouped=grouped)

        return split

    def _quiet_measures(self, pair: LinedUp, values: _Values, split: _Split) -> Measures:
        """They need no WEKA and give no notice, so they can run beside the rest."""
        original, new = self._original, pair.new
        return {
            "clusters": lambda: self._by_pairs(pair, values),
            "closeness": lambda: {"closeness": closeness(original, new, pair.present)},
            "membership": lambda: holdout_attacks(split()),
            "broken_orders": lambda: {"broken_orders": broken_orders(original, new)},
            "intervals": lambda: {"intervals": intervals(original, new, pair.sources)},
            "counts": lambda: self._counts(pair),
        }

    def _other_measures(
        self, pair: LinedUp, values: _Values, split: _Split, rerun: Rerun | None, figures: Figures
    ) -> Measures:
        original, new = self._original, pair.new
        return {
            "clusters": lambda: self._clustered(pair, values, figures),
            "classification": lambda: {"classification": self._classified(new, split, rerun)},
            "distributions": lambda: {"distributions": distributions(original, new)},
            "associations": lambda: {"associations": associations(original, new, pair.usual)},
            "reidentification": lambda: {
                "reidentification": reidentification(self._table, pair.released, pair.guarantees)
            },
        }

    def _classified(self, new: Coded, split: _Split, rerun: Rerun | None) -> Classification:
        self._classifiers.target_in(new)
        if not (self._folds and rerun):
            return self._classifiers.judge([split()])
        how = f"In each of {self._folds} folds, the training rows were protected afresh."
        folds = (
            holdout.protected_again(self._table, self._original, rerun, fold, self._folds)
            for fold in range(self._folds)
        )
        return self._classifiers.judge([replace(fold, how=how) for fold in folds])

    def _values(self, pair: LinedUp) -> tuple[Floats, Floats]:
        """The clustered attributes, before and after."""
        names, positions = pair.clustered, pair.positions
        before, after = self._clustering.values(pair.released, pair.new, names)
        if positions:
            return positions.unwrapped(before, names), positions.unwrapped(after, names)
        return before, after

    def _clustered(self, pair: LinedUp, values: _Values, figures: Figures) -> Figures:
        """A k that is chosen goes into `figures` at once, to be reported even if the rest fails."""
        before, after = values()
        clusters = figures["clusters"] or self._clustering.chosen(pair.clustered, before)
        figures["clusters"] = clusters
        surface = pair.positions and pair.positions.surface
        tables = TablePair(pair.clustered, surface, before, after, pair.new, pair.sources)
        found = self._clustering.judge(clusters, tables)
        others = self._clustering.at_others(clusters, tables) if self._other_clusters else {}
        return {**found, "nicv_ratios": others}

    def _counts(self, pair: LinedUp) -> Figures:
        if pair.cloaked:
            return {}
        quasi = pairing.grouped(pair.guarantees)
        return {"counts": tabulations(self._original, pair.released, pair.new, pair.sources, quasi)}

    def _by_pairs(self, pair: LinedUp, values: _Values) -> Figures:
        if pair.sources is None:
            return {}
        nominal = self._clustering.nominal(pair.clustered)
        return _paired_figures(pair.clustered, nominal, *values(), pair.sources)

    def _evaluation(self, pair: LinedUp, findings: Findings) -> Evaluation:
        figures, not_measured = dict(findings.figures), dict(findings.not_measured)
        figures["clusters"] = figures["clusters"] or _USUAL_CLUSTERS
        if "inference" not in figures:
            not_measured["inference"] = not_measured.get("membership", "it needs two attributes")
        compared, kept = set(pair.clustered), set(pair.present)
        return Evaluation(
            restarts=self._restarts,
            rows=len(pair.released),
            attributes=pair.clustered,
            not_compared=tuple(name for name in pair.present if name not in compared),
            left_out=tuple(name for name in self._table.header.names if name not in kept),
            why_unpaired=pair.why_unpaired,
            not_measured=dict(sorted(not_measured.items())),
            **figures,
        )


def _released_table(original: Table, release: Table | Release) -> Table:
    released = _with_rows(release.table if isinstance(release, Release) else release, "release")
    if set(released.header.names).isdisjoint(original.header.names):
        raise DataError(
            "The original and the release share no attribute, so there is nothing to compare. "
            "Attributes are matched by name: check that the two belong together."
        )
    return released


def _made_for(guarantees: Sequence[Guarantee]) -> int | None:
    stated = [one.parameters["clusters"] for one in guarantees if "clusters" in one.parameters]
    return stated[-1] if stated and isinstance(stated[-1], int) and stated[-1] > 0 else None


def _paired_figures(
    names: tuple[str, ...], nominal: Booleans, old: Floats, new: Floats, sources: Integers
) -> Figures:
    linked = linkage(old, new, sources, nominal)
    figures: Figures = {"linkage": linked.share, "linkage_sample": linked.sample}
    if not nominal.all():
        paired, new = old[sources][:, ~nominal], new[:, ~nominal]
        moves = map(distortion, paired.T, new.T)
        figures["distortion"] = dict(zip(compress(names, ~nominal), moves, strict=True))
        figures["reconstruction"] = reconstruction(paired, new)
    return figures


def _with_rows(given: Tabular, role: str) -> Table:
    if not len(table := require_table(given, f"As its {role}, evaluate")):
        raise DataError(f"The {role} has no rows, so there is nothing to evaluate.")
    return table


def _counting_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)
