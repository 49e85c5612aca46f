"""More about terms, and audit findings that were dismissed."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
