"""What one step hides, no Guarantee and no loose rule gives back."""

import numpy as np
import pandas as pd

import weka_ppdm as ppdm


def test_prams_odds_go_with_an_attribute_that_is_changed_or_dropped():
    jobs = pd.DataFrame(
        {"job": ["cook", "nurse"] * 30 + ["astronaut"], "shift": [*"ab"] * 30 + ["a"]}
    )
    first = ppdm.PRAM(attributes="job,shift", seed=1).protect(ppdm.Table.from_pandas(jobs)).table
    assert "astronaut" in str(first.guarantees[0])
    for later in (
        ppdm.LocalSuppression(quasi="job", seed=1).protect(first).table,
        first.drop("job"),
    ):
        assert list(later.guarantees[0].parameters["odds"]) == ["shift"]


def test_wholly_blank_rows_do_not_cover_for_unique_values():
    table = ppdm.Table.from_numpy(np.r_[np.arange(20.0) * 7 + 1, [50.5] * 5][:, None], ["pay"])
    [pay] = ppdm.LocalSuppression(k=5, blanks="any").protect(table).table.columns
    assert set(pay[~np.isnan(pay)]) == {50.5}
