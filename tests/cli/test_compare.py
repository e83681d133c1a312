import csv
import shutil

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, run_cli


def test_each_setting_has_its_mean_and_spread(tmp_path):
    shutil.copy(IRIS, tmp_path / "=iris.arff")
    result = run_cli(
        *("compare", "=iris.arff", IRIS.with_name("wine.arff"), "--clusters", "2,3"),
        *("--method", "rd --variance=0.5 --scale", "--method", "noise --variance 1"),
        *("--repeats", 3, "--seed", 7, "--csv", "out.csv"),
        cwd=tmp_path,
    )
    with (tmp_path / "out.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == len(result.stdout.splitlines()) - 1 == 8

    iris = ppdm.read(IRIS)
    methods = [ppdm.RDPerturbation(clusters=3, variance=0.5, scale=True, seed=s) for s in (7, 8, 9)]
    agreements = [ppdm.evaluate(iris, method.protect(iris), 3).agreement for method in methods]
    mean, deviation = np.mean(agreements), np.std(agreements, ddof=1)
    assert (rows[2]["file"], rows[2]["k"]) == ("'=iris.arff", "3")
    assert float(rows[2]["agreement"]) == pytest.approx(mean)
    assert float(rows[2]["agreement_sd"]) == pytest.approx(deviation)
    assert f"{mean:.3f} +- {deviation:.3f}" in result.stdout.splitlines()[3]


@pytest.mark.parametrize(
    ("method", "clusters", "message"),
    [
        ("gaurded-rd", "2", "Did you mean 'guarded-rd'"),
        ("rd --varaince 1", "2", "Did you mean 'variance'"),
        ("rd --variance", "2", "needs a value"),
        ("rd 0.2", "2", "Expected an option"),
        ("", "2", "is not a method"),
        ("rd", "2;3", "such as 2,3"),
    ],
)
def test_bad_settings_are_refused(method, clusters, message):
    result = run_cli("compare", IRIS, "--method", method, "--clusters", clusters)
    assert_refused(result, message, code=2)
