"""Mending finished work by a rule, and holding all work to the guidelines."""
