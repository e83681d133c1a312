import numpy as np
import pytest

import weka_ppdm as ppdm
from scripts.location_paper import Server
from tests.test_scripts import run_script


def test_an_answer_holds_the_nodes_within_the_radius_of_the_box():
    inside = [(1, 1), (7, 1), (-5, 0), (5, 6)]
    outside = [(6, 6), (7.1, 1), (1, -5.1)]
    answer = Server(np.array(inside + outside), radius=5).answer(np.array([0, 0, 2, 2]))
    assert sorted(map(tuple, answer)) == sorted(inside)


@pytest.mark.slow
def test_the_script_gives_verdicts(tmp_path):
    random = np.random.default_rng(0)
    rows = np.c_[np.repeat(range(60), 2), np.tile(range(2), 60), random.uniform(0, 5000, (120, 2))]
    trips = ppdm.Table.from_numpy(rows, names=["user", "time", "x", "y"])
    ppdm.write(trips, tmp_path / "trips.arff")
    np.savetxt(tmp_path / "OL.cnode", random.uniform(0, 5000, (300, 3)))
    printed = run_script("location_paper", tmp_path, "--draws", 2)
    assert printed.count("| k = 25 |") == 4
    assert "| paper takes longer to cloak | " in printed
    assert printed.count(" holds |") + printed.count(" does not hold |") == 6
