"""Plans: from a raw export to an audited release and its report."""
