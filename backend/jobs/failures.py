"""Saying why a job failed, without quoting any document."""

import logging

from sqlalchemy.exc import DatabaseError

from corpora.errors import UserError

log = logging.getLogger(__name__)


def cause(error: Exception) -> str:
    """Only these kinds of message are known to hold no document text."""
    if isinstance(error, DatabaseError):
        return "The database cannot be used: " + str(error.orig).partition("\n")[0]
    return str(error) if isinstance(error, UserError | OSError) else f"Stopped by {type(error).__name__}."


def report(error: Exception) -> None:
    expected = isinstance(error, UserError | OSError | DatabaseError)
    level = logging.WARNING if expected else logging.ERROR
    log.log(level, "A job failed and will be tried again. %s", cause(error), exc_info=not expected and error)
