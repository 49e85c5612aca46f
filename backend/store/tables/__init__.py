"""The tables. A change here needs a migration."""

from backend.store.tables import corrections, library, projects, training
from backend.store.tables.base import Base

__all__ = ["Base", "corrections", "library", "projects", "training"]
