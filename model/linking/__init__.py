"""Concept linking: which concept of a vocabulary or a corpus a span stands for. It needs no torch."""

from model.linking.learning import learn_links
from model.linking.linker import Linker

__all__ = ["Linker", "learn_links"]
