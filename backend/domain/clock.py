"""The time by which work is stamped."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
