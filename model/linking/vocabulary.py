"""Moved to `model.vocabularies`."""

from model.vocabularies import Vocabulary, vocabulary_file

__all__ = ["Vocabulary", "vocabulary_file"]
