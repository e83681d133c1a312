"""Fill a template. Every value is escaped, and the page may load nothing."""

import base64
import hashlib
from importlib.resources import files

from markupsafe import Markup

from weka_ppdm.evaluation.location import units
from weka_ppdm.evaluation.report import words
from weka_ppdm.support.errors import counted

_LONGEST_TEXT = 1500
_FILTERS = words.name, words.names, counted, words.percent, words.number, words.decimal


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
    for word in _FILTERS:
        environment.filters[word.__name__] = word
    environment.filters.update(thousands="{:,}".format, area=units.area, distance=units.length)
    style = files(__package__).joinpath("templates", "style.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return environment.get_template(template).render(values, style=Markup(style), digest=digest)


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else words.shortened(str(value), _LONGEST_TEXT)
