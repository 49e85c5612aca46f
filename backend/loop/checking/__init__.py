"""Checking a random sample of predicted facts, to know their precision."""
