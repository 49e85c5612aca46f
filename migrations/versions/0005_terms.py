"""Rulings on a term's concepts, forgotten lessons, and editions of a model's suggestions."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("terms", sa.Column("concepts", sa.JSON(), nullable=True))
    op.add_column("lessons", sa.Column("forgotten", sa.Boolean(), server_default=sa.false(), nullable=False))
    # Release 0.1.0 ignored every vote on a forgotten term, so those terms start afresh from here.
    op.execute(
        "UPDATE lessons SET forgotten = TRUE WHERE EXISTS (SELECT 1 FROM terms WHERE ruling = 'forgotten' "
        "AND terms.project_id = lessons.project_id AND terms.key = lessons.key AND terms.label = lessons.label)"
    )
    op.execute("UPDATE terms SET evidence = '{}' WHERE ruling = 'forgotten'")
    op.create_table(
        "editions",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("model_version", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_editions_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "model_version", name=op.f("pk_editions")),
    )
