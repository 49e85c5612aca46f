"""What a user may choose about reading, as every reader receives it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

Warn = Callable[[str], None]


def log_warning(message: str) -> None:
    logging.getLogger("corpora").warning("%s", message)


def ignore_warning(message: str) -> None:
    """Tell nobody."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    lines: bool = False
    skip_mismatches: bool = False
    # Warnings may be logged, so they never quote a document.
    warn: Warn = log_warning
    _said: set[str] = field(default_factory=set, init=False, repr=False)

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.warn(message)
