"""A suggestion's answers about the whole document."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("suggestions", sa.Column("answers", sa.JSON(none_as_null=True), nullable=True))
