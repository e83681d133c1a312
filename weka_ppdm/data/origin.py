"""What a reader knows of a table's file, beyond its values. It is never stored."""

from dataclasses import dataclass

from weka_ppdm.support.readers import EVERYONE, Readers


@dataclass(frozen=True, kw_only=True)
class Origin:
    readers: Readers = EVERYONE
