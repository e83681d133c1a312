"""What a method or a learner tells the runner: all that is particular to it, and no more."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass, fields, replace
from enum import StrEnum
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.models import DifferentialPrivacy, PrivacyModel
from weka_ppdm.data.options import check_options, option
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, rows_under
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.support.errors import DataError, UsageError

# With more, the noise grows at least as fast as the rows do.
USUAL_MAX_ROWS = 1

# A scheme's own dataclass of arrays. A State is that, with what is needed to store and check it.
Fit = TypeVar("Fit")
# Protects some rows, one for one.
Treatment = Callable[[Chunk], Table]
# Runs a treatment that gives this header, so that the equal values of one person stay equal.
Alike = Callable[[Treatment, Header], Source]


class Later(StrEnum):
    """What the rows after the first batch get."""

    FRESH_NOISE = "the fitted state and fresh noise"
    SAME = "the same treatment, since nothing is fitted"
    SAME_PLACE = "the point of their user's place, whether it was fitted or is new"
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


@dataclass(frozen=True, kw_only=True)
class Scheme(ABC, Generic[Fit]):
    """A frozen set of options, which can be fitted. Its docstring is its help text everywhere.

    `header` is always the input's, less what is dropped. `later` is true of rows that come after
    the fitted ones.
    """

    name: ClassVar[str]
    citation: ClassVar[Citation | None] = None
    weka_package: ClassVar[str]
    # The kinds of attribute that a table may have, whether or not they are protected.
    accepts: ClassVar[tuple[Kind, ...]] = tuple(Kind)
    engines: ClassVar[tuple[Engine, ...]] = (Engine.LOCAL,)
    fit_type: ClassVar[type]
    # The fit's arrays that tell of single rows, along their last axis. Later rows do without them.
    arrays_by_row: ClassVar[tuple[str, ...]] = ()
    # Whether it has a formal privacy model, which takes each row for another person.
    is_formal: ClassVar[bool] = False
    # Whether it only moves real values between rows, so that one that identifies still shows.
    keeps_values: ClassVar[bool] = False
    # Whether it can choose privately among labels that come from the rows.
    selects_labels: ClassVar[bool] = False

    keep: Selection | None = option(
        "Identifiers or free text to release all the same. By default they are left out.",
        default=None,
        selects=tuple(Kind),
        per_run=True,
    )

    def __post_init__(self) -> None:
        check_options(self)

    @classmethod
    def java_name(cls) -> str:
        return f"{cls.weka_package}.{cls.__name__}"

    @abstractmethod
    def covered(self, header: Header) -> list[int]:
        """The attributes that it works on."""

    @abstractmethod
    def learn(self, source: Source, randomness: Randomness) -> Fit: ...

    @abstractmethod
    def privacy_model(self, header: Header, later: bool) -> PrivacyModel: ...

    @abstractmethod
    def caveats(self, fit: Fit, header: Header, later: bool) -> Iterable[str]:
        """What it gives away all the same."""

    @property
    def cost(self) -> DifferentialPrivacy | None:
        """What a run spends, if it is differentially private. It then passes nothing through."""
        return None

    @property
    def is_experiment(self) -> bool:
        """Whether an option has given up its promise."""
        return False

    def completed(self, header: Header) -> Self:
        """With the options that follow from the header, for a Guarantee and a state to hold."""
        return self

    def training_rows(self, source: Source, guarantees: tuple[Guarantee, ...]) -> Source:
        """What `learn` gets, when nothing else is released. `guarantees` are the rows' own."""
        return source

    def settled(self, fit: Fit) -> Self:
        """With the options that it chose from the rows."""
        return self

    def restored(self, state: State) -> Fit:
        """The fit that a state holds."""
        arrays = fields(self.fit_type)
        # A state from before its method fitted anything has no arrays, and their defaults serve.
        unfitted = not state.arrays and all(one.default_factory is not MISSING for one in arrays)
        if not unfitted and set(state.arrays) != {array.name for array in arrays}:
            raise DataError("The state is damaged. Fit it again.")
        return cast(Fit, self.fit_type(**state.arrays))

    def check(self, header: Header) -> None:
        """Refuse a header that it cannot work on, while a mistake is still free."""
        self.covered(header)

    def check_later(self, header: Header) -> None:
        self.check(header)

    def stated(self, fit: Fit, header: Header) -> dict[str, Any]:
        """The parameters that a Guarantee words otherwise than the options do."""
        return {}

    def check_sample(self, sample: Table) -> None:
        """Refuse first rows that show a default to be wrong. No option is completed yet."""

    def protected(self, fit: Fit, header: Header, later: bool) -> tuple[str, ...]:
        """The names under which the Guarantee lists what it covers."""
        return header.names_at(self.covered(header))

    def state_header(self, header: Header) -> Header:
        """What a state records of its table, and demands of later rows."""
        return header

    def needed(self, header: Header) -> list[int]:
        """The attributes that it must see, even if they are identifiers."""
        return []

    @property
    def named_person(self) -> str | None:
        """What `person` says, if it names an attribute. The runner makes that a name."""
        person = getattr(self, "person", None)
        return None if person == "none" else person

    def with_person(self, name: str, header: Header) -> Self:
        named: dict[str, Any] = {"person": name}
        return replace(self, **named)

    def person_index(self, header: Header) -> int | None:
        """The attribute by which it knows whose row it is. People may then have many rows."""
        return None if self.named_person is None else header.find_one(self.named_person)

    def doubted(self, header: Header) -> list[int]:
        """The attributes whose declared labels it would publish, with nobody vouching for them."""
        return []

    def given_labels(self, header: Header) -> dict[str, tuple[str, ...]]:
        """The labels that its options give, by attribute."""
        return {}


def person_option() -> Any:
    return option(
        "The attribute that tells whose row it is, so that the promise is to people and not to "
        "rows. It is left out of the release. none lets people have several rows, and promises "
        "them less. By default a formal privacy model refuses a table whose identifiers show that.",
        default=None,
        per_run=True,
    )


def max_rows_option() -> Any:
    return option(
        "With person, how many of each person's rows are used, chosen at random. The noise grows "
        f"in proportion. By default {USUAL_MAX_ROWS}. It must not be read from the data.",
        default=None,
        at_least=1,
        at_most=1000,
    )


def check_max_rows(options: Any) -> None:
    if getattr(options, "max_rows", None) is not None and options.person in (None, "none"):
        raise UsageError("max-rows needs person: the attribute that tells whose row it is.")


def train_only_option() -> Any:
    text = "Protect only the first rows. Later ones, such as a test set's, are then not protected."
    return option(text, default=False, per_run=True)


@dataclass(frozen=True, kw_only=True)
class Randomised(Scheme[Fit]):
    person: str | None = person_option()
    seed: int | None = option(
        "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.",
        default=None,
        secret=True,
        per_run=True,
    )


@dataclass(frozen=True, kw_only=True)
class Mechanism(Randomised[Fit]):
    """A scheme that releases rows."""

    # Whether each released row stands for one input row.
    pairs_rows: ClassVar[bool] = True
    # Whether some input rows may get no released row.
    suppresses_rows: ClassVar[bool] = False
    # Whether `fitted_header` has labels that `output_header` cannot know.
    makes_labels: ClassVar[bool] = False
    # Whether `passed` gives other values than it gets.
    changes_passed_rows: ClassVar[bool] = False
    later_rows: ClassVar[Later]

    @property
    def passes_later_rows(self) -> bool:
        """Whether they go through raw, to test a model on."""
        return False

    def for_mining(self) -> Self:
        """With the defaults for a release that goes straight to a learner."""
        return self

    def passed(self, fit: Fit, source: Source) -> Source:
        """Raw rows under the release's header."""
        header = self.fitted_header(fit, source.header, later=True)

        def as_they_are(chunk: Chunk) -> Table:
            return replace(rows_under(header, chunk.table), weights=chunk.table.weights)

        return source.map(as_they_are, header)

    @property
    def reorders_rows(self) -> bool:
        """Whether the rows are shuffled, unless the door asks otherwise."""
        return False

    @abstractmethod
    def apply(self, fit: Fit, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        """Protect some rows. Each row's result must not depend on which others are with it."""

    def released(self, fit: Fit, source: Source, randomness: Randomness, later: bool) -> Source:
        """`apply` on every chunk. One that suppresses or invents rows does more."""
        header = self.fitted_header(fit, source.header, later)
        return source.map(self.treatment(fit, source, randomness, later), header)

    def released_alike(
        self, fit: Fit, source: Source, randomness: Randomness, later: bool, alike: Alike
    ) -> Source:
        """In place of `released`, for a heuristic that knows whose row it is."""
        header = self.fitted_header(fit, source.header, later)
        return alike(self.treatment(fit, source, randomness, later), header)

    def treatment(self, fit: Fit, source: Source, randomness: Randomness, later: bool) -> Treatment:
        covered, header = self.covered(source.header), self.fitted_header(fit, source.header, later)

        def protect_chunk(chunk: Chunk) -> Table:
            draws = randomness.keyed("apply").for_rows(chunk, covered)
            return replace(self.apply(fit, chunk, draws, later), header=header)

        return protect_chunk

    def output_header(self, header: Header) -> Header:
        """The release's header, as far as it is known before any row is seen."""
        return replace(self.state_header(header), relation=f"{header.plain_relation}-{self.name}")

    def fitted_header(self, fit: Fit, header: Header, later: bool) -> Header:
        return self.output_header(header)

    def block_rows(self, source: Source) -> int | None:
        """A block's size, if it protects these rows block by block, in no order and with no fit."""
        return None


@dataclass(frozen=True, kw_only=True)
class Shuffling(Mechanism[Fit]):
    """A mechanism whose promise the order of a sorted table would undo."""

    keep_order: bool = option(
        "Leave the rows in their order, which can give people away.", default=False, per_run=True
    )
    train_only: bool = train_only_option()

    @property
    def passes_later_rows(self) -> bool:
        return self.train_only

    @property
    def reorders_rows(self) -> bool:
        return not self.keep_order
