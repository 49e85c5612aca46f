"""The pages of a project's terms, and of the ways to find more."""
