"""The charts that need axes. They hold no text of a user's: names stand beside them, in HTML."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from string import ascii_uppercase
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weka_ppdm.evaluation.curves import Curves
from weka_ppdm.evaluation.figures import Scatter
from weka_ppdm.evaluation.frontier import Frontier, Standing

_INK, _MUTED, _RULE, _ACCENT = "#1c2630", "#566370", "#d9dee3", "#17618f"
# Okabe and Ito's colours. With seven of them and eight shapes, 56 clusters differ.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333")
_SHAPES = "o^sDvPX*"
_GOLDEN_RATIO = 0.618034  # Its multiples spread evenly.
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "weka-ppdm",
    "font.size": 11,
    "axes.edgecolor": _RULE,
    "axes.labelcolor": _INK,
    "axes.axisbelow": True,
    "grid.color": "#edf0f2",
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def clusters(scatter: Scatter) -> list[Markup]:
    """The original and the release, on the same scales. With one axis, each cluster is a band."""
    both = scatter.before, scatter.after
    flat = not any(scatter.before.y + scatter.after.y)
    tables = [np.array([one.x, one.y, one.cluster]) for one in both]
    if flat:
        for _, y, members in tables:
            y[:] = 0.7 * (np.arange(len(y)) * _GOLDEN_RATIO % 1) - members
    extent = np.hstack(tables)[:2].T
    drawn = []
    for (x, y, members), table in zip(tables, ("original", "release"), strict=True):
        with _axes(4.4, 2.2 if flat else 3.4) as axes:
            for cluster in np.unique(members).astype(int):
                axes.plot(
                    x[members == cluster],
                    y[members == cluster],
                    linestyle="",
                    marker=_SHAPES[cluster % len(_SHAPES)],
                    color=_COLOURS[cluster % len(_COLOURS)],
                    markersize=5 if len(x) < 400 else 3.5,
                    markeredgewidth=0,
                    alpha=0.8,
                )
            axes.update_datalim(extent)
            axes.set(xticks=[], yticks=[])
            label = f"{len(x):,} rows of the {table}, with a shape and colour for each cluster"
            drawn.append(_inline(axes, label))
    return drawn


def frontier(frontier: Frontier, places: Mapping[int, Standing]) -> Markup:
    """Each setting is a number. Those on the frontier are filled, and joined by a line."""
    best = []
    with _axes(5.6, 4.1) as axes:
        for number, place in places.items():
            if not (place.risk and place.utility):
                continue
            at, filled = (place.risk.mean, place.utility.mean), bool(place.on_frontier)
            best += [at] * filled
            spreads = place.utility.deviation, place.risk.deviation
            axes.errorbar(*at, *spreads, ecolor="#a9b4be", elinewidth=1, zorder=2)
            layer = 3 + filled + number / (max(places) + 1)
            face, edge = (_ACCENT, "white") if filled else ("white", _MUTED)
            axes.plot(*at, "o", markersize=17, color=face, markeredgecolor=edge, zorder=layer)
            ink = "white" if filled else _INK
            axes.text(
                *at,
                str(number),
                color=ink,
                size=10,
                ha="center",
                va="center_baseline",
                zorder=layer,
            )
        axes.plot(*zip(*sorted(best), strict=True), color=_ACCENT, linewidth=1.4, zorder=2.5)
        if (raw := frontier.raw(frontier.utility.name)) is not None:
            axes.axhline(raw, color=_INK, linewidth=1, zorder=1, label="Trained on raw rows")
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=10)
        better = "higher" if frontier.utility.higher_is_better else "lower"
        axes.set_xlabel(f"{frontier.risk.title}\n(lower is better)")
        axes.set_ylabel(f"{frontier.utility.title}\n({better} is better)")
        axes.ticklabel_format(useOffset=False)
        axes.locator_params(nbins=6)
        axes.margins(0.08)
        axes.grid()
        label = f"{frontier.utility.title} against {frontier.risk.title.lower()}"
        return _inline(axes, f"{label}. The table that follows has the same figures.")


def over_epsilon(found: Curves) -> Markup:
    """Each curve is a letter. A model's line is solid, and that of released rows is dashed."""
    with _axes(6.2, 4.3 + 0.22 * (len(found.curves) // 2)) as axes:
        for at, curve in enumerate(found.curves):
            colour, spreads = _COLOURS[at % len(_COLOURS)], curve.points.values()
            x, y = list(curve.points), np.array([one.mean for one in spreads])
            reach = np.array([one.deviation or 0 for one in spreads])
            low, high = np.clip([y - reach, y + reach], 0, 1)
            axes.vlines(x, low, high, colour, linewidth=1, alpha=0.5)
            axes.plot(
                *(x, y, "-" if curve.of_model else "--"),
                color=colour,
                marker=_SHAPES[at % len(_SHAPES)],
                markerfacecolor=colour if curve.of_model else "white",
                label=f"{ascii_uppercase[at]}: {curve.title}",
            )
        raw = f"{found.classifier} on raw rows"
        axes.axhline(found.raw, color=_INK, linewidth=1, zorder=1, label=raw)
        axes.axhline(found.majority, color=_MUTED, linestyle=":", label="The commonest class")
        axes.set_xscale("log")
        ticks = found.epsilons[:: len(found.epsilons) // 9 + 1]
        axes.set_xticks(ticks, [f"{epsilon:g}" for epsilon in ticks])
        axes.minorticks_off()
        axes.set_xlabel("Epsilon (smaller is more private)")
        axes.set_ylabel("Accuracy on real rows")
        axes.grid()
        axes.figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=10)
        return _inline(axes, "Accuracy over epsilon. The table that follows has the same figures.")


@contextmanager
def _axes(width: float, height: float) -> Iterator[Axes]:
    """A user's own matplotlib settings neither reach the chart nor are changed by it."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Figure((width, height), layout="constrained").add_subplot()


def _inline(axes: Axes, label: str) -> Markup:
    """SVG for an HTML page whose policy forbids inline styles: these become attributes."""
    file = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(file, format="svg")
    root = ElementTree.fromstring(file.getvalue())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("style", "metadata")]
        element.tail = None
        given = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        for declaration in given.pop("style", "").split(";"):
            key, _, value = map(str.strip, declaration.partition(":"))
            if key == "font":  # Before matplotlib 3.10, the size and family came as one.
                key, value = "font-size", value.split()[0]
            if key and key != "font-family":
                given[key] = value
        if element.tag == "g":
            given.pop("id", None)
        given.pop("clip-path", None)
        element.attrib = given
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": label}
    return Markup(ElementTree.tostring(root, encoding="unicode"))
