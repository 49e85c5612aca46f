"""Moved to `model.linking.candidates.species`."""

from model.linking.candidates.species import TextSpecies

__all__ = ["TextSpecies"]
