"""Survey risks, against those that sdcMicro 5.8.1 gives for its own test survey."""

import pandas as pd
import pytest

from tests.cli.test_audit import audited

KEYS = "urbrur,roof,walls,water,electcon,relat,sex"


def test_each_rows_risk_equals_sdcmicros(public_data):
    folder = public_data / "microdata"
    roles = ["--quasi", KEYS, "--weight", "sampling_weight", "--household", "ori_hid"]
    audited(folder / "households.csv", *roles, "--risks", "risks.csv")
    ours = pd.read_csv("risks.csv")[["sample_count", "population_count", "risk", "household_risk"]]
    theirs = pd.read_csv(folder / "households-risk.csv")[["fk", "Fk", "risk", "hier_risk"]]
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=1e-9, rel=0)
