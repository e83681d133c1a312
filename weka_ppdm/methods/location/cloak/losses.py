"""What the owner is told of the rows that a cloak merged or suppressed."""

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.methods.location.cloak.visits import Visits
from weka_ppdm.support.errors import notify


def notify_losses(visits: Visits, released: Integers, *, incomplete: int, advice: str) -> None:
    total, users = int(visits.sizes.sum()), int(visits.users.max()) + 1
    held, hidden = int(visits.sizes[released].sum()), len(np.unique(visits.users[released]))
    if incomplete:
        notify(f"Suppressed {incomplete:,} rows that lack a user, a time or a coordinate.")
    if visits.repeats:
        notify(
            f"{visits.repeats:,} rows repeat the user and time of another. A box holds all of "
            "a user's positions at one time."
        )
    if held > len(released):
        notify(
            f"Merged {held - len(released):,} rows into the earliest of their user and bin, "
            "whose box holds them all."
        )
    if held < total:
        notify(
            f"Suppressed {total - held:,} of {total:,} rows, which no whole group shares. "
            f"{hidden:,} of {users:,} users are released. {advice}"
        )
