"""The files that a page takes its reader to have."""

from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from tests.docs.pages import blocks
from tests.support import IRIS
from tests.tables import survey
from weka_ppdm.jvm import package

TOWNS = ("Paris", "Lyon", "Monaco", "Lima")
ZIPS = ("10115", "10117", "20095")


def write_csv(name, heading, rows):
    lines = [heading, *(",".join(map(str, row)) for row in rows)]
    Path(name).write_text("\n".join(lines) + "\n")


def sample():
    rows = [
        (TOWNS[row // 3 % 4], "FM"[row % 2], 20 + row * 7 % 50, row // 3, 80 + 20 * (row // 3 % 4))
        for row in range(240)
    ]
    write_csv("sample.csv", "region,sex,age,home,weight", rows)


def converting():
    for name, towns in {"train": TOWNS[:3], "test": TOWNS[1:], "january": TOWNS[:2]}.items():
        write_csv(f"{name}.csv", "age,town", enumerate(towns * 4, 20))


def estimating():
    ppdm.write(survey(20_000), "survey.arff")
    ppdm.write(survey(2_000, seed=1), "new.arff")


def formats():
    rows = [(ZIPS[row % 3], f"0{row}/02/1980") for row in range(1, 10)]
    write_csv("staff.csv", "zip,born", rows)


def location():
    random = np.random.default_rng(0)
    rows = [
        (f"user{user}", f"2024-03-25 08:{minute:02}:00", *random.normal((13.4, 52.5), 0.01))
        for user in range(12)
        for minute in (5, 20, 35)
    ]
    write_csv("phones.csv", "user,time,lon,lat,speed", [(*row, 4) for row in rows])
    write_csv("visits.csv", "user,time,lon,lat", rows)


def patients():
    illnesses = ("flu", "asthma", "gout", "eczema", "angina")
    rows = [
        (f"person {row}", 20 + row // 2, ZIPS[row % 3], TOWNS[row % 4], illnesses[row % 5])
        for row in range(120)
    ]
    write_csv("patients.csv", "name,age,zip,town,illness", rows)
    [towns] = [block.text for block in blocks("anonymity.md") if block.text.startswith("Paris;")]
    Path("town.csv").write_text(towns)


def labelled_survey():
    random = np.random.default_rng(0)
    jobs = random.choice(["clerk", "nurse", "smith", "pilot"], 300, p=[0.6, 0.3, 0.07, 0.03])
    rows = zip(random.choice(TOWNS, 300), jobs, random.choice(["f", "m"], 300), strict=True)
    write_csv("survey.csv", "region,job,sex", rows)
    ppdm.write(ppdm.read("survey.csv"), "survey.arff")


def halves():
    iris = ppdm.read(IRIS)
    ppdm.write(iris.take(slice(0, None, 2)), "train.arff")
    ppdm.write(iris.take(slice(1, None, 2)), "test.arff")


INPUTS = {
    "anonymity.md": patients,
    "audit.md": sample,
    "converting.md": converting,
    "estimating.md": estimating,
    "formats.md": formats,
    "learning.md": halves,
    "location.md": location,
    "perturbation.md": labelled_survey,
    "scripting-weka.md": package.install,
}
