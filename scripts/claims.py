"""Judging a paper's claims over repeated draws."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping

import numpy as np

from scripts.benchmarks.timing import print_table
from weka_ppdm.data.columns import Floats


def parse_with_draws(parser: ArgumentParser, draws: int) -> tuple[Namespace, range]:
    """The arguments, with --draws and --seed among them, and a seed for each draw."""
    parser.add_argument("--draws", type=int, default=draws)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.draws < 2:
        parser.error("a standard error needs at least 2 draws")
    return given, range(given.seed, given.seed + given.draws)


def with_error(draws: Floats, digits: int) -> str:
    return f"{draws.mean():.{digits}f} ± {_error(draws):.{digits}f}"


def print_verdicts(claims: Mapping[str, Iterable[Floats]]) -> None:
    """Each claim comes with its margins in each setting, which are positive where it wins."""
    rows = ([claim, *_verdict(margins)] for claim, margins in claims.items())
    print_table(["Claim", "Verdict", "For", "Against", "Tied"], rows)


def _verdict(margins: Iterable[Floats]) -> list[object]:
    """A claim holds if it wins in most settings. A margin within two standard errors is a tie."""
    signs = [np.sign(one.mean()) * (abs(one.mean()) > 2 * _error(one)) for one in margins]
    holds = "holds" if signs.count(1) > len(signs) / 2 else "does not hold"
    return [holds, signs.count(1), signs.count(-1), signs.count(0)]


def _error(draws: Floats) -> float:
    return float(draws.std(ddof=1) / np.sqrt(len(draws)))
