"""A project's types of relation, and the relations that an annotation lost with a mention."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("projects", sa.Column("relation_types", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("revisions", sa.Column("lost_relations", sa.JSON(none_as_null=True), nullable=True))
