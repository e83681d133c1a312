"""Questions and releases on a ledger's budget."""
