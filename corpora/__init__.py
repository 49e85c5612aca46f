"""Documents and the files that hold them."""

from corpora.document import Document, Span
from corpora.reading import read
from corpora.scoring import score
from corpora.writing import write

__all__ = ["Document", "Span", "read", "score", "write"]
