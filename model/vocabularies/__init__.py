"""The vocabulary index: looking up ids and names, and finding names in a text."""

from model.vocabularies.lookup import LabelVocabularies
from model.vocabularies.shipped import shipped_vocabularies
from model.vocabularies.vocabulary import Vocabulary, vocabulary_file

__all__ = ["LabelVocabularies", "Vocabulary", "shipped_vocabularies", "vocabulary_file"]
