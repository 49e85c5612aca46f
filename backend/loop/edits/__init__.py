"""Comparing what a curator submitted with what they were shown, and one version of a text with another."""
