"""A release whose noise is known, and the refusal of any other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_ppdm.data.guarantee import DAMAGED, Guarantee
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.models import Withdrawn
from weka_ppdm.data.table import Table
from weka_ppdm.methods.differential.local import LocalDPNoise
from weka_ppdm.methods.estimation.additive import GaussianNoise, additive_noise
from weka_ppdm.methods.estimation.noise import LabelNoise, Noise, NoNoise, NumberNoise, extent
from weka_ppdm.methods.estimation.randomised import local_noise
from weka_ppdm.methods.estimation.redrawn import pram_noise
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.perturbation.pram import PRAM
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning, Key, labelled_key
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted

# For each method, the noise on an attribute that its Guarantee covers.
NOISES: dict[str, Callable[[Guarantee, Table, int], Noise]] = {
    LocalDPNoise.name: local_noise,
    AdditiveNoise.name: additive_noise,
    PRAM.name: pram_noise,
}
MOST_LABELS = 2_000
MOST_BINS = 200
_KNOWN = " or ".join(NOISES)


@dataclass(frozen=True, eq=False)
class NoisyRelease:
    table: Table
    guarantee: Guarantee

    @classmethod
    def of(cls, table: Table) -> "NoisyRelease":
        if not table.guarantees:
            raise DataError(
                "These rows have no Guarantee, so their noise is unknown. Give a release of "
                f"{_KNOWN} as it was written: an edit withdraws its Guarantee."
            )
        if len(table.guarantees) > 1:
            steps = ", then ".join(quoted(one.method) for one in table.guarantees)
            raise DataError(
                f"These rows went through {steps}, and the noise of a chain cannot be undone. "
                f"Give a release of {_KNOWN} alone."
            )
        [guarantee] = table.guarantees
        if guarantee.method not in NOISES:
            raise DataError(
                f"This is a release of {quoted(guarantee.method)}. Only the noise of {_KNOWN} can "
                "be undone."
            )
        # Bounds from the rows withdraw the promise, but the noise is as the Guarantee says.
        experiment = guarantee.parameters.get("bounds") == public.DATA and guarantee.protected
        if isinstance(guarantee.privacy_model, Withdrawn) and not experiment:
            raise DataError(
                "The Guarantee of these rows is withdrawn, so it does not give their noise. Give "
                "the rows that were protected."
            )
        if not len(table):
            raise DataError("The release has no rows.")
        if "person" in guarantee.parameters:
            notify(
                "A person's equal values share their noise here. Estimates allow for the noise, "
                "but intervals take the rows to be independent, and so are too narrow."
            )
        return cls(table, guarantee)

    def noise_on(self, name: str, bounds: public.Bounds | None = None) -> Noise:
        """`bounds` are what the reader knows of the true values. local-dp has its own."""
        index = self.table.header.find_one(name)
        attribute = self.table.header.attributes[index]
        if len(attribute.labels) > MOST_LABELS:
            raise DataError(f"{quoted(name)} has over {MOST_LABELS:,} labels. Leave it out.")
        if name in self.guarantee.protected:
            try:
                noise = NOISES[self.guarantee.method](self.guarantee, self.table, index)
            except UsageError as error:
                raise DataError(DAMAGED) from error
        elif attribute.kind in ORDERED:
            noise = NoNoise(attribute, *extent(self.table.columns[index]))
        elif attribute.kind is Kind.NOMINAL:
            noise = LabelNoise(attribute.labels)
        else:
            raise UsageError(f"{quoted(name)} is {attribute.kind}, so it cannot be counted.")
        if isinstance(noise, GaussianNoise) and (known := public.bounds_named(bounds, name)):
            return replace(noise, low=known[0], high=known[1])
        return noise

    def check_made(self, rows: Table) -> None:
        """Refuse rows that do not seem to be its own."""
        release = self.table
        for attribute, column in zip(rows.header.attributes, rows.columns, strict=True):
            name, at = quoted(attribute.name), release.header.positions.get(attribute.name)
            if at is None or release.header.attributes[at].kind is not attribute.kind:
                raise DataError(f"The release's file has no {attribute.kind} attribute {name}.")
            if attribute.kind is Kind.NUMERIC and len(seen := column[~np.isnan(column)]):
                # WEKA keeps six decimals when it saves rows.
                found = np.isin(seen.round(4), release.columns[at].round(4)).mean()
                if found < 0.5:
                    raise DataError(
                        f"Most values of {name} are not in the release's file. Train on the "
                        "release's own rows, or protect raw ones with the filter option."
                    )

    def noise_for(self, attribute: Attribute) -> Noise:
        """Its rows may list their labels in another order than the release's file."""
        noise = self.noise_on(attribute.name)
        if isinstance(noise, NumberNoise) or noise.labels == attribute.labels:
            return noise
        if noise.matrix is None:
            return LabelNoise(attribute.labels)
        if not set(attribute.labels) <= set(noise.labels):
            raise DataError(f"{quoted(attribute.name)} has labels that the release lacks.")
        order = [*map(noise.labels.index, attribute.labels), len(noise.labels)]
        rows = [at for at in order if at < len(noise.matrix)]
        return LabelNoise(attribute.labels, noise.matrix[np.ix_(rows, order)])


def keys_for(
    binning: Binning, header: Header, indices: Sequence[int], noises: Sequence[Noise]
) -> list[Key]:
    """Without bounds, a number's bins are cut from the range that its noise knows."""
    public.bounds_for(binning.bounds, header, [])
    each = dict(zip(indices, noises, strict=True))
    keys = {
        at: labelled_key(at, header.attributes[at], noise.labels)
        for at, noise in each.items()
        if isinstance(noise, LabelNoise)
    }
    numbers = {at: noise for at, noise in each.items() if isinstance(noise, NumberNoise)}
    ranges: dict[str, Any] = {
        header.names[at]: public.bounds_named(binning.bounds, header.names[at]) or [x.low, x.high]
        for at, x in numbers.items()
    }
    for key in binning.keys_for(header, list(numbers), None, ranges) if numbers else ():
        if len(key.labels) > MOST_BINS:
            raise UsageError(f"{quoted(key.name)} can have at most {MOST_BINS} bins.")
        keys[key.index] = key
    return [keys[at] for at in indices]
