"""The table of curators' answers about predicted facts."""

from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from backend.store.tables.base import Base, Big, Created, Key, Owner


class FactAnswerRow(Base):
    __tablename__ = "fact_answers"
    __table_args__ = (UniqueConstraint("project_id", "lot", "curator"),)

    id: Mapped[Key]
    project_id: Mapped[Owner]
    lot: Mapped[Big]
    curator: Mapped[str]
    verdict: Mapped[str]
    # The fact's document, pair and doubt, which outlast its tagging here.
    fact: Mapped[dict[str, Any]]
    tagging: Mapped[str]
    version: Mapped[str]
    made_at: Mapped[Created]
