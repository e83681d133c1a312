"""Judge releases against the table that they were made from."""

from collections.abc import Callable
from functools import cache
from numbers import Integral

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import holdout, pairing
from weka_ppdm.evaluation.alignment.holdout import Rerun, TrainTest
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded, coded
from weka_ppdm.evaluation.figures import Classification, Figures, NotMeasuredError
from weka_ppdm.evaluation.location.drawing import draw
from weka_ppdm.evaluation.location.measuring import location
from weka_ppdm.evaluation.location.positions import Positions, layout_of
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.closeness import closeness, membership
from weka_ppdm.evaluation.risk.linkage import linkage
from weka_ppdm.evaluation.risk.reconstruction import reconstruction
from weka_ppdm.evaluation.risk.reidentification import reidentification
from weka_ppdm.evaluation.utility.associations import associations
from weka_ppdm.evaluation.utility.classification import Classifiers
from weka_ppdm.evaluation.utility.cluster_figures import ClusterComparison
from weka_ppdm.evaluation.utility.distributions import distortion, distributions
from weka_ppdm.support.errors import DataError, UsageError, listed, notify


def evaluate(
    original: Table,
    release: Table | Release,
    clusters: int,
    *,
    aligned: bool = False,
    attributes: Selection | None = None,
    restarts: int = 10,
    test: Table | None = None,
) -> Evaluation:
    """Measure what WEKA can still learn from a release, and what the release still gives away.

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
        clusters: int,
        *,
        attributes: Selection | None = None,
        restarts: int = 10,
        test: Table | None = None,
    ) -> None:
        self._clusters = _counting_number("clusters", clusters)
        self._restarts = _counting_number("restarts", restarts)
        self._attributes = attributes
        self._table = _with_rows(original, "original")
        self._original = coded(original)
        self._test = None if test is None else _with_rows(test, "test table")
        self._classifiers = Classifiers(pairing.nominal_class(original.header))
        self._clustering = ClusterComparison(
            original, self._original, self._clusters, self._restarts
        )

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
        once: without test rows, and only if the rows cannot be paired, or if `always_rerun` asks
        that all releases be tested alike.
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
            if rerun is not None and (sources is None or always_rerun):
                return holdout.protected_again(table, original, rerun)
            if sources is None:
                raise NotMeasuredError(f"no row can be held out. {holdout.GIVE_TEST_ROWS}")
            return holdout.paired(table, original, new, sources, grouped=bool(grouped))

        def classification() -> Classification:
            self._classifiers.target_in(new)
            return self._classifiers.judge(split())

        try:
            old_values, new_values = self._clustering.values(released, new, names)
            if positions:
                old_values = positions.unwrapped(old_values, names)
                new_values = positions.unwrapped(new_values, names)
            if sources is not None:
                figures |= _by_pairs(names, old_values, new_values, sources)
            key = (*names, positions and positions.surface)
            figures |= self._clustering.judge(key, old_values, new_values, new, sources)
        except NotMeasuredError as why:
            not_measured["clusters"] = str(why)
        parts: dict[str, Callable[[], object]] = {
            "classification": classification,
            "distributions": lambda: distributions(original, new),
            "associations": lambda: associations(original, new, usual or ()),
            "closeness": lambda: closeness(original, new, present),
            "membership": lambda: membership(split()),
            "reidentification": lambda: reidentification(table, released, guarantees),
        }
        for part, measure in parts.items():
            try:
                figures[part] = measure()
            except NotMeasuredError as why:
                not_measured[part] = str(why)
        compared, kept = set(names), set(present)
        return Evaluation(
            clusters=self._clusters,
            restarts=self._restarts,
            rows=len(released),
            attributes=names,
            not_compared=tuple(name for name in present if name not in compared),
            left_out=tuple(name for name in table.header.names if name not in kept),
            why_unpaired=why_unpaired,
            not_measured=not_measured,
            **figures,
        )


def _by_pairs(names: tuple[str, ...], old: Floats, new: Floats, sources: Integers) -> Figures:
    linked, paired = linkage(old, new, sources), old[sources]
    return {
        "distortion": dict(zip(names, map(distortion, paired.T, new.T), strict=True)),
        "linkage": linked.share,
        "linkage_sample": linked.sample,
        "reconstruction": reconstruction(paired, new),
    }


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
