"""One sentence of the verdict, and the words that several share."""

from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from weka_ppdm.evaluation.report.page import names
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.support.errors import counted

LARGE_EPSILON = 3

Tone = Literal["plain", "caution", "stop"]


@dataclass(frozen=True)
class Finding:
    text: Markup
    tone: Tone


def say(sentence: str, *values: object, tone: Tone = "plain") -> Finding:
    return Finding(Markup(sentence).format(*values), tone)


def caution(notable: bool) -> Tone:
    return "caution" if notable else "plain"


def compared(evaluation: Evaluation) -> str:
    used = evaluation.attributes
    return names(used) if len(used) <= 3 else counted(len(used), "attribute")
