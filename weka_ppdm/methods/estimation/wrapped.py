"""The filter that a learner wraps, written as on WEKA's command line or on ours."""

import shlex
from typing import Any

from weka_ppdm.data.options import option_named
from weka_ppdm.methods.differential.local import LocalDPNoise
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.runner import settings
from weka_ppdm.support.errors import UsageError, quoted

_FILTERS: tuple[type[Method[Any]], ...] = (LocalDPNoise, AdditiveNoise)


def filter_from(text: str) -> Method[Any]:
    """Its messages never quote a value, which may be a seed."""
    name, *words = _words(text) or [""]
    fitting = (x for x in _FILTERS if name in (x.name, x.__name__, x.java_name()))
    if (declaration := next(fitting, None)) is None:
        known = " or ".join(one.__name__ for one in _FILTERS)
        raise UsageError(f"The filter must be {known} with its options, not {quoted(name)}.")
    texts, rest = {}, iter(words)
    for word in rest:
        if not word.startswith("-"):
            raise UsageError("The filter has a value that follows no option. Quote any spaces.")
        flag, joined, value = word.lstrip("-").partition("=")
        if option_named(declaration, flag).value_type is bool:
            texts[flag] = value or "true"
        else:
            texts[flag] = value if joined else next(rest, "")
    return settings.from_text(declaration, texts)


def _words(text: str) -> list[str]:
    # As in WEKA, only double quotes join words, so a label may hold an apostrophe.
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.quotes, words.commenters = True, '"', ""
    try:
        return list(words)
    except ValueError:
        raise UsageError("The filter has a quote that is never closed.") from None
