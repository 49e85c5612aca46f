"""A suggestion's relations and whether it was blind, and what a large project needs in order to refresh lazily."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("suggestions", sa.Column("relations", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("suggestions", sa.Column("blind", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("suggestions", sa.Column("unused_since", sa.DateTime(), nullable=True))
    op.add_column("tasks", sa.Column("unsent_rank", sa.Double(), nullable=True))
    op.add_column("tasks", sa.Column("ahead", sa.Boolean(), server_default=sa.false(), nullable=False))
