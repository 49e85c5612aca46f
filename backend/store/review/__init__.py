"""Queries over the review of curators' work: decisions, dismissed findings, and who has done what."""
