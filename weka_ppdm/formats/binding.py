"""A file's Guarantees are bound to its rows by a digest, so that an edit withdraws them."""

from dataclasses import replace

from weka_ppdm.data.digest import digest_of
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.parts import Parts
from weka_ppdm.support.errors import notify


def bound(parts: Parts) -> Parts:
    """To be written. It takes a pass over the rows."""
    if not parts.guarantees:
        return parts
    *earlier, last = parts.guarantees
    last = replace(last, digest=digest_of(parts, ordered=last.order_kept))
    return replace(parts, guarantees=(*earlier, last))


def still_valid(
    guarantees: tuple[Guarantee, ...], parts: Parts, file: str, same_bytes: bool | None
) -> tuple[Guarantee, ...]:
    """Those of rows that were read. `same_bytes` is known if they lay in a file beside the rows."""
    if not guarantees:
        return ()
    *earlier, last = guarantees
    if last.rows not in (None, parts.row_count):
        change = f"has {parts.row_count:,} rows, but its Guarantee was given for {last.rows:,}"
    elif same_bytes or (same_bytes is None and last.digest is None):
        change = None
    else:
        edited = last.digest != digest_of(parts, ordered=last.order_kept)
        change = "has changed since its Guarantee was given" if edited else None
    if change is None:
        return (*earlier, replace(last, digest=None))
    notify(f"{file} {change}. The Guarantee no longer holds, and is withdrawn.")
    return ()
