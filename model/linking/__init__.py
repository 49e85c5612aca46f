"""Concept linking: which concept of a vocabulary or a corpus a span stands for. It needs no torch."""

from model.linking.candidates.annotated import AnnotatedMentions
from model.linking.linker import Linker, blank_linker, learn_links, without_concepts

__all__ = ["AnnotatedMentions", "Linker", "blank_linker", "learn_links", "without_concepts"]
