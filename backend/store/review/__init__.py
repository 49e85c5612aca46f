"""Queries for the lead: who did what, and what the lead decided or dismissed."""
