"""Both scores over epsilon: a row for each data set, and a column for each score and schedule."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from scripts.clustering_data import DataSet
from scripts.dp_papers.claims import Estimate
from scripts.dp_papers.scores import AUTO, READINGS, SCHEDULES, Scores, Variant

TITLES = {"log_nicv": "NICV over plain k-means's", "f_measure": "F-measure"}
COLOURS = ("black", "#999999", "#e69f00", "#56b4e9", "#009e73", "#d55e00")


def draw(
    scores: Mapping[Variant, Scores], sets: Sequence[DataSet], epsilons: Sequence[float], path: Path
) -> None:
    figure = Figure(figsize=(11, 0.9 + 1.75 * len(sets)), layout="constrained")
    panels = figure.subplots(len(sets), 4, sharex=True, squeeze=False)
    for (row, data), (column, (measure, schedule)) in product(
        enumerate(sets), enumerate(product(TITLES, SCHEDULES))
    ):
        panel = panels[row, column]
        variants = [AUTO, *product(READINGS, [schedule])]
        for variant, colour, marker in zip(variants, COLOURS, "osv^Dx", strict=True):
            mean, margin = np.transpose([*map(Estimate.of, getattr(scores[variant], measure)[row])])
            band = np.array([mean - margin, mean, mean + margin])
            low, mean, high = np.exp(band) if measure == "log_nicv" else band
            panel.plot(epsilons, mean, color=colour, marker=marker, ms=3.5, label=variant[0])
            panel.fill_between(epsilons, low, high, color=colour, alpha=0.12, linewidth=0)
        panel.set_xscale("log")
        panel.set_xticks(epsilons, [f"{epsilon:g}" for epsilon in epsilons])
        if measure == "log_nicv":
            panel.set_yscale("log")
            panel.yaxis.set(major_locator=LogLocator(subs=(1, 1.5, 2, 3, 5)))
            panel.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        if column % 2:
            panel.sharey(panels[row, column - 1])
            panel.autoscale(axis="y")
        panels[0, column].set_title(f"{TITLES[measure]}\n{schedule} budget", fontsize="medium")
        panels[-1, column].set_xlabel("epsilon")
        panels[row, 0].set_ylabel(f"{data.name}, k = {data.clusters}", parse_math=False)
    figure.legend(handles=panels[0, 0].lines, loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, dpi=90)
