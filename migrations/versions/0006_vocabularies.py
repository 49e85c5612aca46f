"""Vocabularies as shared indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "vocabularies",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("claimed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name=op.f("pk_vocabularies")),
    )
    op.create_table(
        "model_vocabularies",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("version", "hash", name=op.f("pk_model_vocabularies")),
    )
    op.add_column("dictionaries", sa.Column("vocabulary", sa.Text(), nullable=True))
