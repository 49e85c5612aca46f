"""Word and sense vectors: trained from text, or imported from published files."""

from model.vectors.importing import import_vectors
from model.vectors.table import Vectors
from model.vectors.training import train_vectors

__all__ = ["Vectors", "import_vectors", "train_vectors"]
