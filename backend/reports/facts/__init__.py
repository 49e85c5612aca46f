"""The table of facts: its rows, its files, and how far to trust it."""
