"""Every target, by its name."""

from scripts.fuzz import foreign, messages, stored, tables, typed

TARGETS = tables.TARGETS | foreign.TARGETS | typed.TARGETS | messages.TARGETS | stored.TARGETS
