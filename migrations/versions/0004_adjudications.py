"""Each decision points at the regions that it kept, so that it follows them when they are read again."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ADJUDICATIONS = sa.table(
    "adjudications", sa.column("id"), sa.column("settles", sa.JSON), sa.column("marks", sa.JSON)
)
_REVISIONS = sa.table("revisions", sa.column("id"), sa.column("marks", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    for id, settles, marks in connection.execute(sa.select(_ADJUDICATIONS)).all():
        seen = connection.execute(sa.select(_REVISIONS).where(_REVISIONS.c.id.in_(settles))).all()
        regions: dict[object, list[tuple[int, str | None]]] = {}
        for revision_id, own in seen:
            for span in own.get("spans", ()):
                regions.setdefault(_identity(span), []).append((revision_id, span.get("id")))
        sources = [regions.get(_identity(span), []) for span in marks["spans"]]
        change = sa.update(_ADJUDICATIONS).where(_ADJUDICATIONS.c.id == id)
        connection.execute(change.values(marks=marks | {"sources": sources}))


def _identity(span: dict[str, Any]) -> object:
    return span["start"], span["end"], span["label"], frozenset(span.get("concepts", ()))
