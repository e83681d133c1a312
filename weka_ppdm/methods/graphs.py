"""Trees as DOT, which the Explorer and Graphviz draw."""

import re

from weka_ppdm.support.errors import printable


def dot_text(text: str) -> str:
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"')
    # Graphviz would decode an entity. WEKA's viewer decodes none, so a lone & stays as it is.
    escaped = re.sub(r"&(?=#?\w+;)", "&amp;", escaped)
    return f'"{escaped}"'
