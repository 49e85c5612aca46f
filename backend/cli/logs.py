"""Logs of the long-running commands: a JSON object a line, or plain lines on a terminal."""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[1]:
            # An exception's own message may quote a document, so only its type and frames are kept.
            entry["error"] = type(record.exc_info[1]).__name__
            entry["traceback"] = traceback.format_tb(record.exc_info[2])
        if not sys.stderr.isatty():
            return json.dumps(entry)
        frames = "".join(traceback.format_tb(record.exc_info[2])) if record.exc_info else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {record.getMessage()} {entry.get('error', '')}\n{frames}".strip()


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    # Libraries log requests and statements when told to say more, and those hold texts and tokens.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("backend").setLevel(level)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    logging.captureWarnings(True)
    # Python's own report of a crash would print the exception's message.
    sys.excepthook = lambda _, error, __: _crashed(error)
    threading.excepthook = lambda crash: _crashed(crash.exc_value)


def _crashed(error: BaseException | None) -> None:
    logging.getLogger(__name__).critical("Stopped by an unexpected error.", exc_info=error)
