"""HTML for a notebook. Users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from weka_ppdm.support.errors import printable


def shown(*parts: str) -> str:
    """The classes keep a notebook from taking the text between two dollar signs for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def grid(caption: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        inner = (f'<{tag} style="text-align:left">{_text(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(inner)}</tr>"

    return (
        f"<p>{_text(caption)}</p><table><thead>{line('th', heads)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )


def verbatim(text: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(text)}</pre>'


def folded(summary: str, text: str) -> str:
    return f"<details><summary>{_text(summary)}</summary>{verbatim(text)}</details>"


def _text(text: str) -> str:
    return escape(printable(text))
