"""Rulings hold in any letter case, and forgetting is kept apart from pins and blocks."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("terms", sa.Column("spelling", sa.Text(), nullable=True))
    op.add_column("terms", sa.Column("forgotten", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.execute(
        "UPDATE terms SET forgotten = TRUE WHERE ruling = 'forgotten' OR EXISTS (SELECT 1 FROM lessons "
        "WHERE lessons.forgotten AND terms.project_id = lessons.project_id AND terms.key = lessons.key "
        "AND terms.label = lessons.label)"
    )
    op.execute("UPDATE terms SET ruling = NULL WHERE ruling = 'forgotten'")
    # A pin on "ALL" must not begin to suggest "all".
    op.execute(
        "UPDATE terms SET spelling = text WHERE key <> lower(key) "
        "AND (ruling IS NOT NULL OR CAST(concepts AS TEXT) LIKE '%\"blocked\"%')"
    )
