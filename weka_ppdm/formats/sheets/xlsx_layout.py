"""What a worksheet's XML says, and openpyxl's quick reader passes over."""

import io
import re
from dataclasses import dataclass, field

from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.functions import iterparse, localname

_WORTH_PARSING = re.compile(
    rb"""[<:]f[\s/>]|hidden\s*=\s*["'][1t]|(?:width|ht)\s*=\s*["']0[.0]*["']"""
)


@dataclass
class SheetLayout:
    """Rows count from 1, as they are shown, and columns from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    # By column: the result that is stored for the formula in each row, if one is.
    results: dict[int, dict[int, str | None]] = field(default_factory=dict)
    # Whether the workbook asks to be calculated when it is opened. Programs that cannot calculate
    # say so, and store a 0 for each result.
    stale: bool = False

    @classmethod
    def of(cls, xml: bytes) -> "SheetLayout":
        layout, row = cls(), 0
        for _, node in iterparse(io.BytesIO(xml)) if _WORTH_PARSING.search(xml) else ():
            tag = localname(node)
            if tag == "col" and _is_hidden(node.attrib, "width"):
                layout.hidden_columns.append(range(int(node.get("min")) - 1, int(node.get("max"))))
            elif tag == "row":
                row, column = int(float(node.get("r", row + 1))), 0
                if _is_hidden(node.attrib, "ht"):
                    layout.hidden_rows.add(row)
                for cell in node:
                    column = coordinate_to_tuple(at)[1] if (at := cell.get("r")) else column + 1
                    parts = {localname(part): part.text for part in cell}
                    if "f" in parts:
                        # Only a formula that gives text can have an empty result.
                        result = parts.get("v") or ("" if cell.get("t", "n") != "n" else None)
                        layout.results.setdefault(column - 1, {})[row] = result
                node.clear()
        return layout

    def uncomputed(self) -> tuple[int, int] | None:
        """A row and column."""
        for column, results in self.results.items():
            unknown = [row for row, result in results.items() if result is None]
            if unknown or (self.stale and set(results.values()) <= {"0", "0.0", ""}):
                return min(unknown or results), column
        return None


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size, 1)) == 0
