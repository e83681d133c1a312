"""Naive Bayes that learns from a noisy release through its noise, and predicts for raw rows."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import ORDERED, PLAIN_KINDS, Header
from weka_ppdm.data.models import DifferentialPrivacy, PrivacyModel, Withdrawn
from weka_ppdm.data.options import option
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, Tabular
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.formats.io import read
from weka_ppdm.methods.estimation.estimates import NoisyColumn
from weka_ppdm.methods.estimation.lifts import priors_and_lifts
from weka_ppdm.methods.estimation.release import NoisyRelease, keys_for
from weka_ppdm.methods.estimation.wrapped import filter_from
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.privacy.bins import Binning, Key, binned_key, labelled_key
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.run import Runner
from weka_ppdm.support.errors import DataError, UsageError, aligned
from weka_ppdm.support.files import PathLike

_BINS = 16


@dataclass(frozen=True, eq=False)
class Lifts:
    # The classes' shares.
    priors: Floats
    # Classes x the labels and bins of each attribute but the class, one after another.
    lifts: Floats
    # The numbers and dates x the edges of their bins.
    edges: Floats
    # The release's Guarantee, as JSON.
    guarantee: NDArray[np.uint8]

    @cached_property
    def release(self) -> Guarantee:
        return Guarantee.from_dict(json.loads(self.guarantee.tobytes()))

    def by_attribute(self, header: Header) -> Iterator[tuple[Key, Floats]]:
        edges, start = iter(self.edges.tolist()), 0
        for at, attribute in enumerate(header.attributes):
            if at != header.class_index:
                if attribute.kind in ORDERED:
                    key = binned_key(at, attribute, next(edges))
                else:
                    key = labelled_key(at, attribute, attribute.labels)
                yield key, self.lifts[:, start : (start := start + len(key.labels))]


@dataclass(frozen=True, eq=False, repr=False)
class InheritingModel(Model):
    """It follows from a release alone, so it has that release's privacy model."""

    def aligned(self, table: Tabular) -> Table:
        """With a blank class, so that the rows are counted even if they have nothing else."""
        table = super().aligned(table)
        columns = list(table.columns)
        columns.insert(self.header.class_index or 0, np.full(len(table), np.nan))
        return Table(self.header, Columns.of(columns))

    @property
    def secret(self) -> bool:
        return self.guarantee.seeded or not isinstance(
            self.guarantee.privacy_model, DifferentialPrivacy
        )

    @property
    def guarantee(self) -> Guarantee:
        release = self.fitted.release
        return replace(
            super().guarantee,
            privacy_model=release.privacy_model,
            unchanged=tuple(name for name in self.header.names if name not in release.protected),
            seeded=release.seeded,
        )


@dataclass(frozen=True, kw_only=True)
class NoiseAwareBayes(Learner[Lifts]):
    """Learn naive Bayes from a release of local-dp or noise, to predict for raw rows.

    It undoes the noise that the release's Guarantee states, and spends no budget. Rows inside WEKA
    have lost their Guarantee, so there give either the release's file, or a filter that makes a
    release of the training rows. Test rows are taken to be raw.
    """

    name = "noisy-bayes"
    weka_package = "weka.classifiers.bayes"
    accepts = PLAIN_KINDS
    fit_type = Lifts

    release: PathLike | None = option(
        "The file of the release that the training rows come from, if they have no Guarantee.",
        default=None,
        canonical=os.fsdecode,
        takes="the path of a file",
        path="file",
        per_run=True,
    )
    filter: str | None = option(
        "A filter that protects raw training rows first, and so spends its epsilon at each fit.",
        default=None,
        takes="LocalDPNoise or AdditiveNoise with options, as in LocalDPNoise -epsilon 4",
        secret=True,
        per_run=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.filter is not None:
            filter_from(self.filter)
            if self.release is not None:
                raise UsageError("Give release for noisy rows, or filter for raw ones, not both.")

    @classmethod
    def model_of(cls, state: State) -> Model:
        return InheritingModel(**vars(super().model_of(state)))

    def covered(self, header: Header) -> list[int]:
        return header.of_kind(*PLAIN_KINDS)

    def needed(self, header: Header) -> list[int]:
        """The method that makes the release is the one to leave identifiers out."""
        return list(range(len(header.attributes)))

    def check(self, header: Header) -> None:
        at = header.class_index
        if at is None or not header.attributes[at].labels:
            raise DataError(f"{self.name} needs a nominal class, and the release must have it.")

    def training_rows(self, source: Source, guarantees: tuple[Guarantee, ...]) -> Source:
        """One chunk, whose table keeps its Guarantees."""
        if self.filter is None:
            table = replace(source.collect("Gathering rows").table, guarantees=guarantees)
        else:
            method, header = filter_from(self.filter), source.header
            method = method if self.keep is None else replace(method, keep=self.keep)
            # WEKA refuses a model whose class has other labels than its rows.
            runner = Runner(method, fixed_labels=[header.names[header.class_index or 0]])
            table = runner.release(source, guarantees).whole().table
            self.check(table.header)
        table = replace(table.keep(self.covered(table.header)), guarantees=table.guarantees)
        return LocalSource.of_chunk(Chunk.starting_at(0, table))

    def learn(self, source: Source, randomness: Randomness) -> Lifts:
        rows, header = source.collect("Gathering rows").table, source.header
        release = self._release_of(rows)
        noises = list(map(release.noise_for, header.attributes))
        indices, ordered = range(len(noises)), header.of_kind(*ORDERED)
        keys = keys_for(Binning(bins=_BINS if ordered else None), header, indices, noises)
        columns = [NoisyColumn.of(rows, *pair) for pair in zip(keys, noises, strict=True)]
        classes = columns.pop(header.class_index or 0)
        priors, lifts = priors_and_lifts(columns, classes)
        edges = [one.key.edges for one in columns if one.key.edges]
        return Lifts(
            priors,
            np.hstack([np.empty((len(priors), 0)), *lifts]),
            np.reshape(edges, (-1, _BINS + 1)),
            np.frombuffer(json.dumps(release.guarantee.to_dict()).encode(), np.uint8),
        )

    def _release_of(self, rows: Table) -> NoisyRelease:
        if self.release is None:
            if not rows.guarantees:
                raise DataError(
                    "These rows have no Guarantee, so their noise is unknown. Learn from a release "
                    "of local-dp or noise, name its file with the release option, or protect raw "
                    "rows with the filter option."
                )
            return NoisyRelease.of(rows)
        release = NoisyRelease.of(read(self.release))
        release.check_made(rows)
        return release

    def chances(self, fit: Lifts, rows: Table) -> Floats:
        scores = np.tile(np.log(fit.priors), (len(rows), 1))
        for key, lifts in fit.by_attribute(rows.header):
            # A missing value has no say.
            scores += np.log(np.pad(lifts, ((0, 0), (0, 1)), constant_values=1)).T[
                _places(key, rows)
            ]
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def described(self, fit: Lifts, header: Header) -> str:
        rows = [["", *self.target(fit, header).labels]]
        rows.append(["Share of rows", *(f"{share:.3f}" for share in fit.priors)])
        for key, lifts in fit.by_attribute(header):
            rows.append([key.name, *[""] * len(lifts)])
            each = zip(key.labels, lifts.T, strict=True)
            rows += [[f"  {label}", *(f"{x:.2f}" for x in own)] for label, own in each]
        title = "Noise-aware naive Bayes. Each value multiplies a class's share by its figure."
        return f"{title}\n\n{aligned(rows)}"

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        """None of its own: its model has the release's."""
        return Withdrawn()

    def stated(self, fit: Lifts, header: Header) -> dict[str, Any]:
        return {"from": fit.release.method, **fit.release.parameters}

    def protected(self, fit: Lifts, header: Header, later: bool) -> tuple[str, ...]:
        return tuple(name for name in header.names if name in fit.release.protected)

    def caveats(self, fit: Lifts, header: Header, later: bool) -> Iterator[str]:
        yield (
            f"If its training rows were one release of {fit.release.method}, it shows no more than "
            "that does. Figures from a test on raw rows are not private."
        )
        yield from fit.release.caveats


def _places(key: Key, rows: Table) -> Integers:
    """The outer bins take the values that lie beyond them."""
    column = rows.columns[key.index]
    return key.places(np.clip(column, key.edges[0], key.edges[-1]) if key.edges else column)
