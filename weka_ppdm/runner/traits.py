"""What a method declares of itself, besides its options."""

from dataclasses import dataclass
from enum import StrEnum


class SchemeKind(StrEnum):
    """What the method is inside WEKA."""

    FILTER = "filter"
    CLUSTERER = "clusterer"
    CLASSIFIER = "classifier"


class RowRelation(StrEnum):
    PERTURBED = "one for each input row, in the same order unless shuffled"
    ANONYMISED = "one for each input row, shuffled unless the order is kept"
    CLOAKED = "one for each user and time that can be hidden, shuffled unless the order is kept"
    NEW = "new rows, none of which stands for an input row"


class Later(StrEnum):
    """What the rows after the first batch get."""

    FRESH_NOISE = "the fitted state and fresh noise"
    SAME = "the same treatment, since nothing is fitted"
    GENERALISED = "the fitted generalisation, for which k, l and t are not promised"
    CLUSTER = "the cluster of their nearest centre, which is not private"
    REFUSED = "a refusal, unless they are passed through raw for testing"


@dataclass(frozen=True, kw_only=True)
class Citation:
    authors: str
    year: int
    title: str
    venue: str

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.title}. {self.venue}."
