"""`weka-ppdm estimate`: read a noisy release through its noise."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.data.options import options_of
from weka_ppdm.methods.estimation import estimates
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.workflows.reading import Reading, naming


@flags.with_reading
@flags.with_options("binning", options_of(Binning).values(), Binning)
def estimate(
    release: Annotated[
        Path, typer.Argument(metavar="RELEASE", help="A release of local-dp, noise or pram.")
    ],
    *,
    attributes: Annotated[
        str, typer.Option("--attributes", metavar="ATTRIBUTES", help="Each is estimated apart.")
    ],
    by: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Split every figure by this one.")
    ] = None,
    binning: Binning,
    as_json: flags.Json = False,
    reading: Reading,
) -> None:
    """Estimate the true counts and means behind a noisy release, with 95% intervals.

    The release's Guarantee gives the noise. It spends no budget.
    """
    table = reading.read(release)
    with naming(release):
        found = estimates.estimate(
            table, attributes, by=by, bins=binning.bins, bounds=binning.bounds
        )
    console.print_result(found, as_json)
