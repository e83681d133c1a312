"""Privacy-preserving data mining for people who use WEKA."""

from weka_ppdm.formats.io import read, write
from weka_ppdm.table import Table

__all__ = ["Table", "read", "write"]
