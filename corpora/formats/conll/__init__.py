"""CoNLL: a token and its tag on each line, and an empty line after each sentence."""

from corpora.formats.conll.reading import read
from corpora.formats.conll.writing import held_spans, write

__all__ = ["held_spans", "read", "write"]
