"""Parsing JSON within the limits, a line or a record at a time."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import ijson

from corpora.errors import UserError
from corpora.files import limits
from corpora.files.sources import Source


def parse_json(text: str) -> Any:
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


def check_value(value: Any, *, surrogates: bool = False) -> None:
    limits.check_nesting([value])
    if surrogates:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise UserError("a string holds half of a surrogate pair, which is not a character.") from None


class _Utf8:
    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._stream.read(size).encode()


def stream_json(source: Source, prefix: str) -> Iterator[Any]:
    """Yield the values at an ijson prefix, from every top-level value of the file."""
    with source.stream() as stream, source.at(None):
        events = ijson.parse(_Utf8(stream), multiple_values=True, use_float=True, buf_size=8192)
        try:
            yield from ijson.items(_within_depth(events), prefix)
        except ijson.JSONError as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise UserError(f"this is not valid JSON, or is cut short ({reason}).") from None


def _within_depth(events: Iterator[tuple[str, str, Any]]) -> Iterator[tuple[str, str, Any]]:
    depth = 0
    for event in events:
        if event[1] in ("start_map", "start_array"):
            depth += 1
            if depth > limits.NESTING:
                raise limits.too_deep()
        elif event[1] in ("end_map", "end_array"):
            depth -= 1
        yield event


def is_array(source: Source) -> bool:
    return source.head().lstrip().startswith("[")


def first_keys(source: Source) -> set[str]:
    """The keys of the file's first object, as far as the first one that settles its format."""
    keys: set[str] = set()
    depth = 0
    start = source.head(1 << 20)
    with suppress(ijson.JSONError, UnicodeError):
        events = ijson.basic_parse(start.encode(), buf_size=512, multiple_values=True)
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
