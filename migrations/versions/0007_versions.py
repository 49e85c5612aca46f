"""What each training learned from, and true reasons for the promotions that nothing had tested."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_UNTESTED = "Not tested: no document is held out yet, so the candidate is promoted on trust."


def upgrade() -> None:
    op.add_column("runs", sa.Column("learned", sa.Text(), nullable=True))
    names = "id", "action", "version", "reason"
    decisions = sa.table("decisions", *map(sa.column, names), sa.column("figures", sa.JSON()))
    runs = sa.table("runs", sa.column("version"), sa.column("detail"))
    for row in op.get_bind().execute(sa.select(decisions).where(decisions.c.action == "promoted")).all():
        if row.figures.get("held_out") == 0:
            op.execute(decisions.update().where(decisions.c.id == row.id).values(reason=_UNTESTED))
            op.execute(runs.update().where(runs.c.version == row.version).values(detail=_UNTESTED))
