"""The cells that suppress blanks on Adult, beside sdcMicro's if an Rscript that has it is given."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table

KEYS = ("sex", "race", "marital-status", "education", "workclass", "native-country")
_SDC_MICRO = """
given <- commandArgs(TRUE)
rows <- read.csv(given[1], header = FALSE, colClasses = "factor")
problem <- sdcMicro::createSdcObj(rows, keyVars = names(rows))
seconds <- system.time(done <- sdcMicro::kAnon(problem, k = as.integer(given[2])))[["elapsed"]]
cat("\\n", sum(is.na(done@manipKeyVars)), seconds)
"""


def sdc_micro(rscript: Path, table: ppdm.Table, k: int) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as folder:
        script, rows = Path(folder, "suppress.R"), Path(folder, "rows.csv")
        script.write_text(_SDC_MICRO)
        np.savetxt(rows, table.to_numpy(), "%d", ",")
        printed = subprocess.check_output([rscript, script, rows, str(k)], text=True)
    cells, seconds = printed.split()[-2:]
    return int(cells), float(seconds)


def results(table: ppdm.Table, rscript: Path | None) -> Iterator[tuple[object, ...]]:
    for k in (3, 5):
        for blanks in ("own", "any"):
            start = time.perf_counter()
            release = ppdm.LocalSuppression(k=k, quasi=KEYS, blanks=blanks, seed=1).protect(table)
            seconds = time.perf_counter() - start
            yield k, "suppress", blanks, np.isnan(release.table.to_numpy()).sum(), seconds
        if rscript:
            yield k, "sdcMicro", "any", *sdc_micro(rscript, table, k)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path, help="Adult, without missing values")
    parser.add_argument("--rscript", type=Path, help="conda-forge's r-sdcmicro brings one")
    given = parser.parse_args()
    adult = ppdm.read(given.adult)
    table = adult.keep(adult.header.find(KEYS))
    print_table(["k", "Method", "Blanks", "Cells", "Seconds"], results(table, given.rscript))


if __name__ == "__main__":
    main()
