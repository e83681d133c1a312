"""Fill a template with figures and users' text. All is escaped, and the page may load nothing."""

import base64
import hashlib
import math
import re
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files

from markupsafe import Markup

from weka_ppdm.evaluation.location import units
from weka_ppdm.evaluation.text import percent as percent
from weka_ppdm.evaluation.utility.estimates import Statistic
from weka_ppdm.support.errors import counted, printable

_LONGEST_TEXT = 1500
_LONGEST_NAME = 90


def render(template: str, **values: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for word in (name, names, counted, percent, number, decimal, rounded, paragraphs):
        environment.filters[word.__name__] = word
    environment.filters.update(thousands="{:,}".format, area=units.area, distance=units.length)
    style = files(__package__).joinpath("templates", "style.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = environment.get_template(template)
    return page.render(values, style=Markup(style), policy=digest, version=version("weka-ppdm"))


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else shortened(str(value), _LONGEST_TEXT)


def shortened(text: str, limit: int) -> str:
    """The end is kept, since long names often differ only there."""
    if len(text) > limit:
        text = f"{text[: limit - limit // 3]}…{text[-(limit // 3) :]}"
    return printable(text)


def name(text: object) -> Markup:
    """Isolated, so that a right-to-left name cannot reorder the sentence around it."""
    return Markup("<bdi>{}</bdi>").format(shortened(str(text), _LONGEST_NAME))


def names(texts: Sequence[str], limit: int = 12, last: str = "and") -> Markup:
    parts = [name(text) for text in texts[:limit]]
    if len(texts) > limit:
        parts.append(Markup("{:,} more").format(len(texts) - limit))
    commas = Markup(", ").join(parts[:-1])
    joined = Markup(" {} ").format(last).join(filter(None, [commas, *parts[-1:]]))
    return joined or Markup("no attribute")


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


def rounded(estimate: Statistic) -> list[str]:
    """It and its interval's ends, with as many places as tell them apart."""
    figures = estimate.value, estimate.low, estimate.high
    room = estimate.value - estimate.low
    if not 1e-6 < room < 1e9 or max(map(abs, figures)) > 1e9:
        return [f"{one:z.4g}" for one in figures]
    places = max(1 - math.floor(math.log10(room)), 0)
    return [f"{one:z,.{places}f}" for one in figures]


def paragraphs(text: str) -> list[Markup]:
    """Whole, since a purpose is signed."""
    parts = (" ".join(one.split()) for one in re.split(r"\n\s*\n", text))
    return [Markup.escape(printable(one)) for one in parts if one]


def points(difference: float) -> str:
    """The difference of two shares."""
    size = abs(100 * difference)
    if size < 0.05:
        return "about the same"
    return f"{size:.1f} points {'more' if difference > 0 else 'less'}"
