"""Concept linking: which concept of a vocabulary or a corpus a span stands for. It needs no torch."""

from model.linking.learning import learn_links
from model.linking.linker import Linker
from model.linking.lookup import LabelVocabularies
from model.linking.shipped import shipped_vocabularies
from model.linking.vocabulary import Vocabulary, vocabulary_file

__all__ = [
    "LabelVocabularies",
    "Linker",
    "Vocabulary",
    "learn_links",
    "shipped_vocabularies",
    "vocabulary_file",
]
