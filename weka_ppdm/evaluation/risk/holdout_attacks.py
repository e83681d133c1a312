"""Attacks that are tried on the table's own rows and on held-out ones. Only the gap is a leak."""

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.evaluation.alignment.holdout import TrainTest
from weka_ppdm.evaluation.alignment.neighbours import Cloud, counted_in, sample_size
from weka_ppdm.evaluation.alignment.variables import Coded, Variable
from weka_ppdm.evaluation.figures import Figures, Guesses, Inference, NotMeasuredError
from weka_ppdm.evaluation.utility.distributions import lead

LEAST_OUTSIDERS = 10
# A number is guessed rightly within this many standard deviations.
TOLERANCE = 0.1
_MOST_GUESSERS = 500


def holdout_attacks(split: TrainTest) -> Figures:
    """Membership is the advantage of the best rule "whoever is this near to a released row is in
    the table". Inference is Anonymeter's (Giomi and others, 2023): knowing all of a person's
    values but one, read that one off the nearest released row."""
    if split.why_no_outsiders:
        raise NotMeasuredError(split.why_no_outsiders)
    real = counted_in(split.original, split.release)
    if min(len(real), len(split.test)) < LEAST_OUTSIDERS:
        raise NotMeasuredError(f"it needs {LEAST_OUTSIDERS} held-out rows, and as many others")
    size, released = sample_size(split.release), Cloud.of(split.release, real)
    members, outsiders = real.sample(size), split.test.sample(size)
    distances = (released.nearest(Cloud.of(rows, real)) for rows in (members, outsiders))
    figures: Figures = {"membership": lead(*distances), "outsiders_independent": split.independent}
    if len(real.variables) > 1:
        hits = [
            _hits(x.sample(_MOST_GUESSERS), split.release, released, real)
            for x in (members, outsiders)
        ]
        guesses = {x: Guesses(members=hits[0][x], outsiders=hits[1][x]) for x in real.variables}
        own, other = (float(np.mean(list(one.values()))) for one in hits)
        figures["inference"] = Inference(
            risk=max(own - other, 0) / (1 - other) if other < 1 else 0.0,
            guesses=guesses,
            most_exposed=max(guesses, key=lambda x: guesses[x].members - guesses[x].outsiders),
        )
    return figures


def _hits(rows: Coded, release: Coded, released: Cloud, real: Coded) -> dict[str, float]:
    """For each attribute, the share of the rows whose value is guessed."""
    neighbours: Integers = released.nearest_without_each(Cloud.of(rows, real))
    return {
        name: float(
            _are_right(
                release.variables[name].values[found], rows.variables[name].values, like
            ).mean()
        )
        for (name, like), found in zip(real.variables.items(), neighbours, strict=True)
    }


def _are_right(guesses: Floats, truths: Floats, like: Variable) -> Booleans:
    known = like.values[~np.isnan(like.values)]
    slack = 0.0
    if like.ordered and len(known):
        # One outlier would make any guess right, so the quartiles give the deviation if they can.
        slack = TOLERANCE * (np.ptp(np.percentile(known, [25, 75])) / 1.349 or known.std())
    return (np.abs(guesses - truths) <= slack) | (np.isnan(guesses) & np.isnan(truths))
