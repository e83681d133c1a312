"""Dates by the patterns of Java's SimpleDateFormat."""

from weka_ppdm.formats.dates.pattern import DEFAULT_PATTERN, DatePattern

__all__ = ["DEFAULT_PATTERN", "DatePattern"]
