"""`learn` and `predict`, and the same in Python."""

import os
import stat
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.cli.files import files_in
from tests.support import IRIS, assert_refused, run_cli
from weka_ppdm.data.parts import Parts
from weka_ppdm.workflows.models.prediction import Labelling
from weka_ppdm.workflows.models.scores import score_text
from weka_ppdm.workflows.reading import Reading

SHARP = {"epsilon": 100, "seed": 1}
SHARP_FLAGS = "--epsilon", 100, "--seed", 1


def done(*words):
    result = run_cli(*words)
    assert result.returncode == 0, result.stderr
    return result


def labels_in(path):
    table = ppdm.read(path)
    return [table.header.attributes[0].labels[int(code)] for code in table.columns[0]]


def predicted(model, text):
    Path("rows.csv").write_text(text)
    return Labelling(model=model, reading=Reading()).read(Path("rows.csv")).whole()


@pytest.mark.slow
@pytest.mark.parametrize("learner", [ppdm.DPNaiveBayes, ppdm.DPTree, ppdm.DPBoost])
def test_the_commands_give_pythons_model_score_and_answers(learner):
    iris = ppdm.read(IRIS)
    train, test = iris.take(slice(0, None, 2)), iris.take(slice(1, None, 2))
    ppdm.write(train, "train.arff")
    ppdm.write(test, "test.csv")
    ppdm.write(test.keep([3, 2, 1, 0]), "new.csv")
    model = learner(bounds="0:8", **SHARP).fit(train)
    words = "train.arff", "-o", "model", "--test", "test.csv", "--bounds", "0:8", *SHARP_FLAGS
    result = done("learn", learner.name, *words)
    right = (model.likeliest(test) == test.columns[4]).sum()
    assert right > 60 and f"({right} of 75 rows). The commonest class has 33.33%" in result.stdout
    assert str(model) in result.stdout and "NOT PRIVATE" in result.stdout
    assert "not differentially private" in result.stderr
    assert Path("model").read_bytes() == model.to_bytes()

    done("predict", "model", "new.csv", "-o", "out.arff")
    out = ppdm.read("out.arff")
    assert out.header.names == ("predicted", *(f"probability_{x}" for x in model.classes))
    assert labels_in("out.arff") == model.predict(test) and not out.guarantees
    np.testing.assert_allclose(out.to_numpy()[:, 1:], model.probabilities(test))


@pytest.mark.slow
def test_a_ledger_pays_only_for_a_model_that_can_be_saved_and_tested():
    ledger = ppdm.Ledger.create("budget", 3)
    Path("short.csv").write_text("a,b\n1,x\n")
    learn = "learn", "dp-bayes", IRIS, "--bounds", "0:8", "--ledger", "budget"
    assert_refused(run_cli(*learn, "-o", "m", "--test", "short.csv"), "short.csv", "lack")
    assert_refused(run_cli(*learn, "-o", "m", "--test", IRIS), "no ledger", code=2)
    assert_refused(run_cli(*learn, "-o", "budget", "--force"), "already used", code=2)
    assert_refused(run_cli(*learn, "-o", "m", "--seed", 1), "seeded", code=2)
    assert_refused(run_cli(*learn, "-o", "m", "--class", "none"), "needs a class", code=2)
    assert ledger.statement().left == 3 and not Path("m").exists()

    result = done(*learn, "-o", "m", "--drop", "1")
    assert "Charged 1 to the ledger, which has 2 left." in result.stdout
    assert ledger.statement().history[0].purpose.startswith(f"learn dp-bayes on {IRIS}")
    assert ppdm.load_model("m").header.names == ppdm.read(IRIS).header.names[1:]
    assert_refused(run_cli(*learn, "-o", "m"), "--force")

    model = ledger.fit(ppdm.DPTree(epsilon=2, bounds="0:8"), ppdm.read(IRIS))
    assert model.guarantee.model.startswith("2.0-") and ledger.statement().left == 0
    with pytest.raises(ppdm.DataError, match="has 0 left"):
        ledger.fit(ppdm.DPTree(bounds="0:8"), ppdm.read(IRIS))
    with pytest.raises(ppdm.UsageError, match="takes a learner"):
        ledger.fit(ppdm.DPSynthetic(), ppdm.read(IRIS))


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_an_output_is_no_more_readable_than_its_inputs():
    ppdm.write(ppdm.read(IRIS), "iris.arff")
    Path("iris.arff").chmod(0o640)
    done("learn", "dp-tree", "iris.arff", "--bounds", "0:8", "-o", "model")
    done("predict", "model", IRIS, "-o", "out.arff")
    assert [stat.S_IMODE(Path(x).stat().st_mode) & 0o007 for x in ("model", "out.arff")] == [0, 0]


@pytest.mark.slow
def test_a_numeric_class_gets_errors_and_one_column():
    iris = ppdm.read(IRIS)
    words = "--class", 3, "--bounds", "0:8", "-o", "model", "--test", IRIS, *SHARP_FLAGS
    printed = done("learn", "dp-boost", IRIS, *words).stdout
    values = ppdm.load_model("model").values(iris)
    error = np.sqrt(np.mean((values - iris.columns[2]) ** 2))
    assert error < 0.9 and f"Root mean squared error: {error:.6g}." in printed
    done("predict", "model", IRIS, "-o", "out.csv")
    np.testing.assert_array_equal(ppdm.read("out.csv").to_numpy(), values[:, None])


def test_a_date_is_predicted_in_its_own_pattern_and_missed_by_days():
    Path("train.csv").write_text("kind,due\n" + "a,2020-01-10\nb,2020-12-10\n" * 200)
    table = ppdm.read("train.csv").with_class("due")
    model = ppdm.DPBoost(bounds="due=2020-01-01:2020-12-31", **SHARP).fit(table)
    out = predicted(model, "kind\na\nb\n")
    assert out.header.attributes[0].date_pattern == table.header.attributes[1].date_pattern
    days = out.columns[0] / 86_400_000
    assert (days % 1 == 0).all() and np.abs(days - table.columns[1][:2] / 86_400_000).max() < 30
    assert " days. Mean absolute error" in score_text(model, Parts.of(table))


def test_a_sheet_is_read_by_the_models_types():
    header = "@relation r\n@attribute zip {' 01',02}\n@attribute born date dd/MM/yyyy\n"
    rows = "' 01',01/02/2000,a\n02,01/02/2000,b\n02,01/11/2000,c\n" * 100
    Path("train.arff").write_text(f"{header}@attribute c {{a,b,c}}\n@data\n{rows}")
    learner = ppdm.DPNaiveBayes(bounds="born=2000-01-01:2000-12-31", **SHARP)
    model = learner.fit(ppdm.read("train.arff"))
    # Alone, these would be numbers, and dates whose day could be the month.
    text = "born,note,zip\n01/02/2000,1,01\n01/02/2000,x,02\n01/11/2000,,02\n01/11/2000,,99\n"
    assert predicted(model, text).columns[0].tolist() == [0, 1, 2, 2]
    assert predicted(model, "zip,born\n02,2000-11-01\n").columns[0].tolist() == [2]
    with pytest.raises(ppdm.DataError, match=r"rows\.csv: The rows lack 'born'"):
        predicted(model, "zip\n02\n")


@pytest.mark.slow
def test_a_test_row_whose_class_the_model_lacks_counts_as_wrong():
    Path("train.csv").write_text("sky,play\n" + "sun,yes\nrain,no\n" * 200 + "fog,secret\n")
    Path("test.csv").write_text("sky,play\nsun,yes\nrain,no\nfog,secret\nsun,\n")
    words = "train.csv", "-o", "model", "--test", "test.csv", "--epsilon", 5, "--seed", 1
    printed = done("learn", "dp-bayes", *words).stdout
    assert "(2 of 3 rows)" in printed
    assert "secret" not in printed and b"secret" not in Path("model").read_bytes()


@pytest.mark.slow
def test_centres_and_the_cooperative_tree_predict_too():
    iris = ppdm.read(IRIS)
    done("learn", "dp-kmeans", IRIS, "--clusters", 3, "--bounds", "0:8", "-o", "centres")
    ppdm.CooperativeID3(bins=8, bounds=(0, 8)).fit(iris).save("tree")
    ppdm.write(iris.drop("last"), "new.csv")
    for name, columns in {"centres": 1, "tree": 4}.items():
        done("predict", name, "new.csv", "-o", f"{name}.arff")
        assert labels_in(f"{name}.arff") == ppdm.load_model(name).predict(iris)
        assert len(ppdm.read(f"{name}.arff").columns) == columns


def test_what_is_no_model_is_refused(tmp_path):
    iris = ppdm.read(IRIS)
    ppdm.AdditiveNoise().fit(iris).save("state")
    ppdm.DPTree(bounds="0:8").fit(iris).save("model.arff")
    Path("cut").write_bytes(Path("model.arff").read_bytes()[:300])
    Path("json").write_text("{}")
    before = files_in(tmp_path)
    for name, words in {"state": "no model", "cut": "damaged", "json": "not a whole tree"}.items():
        with pytest.raises(ppdm.PPDMError, match=f"{name}.*{words}"):
            ppdm.load_model(name)
    result = run_cli("predict", "model.arff", IRIS, "-o", "model.arff", "--force")
    assert_refused(result, "already used", code=2)
    assert files_in(tmp_path) == before
