"""Queries over the index of facts. Whoever writes to it holds the project's lock."""
