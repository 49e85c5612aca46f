"""What an installation keeps: the database, and the files of models and vectors."""

from backend.store.store import Store

__all__ = ["Store"]
