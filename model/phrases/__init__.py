"""Ranking the phrases of some texts by their likeness to a few seeds, which is known as set expansion."""
