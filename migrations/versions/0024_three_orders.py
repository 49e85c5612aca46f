"""The orders `diverse` and `concepts` become `entropy`, from which they were derived."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    projects, connection = (
        sa.table("projects", sa.column("id"), sa.column("settings", sa.JSON)),
        op.get_bind(),
    )
    # `hand_settings` stay, so that Label Studio's repeating them still changes nothing.
    for id, settings in connection.execute(sa.select(projects)).all():
        if settings.get("strategy") in ("diverse", "concepts"):
            change = projects.update().where(projects.c.id == id)
            connection.execute(change.values(settings=settings | {"strategy": "entropy"}))
