"""Storing what curators decide, and resolving it into gold."""
