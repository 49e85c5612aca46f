"""Parsing JSON within the limits, a line or a record at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import ijson

from corpora.errors import UserError
from corpora.files import limits
from corpora.files.sources import Source

# JSON may spend twelve characters on one.
_LONGEST_VALUE = 12 * limits.DOCUMENT_CHARACTERS
_LONGEST_KEY = 10_000
_LARGEST_PIECE = 1 << 21
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def parse_json(text: str) -> Any:
    if text.count(",") + text.count("[") + text.count("{") > limits.JSON_VALUES:
        _check_size(text)
    try:
        # pandas writes NaN for an empty cell.
        value = json.loads(text, parse_constant=lambda _: None)
        check_value(value, surrogates="\\ud" in text or "\\uD" in text)
    except RecursionError:
        raise limits.too_deep() from None
    except json.JSONDecodeError as error:
        raise UserError(f"this is not valid JSON ({error.msg} at column {error.colno}).") from None
    except UserError:
        raise
    except ValueError:
        raise UserError("a number has too many digits.") from None
    return value


def _check_size(text: str) -> None:
    """Count a line's values before they take memory."""
    bare = _STRING.sub("0", text, count=2 * limits.JSON_VALUES)
    if bare.count(",") + bare.count("[") + bare.count("{") > limits.JSON_VALUES:
        raise limits.too_large(limits.JSON_VALUES, "values")


def check_value(value: Any, *, surrogates: bool = False) -> None:
    limits.check_nesting([value])
    if surrogates:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise UserError("a string holds half of a surrogate pair, which is not a character.") from None


class _Events:
    """The parser's events for a stream of text, within the limits on one record."""

    def __init__(self, stream: IO[str], step: int) -> None:
        self._stream, self._step = stream, step
        self._bytes = self._values = 0
        # How much has been read since the last event, all of which is one string or number.
        self._pending = 0

    def start_record(self) -> None:
        self._bytes = self._values = 0

    def read(self, size: int) -> bytes:
        # The parser scans an unfinished string from its start again for every piece, so the pieces grow.
        text = self._stream.read(size and min(max(self._step, self._pending), _LARGEST_PIECE))
        piece = text.encode(errors="replace")
        self._pending += len(text)
        self._bytes += len(piece)
        if self._pending > _LONGEST_VALUE:
            limits.check_length(self._pending)
        if self._bytes > limits.RECORD_BYTES:
            raise limits.too_large(limits.RECORD_BYTES, "bytes")
        return piece

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        depth = 0
        for event in ijson.basic_parse(self, multiple_values=True, use_float=True):
            self._pending, kind = 0, event[0]
            if kind == "end_map" or kind == "end_array":
                depth -= 1
            elif kind != "map_key":
                depth += kind == "start_map" or kind == "start_array"
                self._values += 1
                if depth > limits.NESTING:
                    raise limits.too_deep()
                if self._values > limits.JSON_VALUES:
                    raise limits.too_large(limits.JSON_VALUES, "values")
            elif len(event[1]) > _LONGEST_KEY:
                raise UserError(f"a key is longer than the limit of {_LONGEST_KEY:,} characters.")
            yield event


def stream_json(source: Source, prefix: str) -> Iterator[Any]:
    """Yield the values at an ijson prefix, from every top-level value of the file."""
    with source.stream() as stream, source.at(None):
        events = _Events(stream, 8192)
        try:
            for value in ijson.items(ijson.parse(iter(events)), prefix):
                events.start_record()
                yield value
        except ijson.JSONError as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise UserError(f"this is not valid JSON, or is cut short ({reason}).") from None


def is_array(source: Source) -> bool:
    return source.head().lstrip().startswith("[")


def first_keys(source: Source) -> set[str]:
    """The keys of the file's first object, as far as the first one that settles its format."""
    keys: set[str] = set()
    depth = 0
    with suppress(ijson.JSONError, UnicodeError, UserError):
        events = _Events(io.StringIO(source.head(1 << 20)), 512)
        for event, value in islice(events, is_array(source), None):
            depth += event.startswith("start_") - event.startswith("end_")
            if event == "map_key" and depth == 1:
                keys.add(value)
            if not 0 < depth <= limits.NESTING or keys & {"documents", "PubTator3", "spans"}:
                break
    return keys


def dump_json(value: Any) -> str:
    """One line of JSON, even for tools that also end a line at Unicode's other separators."""
    line = json.dumps(value, ensure_ascii=False)
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
