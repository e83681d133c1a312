"""A small file of each stored format, in tests/fixtures/FORMAT/VERSION/.

Run this module to add those of a new method or version. It never replaces one, since each stands
for files that users have.
"""

import json
import re
import shutil
import tempfile
import warnings
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import weka_ppdm as ppdm
from scripts.make_export import export
from tests.support import ROOT, run_cli
from tests.tables import suiting
from tests.weka import filters
from weka_ppdm.data import guarantee, state
from weka_ppdm.formats import parquet, sidecar
from weka_ppdm.methods.cooperative import group, tree
from weka_ppdm.methods.registry import METHODS, method_named
from weka_ppdm.privacy import ledger
from weka_ppdm.runner.scheme import Later
from weka_ppdm.workflows.plans import plan
from weka_ppdm.workflows.plans import state as plan_state

FIXTURES = ROOT / "tests" / "fixtures"
PARTIES = ("north", "south", "east")
WEATHER = "@relation weather\n@attribute sky {sun,rain}\n@attribute play {yes,no}\n@data\n"
SCORES = "@relation scores\n@attribute score numeric\n@attribute passed {yes,no}\n@data\n"


def command(*words):
    done = run_cli(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def later_release(fitted, rows):
    method = method_named(fitted.method)
    passing = {"later": "pass"} if method.later_rows is Later.REFUSED else {}
    again = method(**{**fitted.options, **passing}, seed=1)
    # Version 1 of these kept the rows' order unless it was asked not to.
    shuffle = False if fitted.method in ("local-dp", "geo-noise") else None
    return again.protect(rows, state=fitted, shuffle=shuffle)


def make_states():
    first = suiting(ppdm.TrajectoryCloak, filters.numbers(60))
    ppdm.write(later := first.take(slice(6)), "later.arff")
    for method in METHODS:
        (fitted := filters.sample(method).fit(first)).save(f"{method.name}.state")
        ppdm.write(later_release(fitted, later), f"{method.name}.arff")


def learned_models():
    """By the name of each file: a learner, and the class that it predicts."""
    learners = [*filters.PRIVATE_LEARNERS, ppdm.NoiseAwareBayes]
    labelled = {method.name: (method, "group") for method in learners}
    return labelled | {"dp-boost-numeric": (ppdm.DPBoost, "age")}


def answers_of(model, rows):
    return model.probabilities(rows) if model.classes else model.values(rows)


def make_learned_models():
    ppdm.write(later := filters.numbers(6), "later.arff")
    for name, (method, target) in learned_models().items():
        model = filters.sample(method).fit(filters.numbers().with_class(target))
        model.save(f"{name}.model")
        Path(f"{name}.json").write_text(json.dumps(answers_of(model, later).tolist()))


def make_models():
    first, later = filters.rows_of(filters.numbers()), filters.numbers(6)
    rotation = filters.java_scheme(ppdm.GeometricPerturbation)
    models = {
        "filtered": filters.filtered(rotation, "weka.classifiers.bayes.NaiveBayes"),
        "clusterer": filters.java_scheme(ppdm.DPKMeans),
        "classifier": filters.java_scheme(ppdm.CooperativeID3),
    }
    for name, model in models.items():
        if name == "clusterer":
            model.buildClusterer(filters.rows_of(filters.numbers().with_class(None)))
        else:
            model.buildClassifier(first)
        Path(f"{name}.model").write_bytes(filters.saved(model))
        Path(f"{name}.json").write_text(json.dumps(filters.distributions(model, later).tolist()))
    ppdm.write(later, "later.arff")


def make_plan():
    Path("clinic.csv").write_text(export(60, 0), encoding="utf-8")
    command("plan", "clinic.csv", "-o", "plan.toml")


def make_plan_state():
    make_plan()
    command("release", "plan.toml")
    for name in ("clinic-release-report.html", "plan.toml.log"):
        Path(name).unlink()


def make_ledger():
    budget, table = ppdm.Ledger.create("people.ledger", budget=3, delta=1e-5), filters.numbers()
    budget.query(table, "count", epsilon=0.1)
    budget.protect(ppdm.DPKMeans(epsilon=2, bounds=(-5, 25)), table)


def make_tree():
    rows = "".join(f"{score},{'yes' if score >= 50 else 'no'}\n" for score in range(0, 100, 2))
    Path("scores.arff").write_text(SCORES + rows)
    ppdm.CooperativeID3(bins=4, bounds=(0, 100)).fit(ppdm.read("scores.arff")).save("tree.json")


def make_group():
    for port, name in enumerate(PARTIES, 7401):
        command("tree", "init", "--name", name, "--address", f"127.0.0.1:{port}")
        Path(f"{name}.key").unlink()
    Path("header.arff").write_text(WEATHER)
    cards = [f"{name}.card" for name in PARTIES]
    command("tree", "init", "header.arff", *cards, "--min-leaf", 3, "-o", "group.json")
    Path("fingerprint.txt").write_text(group.Group.load(Path("group.json")).fingerprint)


def release_as(name, *more):
    """Two groups of three rows, whose means are 2 and 12."""

    def make():
        rows = "1,yes\n2,no\n3,no\n11,yes\n12,yes\n13,no\n"
        (raw := Path("raw.arff")).write_text(SCORES + rows)
        words = "--k", 3, "--quasi", "score", "--keep-order", "-o", name, *more
        command("protect", "microaggregate", raw, *words)
        for path in [raw, *Path().rglob(".*.crc")]:
            path.unlink()

    return make


def _model_version():
    source = (ROOT / "filters/src/weka/ppdm/PythonMethod.java").read_text(encoding="utf-8")
    return int(re.search(r"serialVersionUID = (\d+)L", source)[1])


FORMATS = {
    "state": (state.FORMAT_VERSION, make_states),
    "model": (state.FORMAT_VERSION, make_learned_models),
    "weka-model": (_model_version(), make_models),
    "plan": (plan.FORMAT_VERSION, make_plan),
    "plan-state": (plan_state.FORMAT_VERSION, make_plan_state),
    "ledger": (ledger.FORMAT_VERSION, make_ledger),
    "tree": (tree.FORMAT_VERSION, make_tree),
    "group": (group.FORMAT_VERSION, make_group),
    "guarantee": (guarantee.FORMAT_VERSION, release_as("release.arff")),
    "sidecar": (sidecar.FORMAT_VERSION, release_as("release.csv")),
    "parquet": (parquet.FORMAT_VERSION, release_as("release.parquet")),
}
if find_spec("pyspark"):
    from weka_ppdm.engines.spark.datasets import FORMAT_VERSION

    FORMATS["spark-folder"] = FORMAT_VERSION, release_as("release/", "--spark", "local[1]")


def add_missing():
    for name, (version, make) in FORMATS.items():
        folder = FIXTURES / name / str(version)
        # Only these grow within a version, with each new method or learner.
        if folder.exists() and name not in ("state", "model"):
            continue
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            make()
            folder.mkdir(parents=True, exist_ok=True)
            for path in Path().iterdir():
                if not (folder / path).exists():
                    shutil.move(path, folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppdm.Notice)
    add_missing()
