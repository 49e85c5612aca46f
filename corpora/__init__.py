"""Documents and the files that hold them."""

from corpora.document import Document, Span
from corpora.files.reading import read
from corpora.files.writing import write
from corpora.scoring import score

__all__ = ["Document", "Span", "read", "score", "write"]
