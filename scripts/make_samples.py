"""Write the samples in arff/ from the copies that scikit-learn ships."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind

LICENCE = (
    "From the UCI Machine Learning Repository (CC BY 4.0), as shipped with scikit-learn\n"
    "(BSD-3-Clause). Changed: converted to ARFF, with shorter attribute names."
)
SAMPLES: dict[str, tuple[Callable[[], Any], str]] = {
    "iris": (datasets.load_iris, "Iris. Measured by Edgar Anderson; R. A. Fisher, 1936."),
    "wine": (datasets.load_wine, "Wine. M. Forina and others; donated by Stefan Aeberhard, 1991."),
}


def sample_table(name: str, bunch: Any) -> ppdm.Table:
    names = [text.removesuffix(" (cm)").replace(" ", "_") for text in bunch.feature_names]
    labels = tuple(map(str, bunch.target_names))
    header = Header(name, (*map(Attribute, names), Attribute("class", Kind.NOMINAL, labels)))
    return ppdm.Table(header, Columns.of([*bunch.data.T, bunch.target.astype(np.float64)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the files")
    folder = parser.parse_args().folder
    for name, (load, credit) in SAMPLES.items():
        path = folder / f"{name}.arff"
        ppdm.write(sample_table(name, load()), path, force=True)
        comments = "".join(f"% {line}\n" for line in f"{credit}\n{LICENCE}".splitlines())
        path.write_bytes(comments.encode() + path.read_bytes())


if __name__ == "__main__":
    main()
