"""The analyses that a plan lists, which its report shows before and after."""

from collections.abc import Collection, Mapping
from typing import Any

Analysis = Mapping[str, Any]


def parsed(given: Mapping[str, Any], attributes: Collection[str]) -> Analysis:
    return given
