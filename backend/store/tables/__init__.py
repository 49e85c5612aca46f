"""The tables. A change here needs a migration."""

from backend.store.tables import (
    adjudications,
    corrections,
    dismissals,
    fact_answers,
    fact_index,
    lessons,
    library,
    mends,
    mention_index,
    pool,
    projects,
    training,
)
from backend.store.tables.base import Base

__all__ = [
    "Base",
    "adjudications",
    "corrections",
    "dismissals",
    "fact_answers",
    "fact_index",
    "lessons",
    "library",
    "mends",
    "mention_index",
    "pool",
    "projects",
    "training",
]
