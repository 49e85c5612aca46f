"""Queries over training runs and the model versions that they make."""
