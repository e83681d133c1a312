"""Which of the risk figures is the one to judge this release by."""

from markupsafe import Markup

from weka_ppdm.data.models import (
    DifferentialPrivacy,
    GeoIndistinguishability,
    KAnonymity,
    KMatching,
    TrajectoryAnonymity,
)
from weka_ppdm.evaluation.report.facts import Facts
from weka_ppdm.evaluation.report.page import names, percent

_CHANCE = Markup(
    " Whoever knows only that picks the right {} with a chance of at most <b>{}</b>, and of {} on "
    "average."
)
_BEYOND = Markup(" That does not limit someone who also knows a person's {}.")


def focus(facts: Facts) -> Markup | None:
    if facts.broken or facts.seeded:
        return None
    if facts.promising(DifferentialPrivacy):
        return Markup(
            "What the epsilon allows, whatever else a reader knows. Rows that are unique, or that "
            "resemble real ones, do not weaken that limit."
        )
    models = [one.privacy_model for one in reversed(facts.steps)]
    for model in (one for one in models if isinstance(one, KAnonymity | KMatching)):
        count = facts.audit or facts.evaluation.reidentification
        quasi = count.quasi if count else model.quasi
        said = Markup("Being singled out by {}.").format(names(quasi))
        if count and count.k > 1:
            chances = percent(count.highest_risk), percent(count.mean_risk)
            said += _CHANCE.format(facts.counted_unit, *chances)
        if rest := [one for one in facts.released if one not in quasi]:
            said += _BEYOND.format(names(rest, 4, "or"))
        return said
    if facts.promises(TrajectoryAnonymity, GeoIndistinguishability):
        return Markup("Being found by the places where a person has been.")
    return Markup(
        "That a released row is matched to a real one. With no promise, the attacks below are the "
        "only evidence, and a better attack may exist."
    )
