"""The papers' claims, as differences between measured means."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import t

from scripts.dp_papers.scores import AUTO, READINGS, SCHEDULES, Scores, Variant
from weka_ppdm.data.columns import Floats

# The abstracts call a clustering usable without saying when. This bar is ours.
USABLE = 0.8


class Estimate(NamedTuple):
    mean: float
    # Half of a 95% interval for the draws. The data sets and the epsilons count as fixed.
    margin: float

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """The mean over all settings. The last axis holds a setting's independent draws."""
        variance = draws.var(axis=-1, ddof=1).mean() / draws.size
        freedom = draws.size - draws.size // draws.shape[-1]
        return cls(float(draws.mean()), float(t.ppf(0.975, freedom) * np.sqrt(variance)))

    def verdict(self, bar: float = 0) -> str:
        if abs(self.mean - bar) <= self.margin:
            return "undecided"
        return "holds" if self.mean > bar else "fails"


def comparisons(scores: Mapping[Variant, Scores]) -> Iterator[list[str]]:
    """For each claim and schedule: the gain in F-measure, the ratio of NICV, and their verdicts."""
    for schedule in SCHEDULES:
        of = {name: scores[name, schedule] for name in READINGS}
        for name in READINGS[1:]:
            yield [f"{name} beats lloyd", schedule, *_compared(of[name], of["lloyd"])]
        rival = max(READINGS[:-1], key=lambda name: of[name].f_measure.mean())
        claim = f"outliers beats the best other reading ({rival})"
        yield [claim, schedule, *_compared(of["outliers"], of[rival])]
        gain = Estimate.of(of["outliers"].f_measure - of["lloyd"].f_measure)
        # "Nearly five" holds from four, and fails only if five is out of reach.
        verdict = gain.verdict(0.04 if gain.mean > 0.045 else 0.05)
        yield ["outliers gains nearly 5 points on lloyd", schedule, _gain(gain), verdict, *"---"]
        best = max(READINGS, key=lambda name: of[name].f_measure.mean())
        claim = f"auto beats the best reading ({best})"
        yield [claim, schedule, *_compared(scores[AUTO], of[best])]
    for name in READINGS:
        halving, uniform = scores[name, "halving"], scores[name, "uniform"]
        yield [f"halving beats uniform for {name}", "both", *_compared(halving, uniform)]


def usable_from(f_measures: Floats, epsilons: Sequence[float]) -> str:
    """The least of the ascending epsilons from which on the F-measure is clearly above the bar."""
    least = "never"
    for epsilon, draws in reversed(list(zip(epsilons, f_measures, strict=True))):
        if Estimate.of(draws).verdict(USABLE) != "holds":
            break
        least = f"{epsilon:g}"
    return least


def _compared(one: Scores, other: Scores) -> list[str]:
    gains = one.f_measure - other.f_measure
    gain, saving = Estimate.of(gains), Estimate.of(other.log_nicv - one.log_nicv)
    by_set = [Estimate.of(own).verdict() for own in gains]
    ratio = np.exp(-saving.mean)
    return [
        _gain(gain),
        gain.verdict(),
        f"{by_set.count('holds')} / {by_set.count('fails')}",
        f"{ratio:.2f} +- {ratio * saving.margin:.2f}",
        saving.verdict(),
    ]


def _gain(gain: Estimate) -> str:
    return f"{100 * gain.mean:+.1f} +- {100 * gain.margin:.1f}"
