"""How a project learns: its pool, its terms, its training runs and their models."""
