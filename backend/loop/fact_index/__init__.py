"""The index of a project's facts: the curated ones, and those predicted for its pool."""
