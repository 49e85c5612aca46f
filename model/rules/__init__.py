"""Rules on plain text, which need no network: abbreviations and negation."""
