"""A project behaves the same whichever release made it."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.drop_column("projects", "made_by")
    projects = sa.table(
        "projects", sa.column("id"), sa.column("settings", sa.JSON), sa.column("hand_settings", sa.JSON)
    )
    connection = op.get_bind()
    # `relations` could be null, which stood for the default.
    for id, *both in connection.execute(sa.select(projects)).all():
        settings, hand_settings = (
            {name: value for name, value in given.items() if (name, value) != ("relations", None)}
            for given in both
        )
        change = projects.update().where(projects.c.id == id)
        connection.execute(change.values(settings=settings, hand_settings=hand_settings))
