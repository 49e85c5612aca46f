"""Queries over pools."""
