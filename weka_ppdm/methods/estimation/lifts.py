"""What naive Bayes can learn through noise.

It needs each value's lift: its share within a class, over its share of all rows. The unbiased
estimate of that is far too noisy to multiply, since the class is randomised too. So each lift gets
a normal prior around 1, which is alike for neighbouring bins, and the model holds the posterior.
An attribute that the noise has drowned then has no say, and attributes that tell the same
share theirs.
"""

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.methods.estimation.estimates import NoisyColumn
from weka_ppdm.methods.estimation.transition import TINY

# The prior variance of a lift, as a share of what an attribute that settled the class would have.
_PRIOR_STRENGTH = 0.25
# How far lifts are alike, in standard deviations of the attribute.
_PRIOR_REACH = 1.0
# The prior mean and variance of the correlation of two attributes' evidence, within a class.
_USUAL_OVERLAP, _OVERLAP_VARIANCE = 0.25, 0.1


def priors_and_lifts(
    columns: list[NoisyColumn], classes: NoisyColumn
) -> tuple[Floats, list[Floats]]:
    """The classes' shares, and for each column, classes x its labels or bins."""
    priors = _shares(classes)[:-1]
    priors /= priors.sum()
    lifts = [_lifts(column, classes, priors) for column in columns]
    return priors, [x**say for x, say in zip(lifts, _says(columns, lifts, priors), strict=True)]


def _shares(column: NoisyColumn) -> Floats:
    """Of its places. None is 0, since the noise can hide a rare label."""
    counts = column.totals()
    shares = column.transition.reconstructed(counts) * counts.sum() + 1
    return np.asarray(shares / shares.sum())


def _lifts(column: NoisyColumn, classes: NoisyColumn, priors: Floats) -> Floats:
    """Classes x the column's labels or bins."""
    transition, shares, rows = column.transition, _shares(column), len(column.values)
    # Places x released bins, with the values spread evenly within each place.
    grouping = np.eye(transition.size)[transition.places].T
    matrix = grouping @ transition.matrix / np.maximum(grouping.sum(axis=1, keepdims=True), 1)
    # What a lift in each place adds to the released bins' shares, and the lifts' prior covariance.
    effect, centring = matrix.T * shares, np.eye(len(shares)) - shares
    alike = centring @ _likeness(column, shares) @ centring.T
    lifts = []
    for prior, member in zip(priors, classes.memberships(), strict=False):
        contrast = (member - member.mean()) / (prior * rows)
        noise = (column.totals() + 1) * (contrast**2).mean() + TINY
        covariance = _PRIOR_STRENGTH * (1 - prior) / prior * alike
        shared = effect @ covariance
        gain = np.linalg.solve(shared @ effect.T + np.diag(noise), shared).T
        mean = 1 + gain @ column.totals(contrast)
        variance = np.maximum(np.diag(covariance - gain @ shared), 0)
        # A lift is positive, and the less sure it is, the further from 0.
        lifts.append(np.maximum((mean + np.sqrt(mean**2 + variance)) / 2, 1e-3)[:-1])
    return np.array(lifts)


def _says(columns: list[NoisyColumn], lifts: list[Floats], priors: Floats) -> Floats:
    """The power of each attribute's lifts: below 1 as far as others repeat its evidence."""
    if len(columns) < 2:
        return np.ones(len(columns))
    each = (_evidence(*pair, priors) for pair in zip(columns, lifts, strict=True))
    of_rows, of_classes, variances = map(np.array, zip(*each, strict=True))
    between, rows = of_classes @ of_classes.T, len(columns[0].values)
    spreads = np.sqrt(np.maximum(variances - np.diag(between), TINY))
    scales = np.outer(spreads, spreads)
    # Each attribute has noise of its own, so the products of two are unbiased.
    products = of_rows @ of_rows.T / rows
    found = (products - between) / scales
    doubt = np.outer(np.diag(products), np.diag(products)) / rows / scales**2
    trust = _OVERLAP_VARIANCE / (_OVERLAP_VARIANCE + doubt)
    overlap = np.clip(trust * found + (1 - trust) * _USUAL_OVERLAP, 0, 1)
    np.fill_diagonal(overlap, 1)
    return np.asarray(1 / (overlap * np.minimum(spreads / spreads[:, None], 1)).sum(axis=1))


def _evidence(column: NoisyColumn, lifts: Floats, priors: Floats) -> tuple[Floats, Floats, float]:
    """Its centred log lifts: unbiased for each row, their mean by class, and their variance."""
    shares, roots = _shares(column), np.sqrt(priors)[:, None]
    lifts = np.pad(lifts, ((0, 0), (0, 1)), constant_values=1)
    scores = roots * (np.log(lifts) - priors @ np.log(lifts))
    scores -= (scores @ shares)[:, None]
    within = lifts * shares / (lifts @ shares)[:, None]
    of_rows = (column.weights @ scores.T)[column.released]
    of_rows -= of_rows.mean(axis=0)
    return of_rows.ravel(), (roots * within @ scores.T).ravel(), (scores**2 @ shares).sum()


def _likeness(column: NoisyColumn, shares: Floats) -> Floats:
    """Places x places: the prior correlation of their lifts."""
    likeness = np.eye(len(shares))
    if column.key.edges:
        steps = np.arange(len(shares) - 1.0)
        variance = np.cov(steps, aweights=shares[:-1], ddof=0) + 1 / 12
        near = np.exp(-((steps - steps[:, None]) ** 2) / (2 * _PRIOR_REACH**2 * variance))
        likeness[:-1, :-1] = 0.9 * near + 0.1 * likeness[:-1, :-1]
    return likeness
