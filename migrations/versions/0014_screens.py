"""An annotation says on which screen it was made."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column(
        "annotations", sa.Column("on_page", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
