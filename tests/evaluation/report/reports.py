"""Real releases, evaluated and reported."""

import html
import re

import weka_ppdm as ppdm
from weka_ppdm.evaluation.report import release_report


def arguments(table, release, /, **changes):
    return {
        "original": "raw.arff",
        "release": "out.arff",
        "guarantees": getattr(release, "guarantees", ()),
        "evaluation": ppdm.evaluate(table, release, 3, restarts=1),
        **changes,
    }


def report(table, release, /, **changes):
    return release_report(**arguments(table, release, **changes))


def text(page, section):
    """A section's words, for tests that need no browser."""
    markup = re.search(rf'<section id="{section}".*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
