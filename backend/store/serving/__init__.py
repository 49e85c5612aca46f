"""Queries that keep the waiting tasks' suggestions in order, current and few."""
