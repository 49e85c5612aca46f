"""More about each project and its annotations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("projects", sa.Column("made_by", sa.Text(), server_default="0.1.0", nullable=False))
    op.add_column("projects", sa.Column("required_overlap", sa.Integer(), server_default="1", nullable=False))
    optional: dict[str, dict[str, sa.types.TypeEngine[Any]]] = {
        "projects": {
            "curator_names": sa.JSON(none_as_null=True),
            "listened_at": sa.DateTime(),
            "gap_since": sa.DateTime(),
            "gap_until": sa.DateTime(),
            "refusal": sa.Text(),
            "mended": sa.JSON(none_as_null=True),
        },
        "revisions": {
            "span_labels": sa.Text(),
            "updated_by": sa.Text(),
            "created_at": sa.DateTime(),
            "task_created_at": sa.DateTime(),
            "task_updated_at": sa.DateTime(),
            "concepts_editable": sa.Boolean(),
        },
        "annotations": {"missed_at": sa.DateTime(), "lost": sa.Text()},
    }
    for table, columns in optional.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    op.create_index(
        "ix_revisions_concepts_editable_project_id", "revisions", ["concepts_editable", "project_id"]
    )
