"""brat's standoff files."""

from corpora.formats.brat.reading import read
from corpora.formats.brat.writing import write

__all__ = ["read", "write"]
