"""More about each project and its annotations."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("projects", sa.Column("made_by", sa.Text(), server_default="0.1.0", nullable=False))
