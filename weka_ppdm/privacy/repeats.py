"""Finding people with several rows, to whom k and epsilon would promise less.

A person's own number settles it. Namesakes share a name and a household shares an address, so such
a repeat counts only if the rows also agree, far beyond chance, on what a person keeps.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.anonymity import (
    EquivalenceClasses,
    ranks,
    ranks_by,
    texts_in,
)
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import Holders
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of, words_of
from weka_ppdm.support.errors import DataError, counted, listed, quoted

_ADVICE = (
    "Name the attribute that tells whose row it is with person, so that k and epsilon count "
    "people. If these are different people, or counting rows will do, set person to none."
)
_DOING = "Looking for repeated people"
_BIRTH, _HOME = (Topic.BIRTH, Topic.AGE), (Topic.PLACE, Topic.POST_CODE)
_FALSE_ALARM = 0.005
_AGE_BAND = 5
_FEW_HOMES = 5
# Full names repeat in fewer rows than this by chance, short of a census.
_MOST_NAMESAKES = 0.1
# A person's number inside a household has two digits at most.
_LARGEST_HOUSEHOLD = 100


@dataclass(frozen=True)
class Repeats:
    """The rows that repeat an earlier row's key, and the pairs of rows that share one."""

    rows: int
    pairs: int
    # Of those pairs, how many also agree on each further attribute.
    agreeing: Sequence[int]


def evidence_in(header: Header) -> list[int]:
    """The attributes that can tell a person's several rows from namesakes' or a household's."""
    return [
        at
        for at, one in enumerate(header.attributes)
        if topics_of(heading_of(one)) & {*_BIRTH, *_HOME}
    ]


def check_repeats(source: Source, sample: Table, holders: Mapping[str, Holders]) -> None:
    """`holders` says who can have one value of each identifier."""

    def held_by(*kinds: Holders) -> list[str]:
        return [name for name, own in holders.items() if own in kinds]

    def about(*topics: Topic) -> list[str]:
        others = [one for one in sample.header.attributes if one.name not in holders]
        return [one.name for one in others if topics_of(heading_of(one)).intersection(topics)]

    own, households = held_by(Holders.ONE_PERSON), held_by(Holders.A_HOUSEHOLD)
    for name in own:
        inside = _counts_members(sample, name)
        _refuse_any(source, [name, *(households[:1] if inside else ())])
    births, names = about(*_BIRTH), held_by(Holders.NAMESAKES)
    # Each full name stands alone, since one may be the doctor's. Parts of a name go together.
    full_names = [[name] for name in names if _profile(sample, name).has_several_words]
    if len(parts := [name for name in names if [name] not in full_names]) > 1:
        full_names.append(parts)
    elif parts:
        _check_names(source, sample, parts, births, by_number=False)
    homes = about(*_HOME)
    telling = births or own or any(len(_profile(sample, x).counts) > _FEW_HOMES for x in homes)
    for key in full_names:
        _check_names(source, sample, key, births + homes, by_number=not telling)
    for name in held_by(Holders.ANYONE):
        if not own and _keeps_sex(source, sample, name):
            _check_names(source, sample, [name], births, by_number=False)
    records = [] if own else held_by(Holders.ONE_RECORD)
    for name in held_by(Holders.ONE_CUSTOMER, Holders.A_CONTACT) + records + households:
        # A bare id numbers the table's own people. A school's or an order's is shared.
        if words_of(name) == "id":
            _refuse_any(source, [name, *households[:1]])
        elif full_names:
            _refuse_any(source, [name, *full_names[0], *births[:1]])
        elif births:
            # Twins and couples of one age share a home, but they are few.
            least = 2 if holders[name] in (Holders.A_HOUSEHOLD, Holders.A_CONTACT) else 0
            repeats = repeats_of(source, [name], births)
            for birth, found, expected in _agreements(sample, births, repeats):
                if found - expected > max(repeats.pairs / 3, least):
                    raise _agreeing([name], birth)
        elif not (names or own or name in households):
            _refuse_any(source, [name])


def check_key(source: Source, sample: Table, holders: Mapping[str, Holders], key: str) -> None:
    """Refuse a key that splits the people of an identifier, as a visit's number does."""
    if holders.get(key) in (Holders.ONE_PERSON, Holders.A_HOUSEHOLD):
        return
    of_records = holders.get(key) is Holders.ONE_RECORD
    for name, own in holders.items():
        personal = own is Holders.ONE_PERSON or (of_records and own is Holders.ONE_CUSTOMER)
        if not personal or _counts_members(sample, name):
            continue
        within = repeats_of(source, [key], [name])
        if within.agreeing[0] == within.pairs < repeats_of(source, [name]).pairs:
            raise DataError(
                f"Some people have several keys: {quoted(name)} repeats under different "
                f"{quoted(key)}. Set person to {quoted(name)}. If counting rows will do, set it "
                "to none."
            )


def _counts_members(sample: Table, name: str) -> bool:
    """Whether it may be a person's number inside a household."""
    numbers = _profile(sample, name).whole_numbers
    return numbers is not None and len(numbers) > 0 and bool(numbers[-1] < _LARGEST_HOUSEHOLD)


def _check_names(
    source: Source, sample: Table, names: list[str], evidence: list[str], *, by_number: bool
) -> None:
    """`by_number` says that only their number can tell namesakes from one person's rows."""
    repeats = repeats_of(source, names, evidence)
    if not repeats.rows:
        return
    from scipy.special import gammainc

    found = _agreements(sample, evidence, repeats)
    ages = [
        at
        for at in sample.header.of_kind(Kind.NUMERIC)
        if Topic.AGE in topics_of(heading_of(sample.header.attributes[at]))
    ]
    if ages:
        # People grow older between their rows.
        def banded(table: Table) -> Table:
            return table.with_columns({at: table.columns[at] // _AGE_BAND for at in ages})

        bands, rows = (
            sample.header.names_at(ages),
            source.map(lambda x: banded(x.table), source.header),
        )
        found += _agreements(banded(sample), bands, repeats_of(rows, names, bands))
    for name, pairs, expected in found:
        # First names go with ages, so in a large table a small excess is no evidence.
        if pairs > 2 * expected and gammainc(pairs, expected) < _FALSE_ALARM:
            raise _agreeing(names, name)
    if by_number and repeats.rows > _MOST_NAMESAKES * source.row_count + 1:
        raise _refusal(names, f"in {counted(repeats.rows, 'row')}, which is beyond namesakes")


def _keeps_sex(source: Source, sample: Table, key: str) -> bool:
    """The pupils of one class agree in age as one person's rows do, but not in sex."""
    sexes = [name for name in sample.header.names if _profile(sample, name).is_sex]
    repeats = repeats_of(source, [key], sexes)
    return bool(repeats.rows) and all(pairs >= 0.8 * repeats.pairs for pairs in repeats.agreeing)


def _refuse_any(source: Source, key: Sequence[str]) -> None:
    if rows := repeats_of(source, key).rows:
        raise _refusal(key, f"in {counted(rows, 'row')}")


def _agreements(
    sample: Table, evidence: Sequence[str], repeats: Repeats
) -> list[tuple[str, int, float]]:
    """Each attribute, the pairs that agree on it, and how many would by chance."""
    counts = [_profile(sample, name).counts for name in evidence]
    pairs = max(len(sample) * (len(sample) - 1), 1)
    expected = [repeats.pairs * (one * (one - 1)).sum() / pairs for one in counts]
    return list(zip(evidence, repeats.agreeing, expected, strict=True))


def _agreeing(key: Sequence[str], evidence: str) -> DataError:
    return _refusal(key, f"with the same {listed([evidence])}, which is beyond chance")


def _refusal(key: Sequence[str], how: str) -> DataError:
    return DataError(f"Some people have several rows: {listed(key)} repeats {how}. {_ADVICE}")


def _profile(table: Table, name: str) -> Profile:
    return Profile(*typed_in(table, name))


def repeats_of(source: Source, key: Sequence[str], further: Sequence[str] = ()) -> Repeats:
    """Exact, on all rows and in bounded memory. A missing value agrees with nothing."""
    columns = [source.header.positions[name] for name in (*key, *further)]
    rows = source.map(lambda chunk: chunk.table.keep(columns), source.header.keep(columns))
    width, groups = len(key), rows.group_count

    def group(chunk: Chunk) -> Integers:
        hashes = map(_hashes, chunk.table.header.attributes[:width], chunk.table.columns)
        return np.asarray(sum(hashes) % groups)

    def count(chunk: Chunk) -> Integers:
        places = list(map(_places, chunk.table.header.attributes, chunk.table.columns))
        sizes = [_sizes(places[:width]), *(_sizes([*places[:width], x]) for x in places[width:])]
        return np.array([(sizes[0] - 1).sum(), *((x * (x - 1) // 2).sum() for x in sizes)])

    if groups == 1:
        counts = count(rows.collect(_DOING))
    else:
        counts = rows.regroup(group, _DOING).total(count, _DOING)
    repeated, pairs, *agreeing = counts.tolist()
    return Repeats(repeated, pairs, agreeing)


def _places(attribute: Attribute, column: Column) -> Integers:
    """A number for each value, whatever its case and padding, with -1 for missing."""
    if attribute.kind is Kind.RELATIONAL:
        return np.full(len(column), -1)
    if attribute.kind is Kind.NUMERIC:
        # Past this a double may stand for several keys.
        return ranks(np.where(np.abs(column) < 2**53, column, np.nan))
    return ranks_by(_plain, attribute, column)


def _hashes(attribute: Attribute, column: Column) -> Integers:
    """The same for values that `_places` takes for one, in any process."""
    if attribute.kind in (Kind.NUMERIC, Kind.DATE):
        return np.asarray(np.nan_to_num(column, posinf=0, neginf=0) % 1_000_003, np.int64)
    texts = [_plain(text).encode(errors="replace") for text in texts_in(attribute, column)]
    return np.asarray(np.array([*map(zlib.crc32, texts), 0], np.int64)[ranks(column)])


def _plain(text: str) -> str:
    look = meaning_of(text)
    if look in ("none", "anonymous"):
        return ""
    # Smith, Ann is Ann Smith.
    return " ".join(reversed(look.split(", "))) if look.count(",") == 1 else look


def _sizes(places: Sequence[Integers]) -> Integers:
    known = np.all(np.array(places) >= 0, axis=0)
    classes = EquivalenceClasses(np.zeros(known.sum(), np.int64))
    for column in places:
        classes = classes.split_by(column[known])
    return classes.sizes
