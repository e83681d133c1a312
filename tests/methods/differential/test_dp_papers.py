"""The five readings of papers, and the scripts that measure private k-means."""

import shutil
from fractions import Fraction

import numpy as np
import pytest

import weka_ppdm as ppdm
from scripts.clustering_data import f_measure
from scripts.dp_papers.claims import Estimate, comparisons, usable_from
from scripts.dp_papers.scores import READINGS, VARIANTS, Scores
from tests.support import IRIS
from tests.test_scripts import run_script
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential import papers
from weka_ppdm.methods.differential.cube import Cube
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness

MIDDLES = np.array([[-0.6, -0.6], [0, 0.6], [0.6, -0.6]])
BLOBS = np.repeat(MIDDLES, 300, axis=0) + np.random.default_rng(0).normal(0, 0.05, (900, 2))


def cube_of(points):
    box = np.outer([-1.0, 1.0], np.ones(points.shape[1]))
    return Cube(LocalSource.of(ppdm.Table.from_numpy(points)), range(points.shape[1]), box)


def run(algorithm, points, epsilon, seed=0, halving=False):
    budget, random = Budget.of(epsilon, Randomness.create(seed)), np.random.default_rng(seed)
    return *papers.from_paper(
        algorithm, cube_of(points), 3, budget, random, halving=halving
    ), budget


@pytest.mark.parametrize("algorithm", READINGS)
def test_with_little_noise_a_reading_finds_the_clusters(algorithm):
    def found(seed):
        centres = run(algorithm, BLOBS, 1000, seed)[0]
        return np.allclose(centres[centres[:, 0].argsort()], MIDDLES, atol=0.02)

    # Blind starts can end in a local optimum.
    assert sum(map(found, range(10))) >= (3 if algorithm in ("lloyd", "subsets") else 8)


@pytest.mark.parametrize("algorithm", READINGS)
@pytest.mark.parametrize(("halving", "ratio"), [(False, 1), (True, Fraction(1, 2))])
@pytest.mark.parametrize("rows", [0, 900])
def test_the_schedule_spends_epsilon_whatever_the_rows(algorithm, halving, ratio, rows):
    shares = [share for _, share in run(algorithm, BLOBS[:rows], 0.3, 0, halving)[2].spent]
    assert sum(shares) == Fraction(3, 10)
    assert len(shares) == papers.ROUNDS + (algorithm != "lloyd")
    assert shares[1:] == [share * ratio for share in shares[:-1]]


def test_outliers_do_not_pull_the_centres():
    points = np.vstack([BLOBS, np.ones((10, 2))])
    assert run("outliers", points, 1000)[1].sum() < 901 < run("grid", points, 1000)[1].sum()


@pytest.mark.parametrize("epsilon", [1, 1000])
def test_one_crowded_cell_does_not_make_outliers_of_the_rest(epsilon):
    spread = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
    sizes = run("outliers", np.vstack([np.zeros((9000, 2)), spread]), epsilon)[1]
    assert sizes.sum() > 9400


def test_the_f_measure_weighs_each_plain_clusters_best_match():
    plain = np.array([0, 0, 0, 1])
    assert f_measure(plain, 1 - plain) == 1
    assert f_measure(plain, np.array([0, 0, 1, 1])) == pytest.approx(3 / 4 * 4 / 5 + 1 / 4 * 2 / 3)


def test_an_interval_covers_the_true_mean_nineteen_times_in_twenty():
    draws = np.random.default_rng(0).normal([[-5], [5]], 1, (1000, 2, 3))
    assert 930 < sum(Estimate.of(one).verdict() == "undecided" for one in draws) < 970


def test_verdicts_follow_the_measurements():
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 2, 5))
    gains = {"grid": 0.1, "outliers": -0.1}
    scores = {
        one: Scores(
            0.7 + gains.get(one[0], 0) + np.roll(noise, one[0] != "lloyd", -1),
            noise - gains.get(one[0], 0),
        )
        for one in VARIANTS
    }
    verdicts = {row[0]: (row[3], row[6]) for row in comparisons(scores)}
    assert verdicts["grid beats lloyd"] == ("holds", "holds")
    assert verdicts["outliers beats lloyd"] == ("fails", "fails")
    assert verdicts["subsets beats lloyd"] == ("undecided", "undecided")
    assert verdicts["outliers gains nearly 5 points on lloyd"][0] == "fails"
    assert usable_from(np.array([[0.9], [0.5], [0.9]]) + noise[0, 0], [1, 2, 3]) == "3"


@pytest.mark.slow
def test_the_script_gives_verdicts_and_a_picture(tmp_path):
    options = ["--draws", 2, "--epsilons", 0.1, 10, "--plot", tmp_path / "plot.png"]
    printed = run_script("dp_papers", IRIS.parent, *options)
    assert "| grid beats lloyd | halving |" in printed and "| iris | wine |" in printed
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_anchors_script_finds_the_best_peer(tmp_path):
    shutil.copy(IRIS, tmp_path)
    lines = ["dataset k epsilon method nicv", "iris 3 9 diffprivlib 9", "iris 3 9 google 3"]
    (tmp_path / "anchors.tsv").write_text("\n".join(lines).replace(" ", "\t"))
    printed = run_script("benchmarks.dp_anchors", tmp_path, "--draws", 2)
    assert "| google |" in printed and printed.count(": met.") == 2
