"""An imported model records the terms and settings that it brought to its project."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("models", sa.Column("brought", sa.JSON(none_as_null=True), nullable=True))
