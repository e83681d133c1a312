"""How well the quasi-identifiers of a promised k single rows out, before and after."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import KAnonymity, TrajectoryAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.figures import NotMeasuredError, Reidentification
from weka_ppdm.privacy.anonymity import EquivalenceClasses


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
    before, after = _group_sizes(original, quasi), _group_sizes(released, quasi)
    return Reidentification(
        quasi=quasi,
        promised_k=promises[-1].k,
        k=int(after.min()),
        unique_rows=int(np.sum(after == 1)),
        highest_risk=1 / int(after.min()),
        mean_risk=len(after) / len(released),
        unique_rows_before=int(np.sum(before == 1)),
        mean_risk_before=len(before) / len(original),
    )


def _group_sizes(table: Table, quasi: Sequence[str]) -> Integers:
    positions = table.header.positions
    return EquivalenceClasses.on(
        table, [positions[name] for name in quasi if name in positions]
    ).sizes
