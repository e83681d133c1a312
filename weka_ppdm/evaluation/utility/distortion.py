"""How far an attribute's values moved."""

import numpy as np

from weka_ppdm.data.columns import Floats


def distortion(old: Floats, new: Floats) -> float | None:
    """The root mean square change in standard deviations, which a constant does not have."""
    present = ~np.isnan(old + new)
    if not present.any():
        return None
    change = float(np.sqrt(np.mean(np.square(new[present] - old[present]))))
    deviation = float(np.nanstd(old)) if np.nanmax(old) > np.nanmin(old) else 0
    if not deviation:
        return None if change else 0.0
    return change / deviation
