"""Figures and users' text as they stand on a page."""

from collections.abc import Sequence

from markupsafe import Markup

from weka_ppdm.evaluation.text import percent as percent
from weka_ppdm.support.errors import printable

_LONGEST_NAME = 90


def shortened(text: str, limit: int) -> str:
    """The end is kept, since long names often differ only there."""
    if len(text) > limit:
        text = f"{text[: limit - limit // 3]}…{text[-(limit // 3) :]}"
    return printable(text)


def name(text: object) -> Markup:
    """Isolated, so that a right-to-left name cannot reorder the sentence around it."""
    return Markup("<bdi>{}</bdi>").format(shortened(str(text), _LONGEST_NAME))


def names(texts: Sequence[str], limit: int = 12) -> Markup:
    parts = [name(text) for text in texts[:limit]]
    if len(texts) > limit:
        parts.append(Markup("{:,} more").format(len(texts) - limit))
    return joined(parts) or Markup("no attribute")


def joined(parts: Sequence[str]) -> Markup:
    return Markup(" and ").join(filter(None, [Markup(", ").join(parts[:-1]), *parts[-1:]]))


def number(figure: float) -> str:
    """Four digits have no comma, since they may be a year."""
    if not 999.5 <= abs(figure) < 1e12:
        return f"{figure:z.3g}"
    return f"{figure:.0f}" if abs(figure) < 1e4 else f"{figure:,.0f}"


def decimal(figure: float) -> str:
    """Three places, for a column. Rounding never turns some into none."""
    if 0 < figure < 0.0005:
        return "<0.001"
    return f"{figure:z.3f}" if abs(figure) < 1e3 else f"{figure:.2g}"


def points(difference: float) -> str:
    """The difference of two shares."""
    size = abs(100 * difference)
    if size < 0.05:
        return "about the same"
    return f"{size:.1f} points {'more' if difference > 0 else 'less'}"
