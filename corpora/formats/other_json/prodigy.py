"""Prodigy's examples. Only what a person accepted is gold."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.repeats import superseded

Records = Iterator[tuple[int | str, Any]]

_ANSWERS = ("accept", "reject", "ignore")
# The screens that ask yes or no about given spans, and so say nothing about the rest of the text.
_BINARY_VIEWS = ("ner", "spans")
_TOKEN_KEYS = ("token_start", "token_end", "answer", "input_hash", "_input_hash")


def is_example(record: Any) -> bool:
    return isinstance(record, dict) and record.get("answer") in _ANSWERS


def accepted_records(source: Source, options: ReadOptions, records: Callable[[Source], Records]) -> Records:
    """The file's records, less the examples that were rejected, ignored, or annotated again later."""
    earlier: set[int] | None = None
    notes: Counter[str] = Counter()
    for number, (where, record) in enumerate(records(source), 1):
        if is_example(record):
            if earlier is None:
                earlier = superseded(_key_and_time(other) for _, other in records(source))
            if record["answer"] != "accept":
                notes["were rejected or ignored in Prodigy, and are left out"] += 1
                continue
            if number in earlier:
                notes["are left out, since the same text was annotated again later"] += 1
                continue
            if record.get("_view_id") in _BINARY_VIEWS:
                notes["only confirm a suggested span, so they teach no label"] += 1
        yield where, record
    for note, examples in notes.items():
        options.warn(f"{source.name}: {examples} example(s) {note}.")


def _key_and_time(record: Any) -> tuple[str | None, str]:
    if not is_example(record) or record["answer"] != "accept" or record.get("_view_id") in _BINARY_VIEWS:
        return None, ""
    key = f"{record['_input_hash']} {hash(str(record.get('text')))}" if "_input_hash" in record else None
    return key, str(record.get("_timestamp", "")).rjust(20)


def as_own(record: dict[str, Any]) -> dict[str, Any]:
    fields = {key: value for key, value in record.items() if key not in ("tokens", "answer")}
    spans = [
        {key: value for key, value in span.items() if key not in _TOKEN_KEYS}
        for span in record.get("spans") or ()
        if span.get("answer", "accept") == "accept"
    ]
    relations = [_relation(relation, spans) for relation in record.get("relations") or ()]
    partial: dict[str, Any] = {"labels": []} if record.get("_view_id") in _BINARY_VIEWS else {}
    return fields | partial | {"spans": spans, "relations": relations}


def _relation(relation: dict[str, Any], spans: list[dict[str, Any]]) -> dict[str, Any]:
    """One that ends on a token outside any span is kept as it came, with no arguments."""
    arguments = []
    for end in (relation.get("head_span") or {}, relation.get("child_span") or {}):
        for number, span in enumerate(spans, 1):
            if all(span.get(key) == end.get(key) for key in ("start", "end")):
                arguments.append(span.setdefault("id", f"T{number}"))
                break
    drawn = {"type": relation.get("label"), "arguments": arguments, "drawn": True}
    return drawn if len(arguments) == 2 else relation
