"""Queries over guidelines and mends."""
