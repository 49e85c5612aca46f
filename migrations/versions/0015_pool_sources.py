"""The file or search that each shard of a pool came from."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("pool_shards", sa.Column("source", sa.Text(), nullable=True))
