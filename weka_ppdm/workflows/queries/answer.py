"""What a query gives back. All of it may be published."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.option_text import number_text
from weka_ppdm.support.errors import aligned

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Answer:
    """Each of `results` has its `group`, with a `value` and its 95% `error`, or for k-means a
    `centre` and its `size`. A quantile has its `q`, its `value` and its 95% `rank_error`. That, a
    sum or a mean also names its `attribute`."""

    statistic: str
    results: list[dict[str, Any]]
    guarantee: Guarantee
    cost: Fraction
    left: Fraction
    delta: Fraction
    delta_left: Fraction

    def __str__(self) -> str:
        heading = [name for name, _ in self._cells(self.results[0])]
        return aligned([heading, *([text for _, text in self._cells(x)] for x in self.results)])

    def _cells(self, result: dict[str, Any]) -> Iterator[tuple[str, str]]:
        for name, label in result["group"].items():
            yield name, "?" if label is None else label
        if "centre" in result:
            yield from ((name, f"{value:.6g}") for name, value in result["centre"].items())
            yield "noisy size", str(result["size"])
            return
        if "attribute" in result:
            yield "attribute", result["attribute"]
        if "q" in result:
            yield from self._quantile_cells(result)
            return
        value, error = result["value"], result["error"]
        # Two digits of the error: the value's later ones are noise.
        places = 0 if isinstance(value, int) or not error else 1 - math.floor(math.log10(error))
        name = "count" if self.statistic == "histogram" else self.statistic
        yield f"noisy {name}", f"{value:z.{max(places, 0)}f}"
        yield "95% error", f"{error:.{max(places, 0)}f}"

    def _quantile_cells(self, result: dict[str, Any]) -> Iterator[tuple[str, str]]:
        if self.statistic == "quantile":
            yield "q", number_text(result["q"])
        value = result["value"]
        yield f"noisy {self.statistic}", value if isinstance(value, str) else number_text(value)
        yield "95% error in ranks", str(result["rank_error"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "statistic": self.statistic,
            "results": self.results,
            "guarantee": self.guarantee.to_dict(),
            "cost": float(self.cost),
            "left": float(self.left),
            "delta": float(self.delta),
            "delta_left": float(self.delta_left),
        }
