"""Judge releases against the table that they were made from."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import compress
from numbers import Integral

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import holdout, pairing
from weka_ppdm.evaluation.alignment.holdout import Rerun, TrainTest
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded, coded
from weka_ppdm.evaluation.figures import Figures, NotMeasuredError
from weka_ppdm.evaluation.location.drawing import draw
from weka_ppdm.evaluation.location.measuring import location
from weka_ppdm.evaluation.location.positions import Positions, layout_of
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
from weka_ppdm.support.errors import DataError, UsageError, listed, notify
from weka_ppdm.support.parallel import in_background

_MOST_ROWS_TO_PROTECT_TWICE = 10_000
# What is reported where nothing could be clustered.
_USUAL_CLUSTERS = 2


def evaluate(
    original: Table,
    release: Table | Release,
    clusters: int | None = None,
    *,
    aligned: bool = False,
    attributes: Selection | None = None,
    restarts: int = 10,
    test: Table | None = None,
) -> Evaluation:
    """Measure what WEKA can still learn from a release, and what the release still gives away.

    Without `clusters`, k is the one that the release was made for, or else is chosen from the data.
    `aligned` says that row i of the release came from row i of the original, where no Guarantee
    does. `attributes` replaces the protected attributes as those to cluster. `test` holds real rows
    that the release was not made from.
    """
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
    ) -> Evaluation:
        """`rerun` is what made `release` of the original, with `source_rows` into its own input.

        It protects a part of the rows again, so that the rest are held out. It is called at most
        once, and only without test rows: if the table is small, or its rows cannot be paired, or
        `always_rerun` asks that all releases be tested alike.
        """
        table, original = self._table, self._original
        released = _with_rows(release.table if isinstance(release, Release) else release, "release")
        if set(released.header.names).isdisjoint(table.header.names):
            raise DataError(
                "The original and the release share no attribute, so there is nothing to compare. "
                "Attributes are matched by name: check that the two belong together."
            )
        guarantees = pairing.added_guarantees(table, released)
        protected = {name for one in guarantees for name in one.protected}
        grouped = pairing.grouped(guarantees)
        sources, why_unpaired = pairing.paired(table, release, aligned=aligned, direct=bool(rerun))
        figures: Figures = {}
        not_measured = {}
        positions = None
        try:
            if layout := layout_of(table.header, released.header, guarantees):
                positions = Positions.of(table, released, layout)
                figures["location"] = location(table, released, positions, sources)
                figures["map"] = draw(table, positions, sources)
        except NotMeasuredError as why:
            not_measured["location"] = str(why)
            notify(f"Positions are not measured: {why}.")
        present = released.header.names
        if positions and positions.layout.cloaked:
            new, present = positions.recoded(released, original, sources, grouped)
            # Rows that are held out would leave the rest of their trajectories behind.
            rerun = None
        else:
            new = recoded(released, original, sources, grouped)
            _notify_unread(table, released, new)
        usual = protected if guarantees else None
        if positions and (positions.layout.cloaked or not guarantees):
            usual = {positions.layout.x, positions.layout.y}
        names = pairing.clustered_attributes(table.header, new, usual, self._attributes)
        # Test rows that do not fit are refused before the work.
        given = None if self._test is None else holdout.given(original, new, self._test)

        @cache
        def split() -> TrainTest:
            if given is not None:
                return given
            small = len(table) <= _MOST_ROWS_TO_PROTECT_TWICE
            if rerun is not None and (sources is None or always_rerun or small):
                return holdout.protected_again(table, original, rerun)
            if sources is None:
                raise NotMeasuredError(f"no row can be held out. {holdout.GIVE_TEST_ROWS}")
            return holdout.paired(table, original, new, sources, grouped=bool(grouped))

        clusters = self._clusters or _made_for(guarantees)

        def classification() -> Figures:
            self._classifiers.target_in(new)
            if not (self._folds and rerun):
                return {"classification": self._classifiers.judge([split()])}
            how = f"In each of {self._folds} folds, the training rows were protected afresh."
            folds = [
                replace(holdout.protected_again(table, original, rerun, fold, self._folds), how=how)
                for fold in range(self._folds)
            ]
            return {"classification": self._classifiers.judge(folds)}

        @cache
        def values() -> tuple[Floats, Floats]:
            before, after = self._clustering.values(released, new, names)
            if positions:
                return positions.unwrapped(before, names), positions.unwrapped(after, names)
            return before, after

        def by_pairs() -> Figures:
            nominal = self._clustering.nominal(names)
            return {} if sources is None else _by_pairs(names, nominal, *values(), sources)

        def clustering() -> Figures:
            nonlocal clusters
            before, after = values()
            clusters = clusters or self._clustering.chosen(names, before)
            pair = TablePair(names, positions and positions.surface, before, after, new, sources)
            found = self._clustering.judge(clusters, pair)
            others = self._clustering.at_others(clusters, pair) if self._other_clusters else {}
            return {**found, "nicv_ratios": others}

        def attempt(parts: dict[str, Callable[[], Figures]]) -> None:
            for part, measure in parts.items():
                try:
                    figures.update(measure())
                except NotMeasuredError as why:
                    not_measured[part] = str(why)

        with suppress(NotMeasuredError):
            split()
        # These need no WEKA and give no notice, so they run beside the rest.
        beside: dict[str, Callable[[], Figures]] = {
            "clusters": by_pairs,
            "closeness": lambda: {"closeness": closeness(original, new, present)},
            "membership": lambda: holdout_attacks(split()),
        }
        parts: dict[str, Callable[[], Figures]] = {
            "clusters": clustering,
            "classification": classification,
            "distributions": lambda: {"distributions": distributions(original, new)},
            "associations": lambda: {"associations": associations(original, new, usual or ())},
            "reidentification": lambda: {
                "reidentification": reidentification(table, released, guarantees)
            },
        }
        with in_background(lambda: attempt(beside)):
            attempt(parts)
        if "inference" not in figures:
            not_measured["inference"] = not_measured.get("membership", "it needs two attributes")
        compared, kept = set(names), set(present)
        return Evaluation(
            clusters=clusters or _USUAL_CLUSTERS,
            restarts=self._restarts,
            rows=len(released),
            attributes=names,
            not_compared=tuple(name for name in present if name not in compared),
            left_out=tuple(name for name in table.header.names if name not in kept),
            why_unpaired=why_unpaired,
            not_measured=dict(sorted(not_measured.items())),
            **figures,
        )


def _made_for(guarantees: Sequence[Guarantee]) -> int | None:
    stated = [one.parameters["clusters"] for one in guarantees if "clusters" in one.parameters]
    return stated[-1] if stated and isinstance(stated[-1], int) and stated[-1] > 0 else None


def _by_pairs(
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


def _with_rows(table: Table, role: str) -> Table:
    if not isinstance(table, Table):
        raise UsageError(f"The {role} must be a Table, not {type(table).__name__}: see read().")
    if not len(table):
        raise DataError(f"The {role} has no rows, so there is nothing to evaluate.")
    return table


def _counting_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _notify_unread(original: Table, released: Table, new: Coded) -> None:
    if unread := [
        one.name
        for one in released.header.attributes
        if one.name in original.header.positions
        and one.name not in new.variables
        and not one.holds_objects
    ]:
        notify(
            f"The evaluation leaves out {listed(unread)}: without paired rows, it cannot tell "
            "which values the released labels stand for."
        )
