"""Documents and the files that hold them."""

from corpora.document import Document, Span

__all__ = ["Document", "Span"]
