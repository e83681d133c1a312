"""How well the quasi-identifiers of a promised k single rows out, before and after."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import KAnonymity, TrajectoryAnonymity
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.evaluation.figures import NotMeasuredError, Reidentification
from weka_ppdm.privacy.headcounts import Headcount
from weka_ppdm.privacy.people import People
from weka_ppdm.support.errors import quoted


def reidentification(
    original: Table, released: Table, guarantees: Sequence[Guarantee]
) -> Reidentification:
    """Counted on the rows, so that a file that breaks its promise shows it."""
    models = [one.privacy_model for one in guarantees]
    promises = [model for model in models if isinstance(model, KAnonymity)]
    if not promises:
        if any(isinstance(model, TrajectoryAnonymity) for model in models):
            raise NotMeasuredError("k counts users' whole trajectories here, and not rows")
        raise NotMeasuredError("no Guarantee promises k for these rows")
    quasi = tuple(name for name in promises[-1].quasi if name in released.header.positions)
    unit = promises[-1].unit
    if unit is not None and not all(unit in x.header.positions for x in (original, released)):
        raise NotMeasuredError(
            f"k counts people by {quoted(unit)}, without which their rows cannot be told apart"
        )
    before, after = _headcount(original, quasi, unit), _headcount(released, quasi, unit)
    return Reidentification(
        quasi=quasi,
        promised_k=promises[-1].k,
        k=int(after.sizes.min()),
        unique_rows=after.lone_rows,
        highest_risk=1 / int(after.sizes.min()),
        mean_risk=after.mean_risk,
        unique_rows_before=before.lone_rows,
        mean_risk_before=before.mean_risk,
    )


def _headcount(table: Table, quasi: Sequence[str], unit: str | None) -> Headcount:
    positions, people = table.header.positions, People(np.arange(len(table)), len(table))
    if unit is not None:
        people = People.named_by(*typed_in(table, unit))
    return Headcount.on((table.columns[positions[x]] for x in quasi if x in positions), people)
