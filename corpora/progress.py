"""How long work reports its progress, without knowing who is watching."""

from collections.abc import Callable

# Called with what is being done, the steps finished, and the steps in all when that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report to nobody."""
