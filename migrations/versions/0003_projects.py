"""More about each project and its annotations."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("projects", sa.Column("made_by", sa.Text(), server_default="0.1.0", nullable=False))
    op.add_column("projects", sa.Column("required_overlap", sa.Integer(), server_default="1", nullable=False))
    op.add_column("projects", sa.Column("curator_names", sa.JSON(none_as_null=True)))
    op.add_column("revisions", sa.Column("updated_by", sa.Text()))
    op.add_column("revisions", sa.Column("created_at", sa.DateTime()))
    op.add_column("annotations", sa.Column("lost", sa.Text()))
