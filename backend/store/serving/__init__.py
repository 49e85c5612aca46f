"""Queries over what is suggested for tasks, in what order, and whether it is current."""
