"""Tables of positions whose figures can be worked out by hand."""

import numpy as np

import weka_ppdm as ppdm
from weka_ppdm.methods.location.cloak.cloaks import EDGES

DEGREES = ["user", "time", "lon", "lat"]


def walks(users=30, times=6, *, east=0.0, names=("user", "time", "x", "y")):
    """Three crowds, 0.4 apart from west to east, that drift north. User 0 is in the first."""
    user, time = np.divmod(np.arange(users * times), times)
    x, y = np.random.default_rng(0).normal(0, 0.01, (2, users * times))
    x += east + 0.4 * (user % 3 - 1)
    rows = np.column_stack([user, time, (x + 180) % 360 - 180, 60 + y + time / 200])
    return ppdm.Table.from_numpy(rows, names)


def planar_cloak(**options):
    """For `walks` under the names x and y, whose values look like degrees."""
    return ppdm.TrajectoryCloak(coordinates="plane", **options)


def boxes(rows):
    """As WEKA would save a cloak's release: with no Guarantee."""
    return ppdm.Table.from_numpy(rows, ["user", "time", *EDGES])
