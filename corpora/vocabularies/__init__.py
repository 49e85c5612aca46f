"""Concepts with their names, and the files that list them."""
