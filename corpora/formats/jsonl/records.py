"""The JSON form of a document, which JSONL files and the database hold."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

from corpora.document import Candidate, Document, Passage, Relation, Span
from corpora.errors import UserError

T = TypeVar("T")

_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
# The names that other tools give to the two ends of a relation.
_ENDS = (
    ("from", "to"),
    ("from_id", "to_id"),
    ("source", "target"),
    ("head", "tail"),
    ("arg1", "arg2"),
    ("subject", "object"),
)


def to_json(document: Document) -> dict[str, Any]:
    """The JSON form of a document. Empty parts are left out, except `spans`."""
    record: dict[str, Any] = {} if document.id is None else {"id": document.id}
    record |= {"text": document.text, "spans": [span_to_json(span) for span in document.spans]}
    if document.labels is not None:
        record["labels"] = list(document.labels)
    return record | _present(
        split=document.split,
        passages=[_passage_to_json(passage) for passage in document.passages],
        relations=[_relation_to_json(relation) for relation in document.relations],
        meta=dict(document.meta),
    )


def span_to_json(span: Span) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "label": span.label} | _present(
        id=span.id,
        fragments=[list(fragment) for fragment in span.fragments],
        concepts=list(span.concepts),
        candidates=[{"id": c.id} | _present(name=c.name or None, score=c.score) for c in span.candidates],
        score=span.score,
        attributes=dict(span.attributes),
        provenance=dict(span.provenance),
    )


def _passage_to_json(passage: Passage) -> dict[str, Any]:
    implied = _implied_extent(passage.extra) == (passage.start, passage.end)
    extent = {} if implied else {"start": passage.start, "end": passage.end}
    return {
        **extent,
        **_present(type=passage.type or None, attributes=dict(passage.attributes)),
        **passage.extra,
    }


def _relation_to_json(relation: Relation) -> dict[str, Any]:
    known = _present(
        id=relation.id,
        type=None if relation.type == relation.extra.get("label", "") else relation.type,
        arguments=None
        if relation.arguments == _implied_arguments(relation.extra)
        else list(relation.arguments),
        attributes=dict(relation.attributes),
    )
    return {**known, **relation.extra}


def changed_fields(wanted: Mapping[str, Any], plain: Mapping[str, Any]) -> dict[str, Any]:
    """The fields to lay over the JSON form `plain` for it to read as `wanted`."""
    return {key: wanted.get(key) for key in {**wanted, **plain} if wanted.get(key) != plain.get(key)}


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def from_json(record: Mapping[str, Any]) -> Document:
    """Read the JSON form. A document's unknown keys join its `meta`, and a span's join its `attributes`."""
    document = unchecked_document(json_object(record, "a document"))
    for span in document.spans:
        if not all(0 <= start < end <= len(document.text) for start, end in span.extents):
            raise UserError(f"the span {span.start}-{span.end} is not a stretch of its text.")
    return document


def unchecked_document(fields: dict[str, Any]) -> Document:
    """Like `from_json`, for a caller that checks the spans against the text itself. It consumes `fields`."""
    text = _need(fields, "text", str, "a document")
    labels = _take(fields, "labels", list)
    return Document(
        text,
        id=_take_id(fields),
        spans=tuple(map(span_from_json, _take(fields, "spans", list) or ())),
        labels=None if labels is None else _strings(labels, "labels"),
        split=_take(fields, "split", str),
        passages=tuple(_passage(passage, len(text)) for passage in _take(fields, "passages", list) or ()),
        relations=tuple(map(_relation, _take(fields, "relations", list) or ())),
        meta=_merged(fields, "meta"),
    )


def span_from_json(record: Any) -> Span:
    fields = json_object(record, "a span")
    start, end = _need(fields, "start", int, "a span"), _need(fields, "end", int, "a span")
    label = _need(fields, "label", str, "a span")
    if not label.strip():
        raise UserError(f"the span {start}-{end} has an empty label.")
    fields.pop("text", None)
    return Span(
        start,
        end,
        label,
        id=_take_id(fields),
        fragments=_fragments(_take(fields, "fragments", list) or [], start, end),
        concepts=_strings(_take(fields, "concepts", list) or [], "concepts"),
        candidates=tuple(map(_candidate, _take(fields, "candidates", list) or ())),
        score=_take_score(fields),
        provenance=_take(fields, "provenance", dict) or {},
        attributes=_merged(fields, "attributes"),
    )


def _fragments(pairs: list[Any], start: int, end: int) -> tuple[tuple[int, int], ...]:
    if not all(isinstance(pair, list | tuple) and [type(n) for n in pair] == [int, int] for pair in pairs):
        raise UserError("'fragments' must be a list of [start, end] pairs.")
    if pairs and (min(pair[0] for pair in pairs), max(pair[1] for pair in pairs)) != (start, end):
        raise UserError(f"the span {start}-{end} must start and end where its fragments do.")
    return tuple((pair[0], pair[1]) for pair in pairs)


def _candidate(record: Any) -> Candidate:
    fields = json_object(record, "a candidate")
    candidate = Candidate(_take_id(fields) or "", _take(fields, "name", str) or "", _take_score(fields))
    if fields or not candidate.id:
        raise UserError("a candidate has an 'id' and, at most, a 'name' and a 'score'.")
    return candidate


def _passage(record: Any, length: int) -> Passage:
    fields = json_object(record, "a passage")
    implied = None if "start" in fields else _implied_extent(fields)
    start, end = implied or (_need(fields, "start", int, "a passage"), _need(fields, "end", int, "a passage"))
    if not 0 <= start <= end <= length:
        raise UserError(
            f"the passage {start}-{end} is not a stretch of the text, which has {length} characters."
        )
    kind, attributes = _take(fields, "type", str) or "", _take(fields, "attributes", dict) or {}
    return Passage(start, end, kind, attributes=attributes, extra=fields)


def _implied_extent(fields: Mapping[str, Any]) -> tuple[int, int] | None:
    offset, text = fields.get("offset"), fields.get("text")
    length = fields.get("length", len(text) if isinstance(text, str) else None)
    return (offset, offset + length) if isinstance(offset, int) and isinstance(length, int) else None


def _relation(record: Any) -> Relation:
    fields = json_object(record, "a relation")
    kind = _take(fields, "type", str) or (label if isinstance(label := fields.get("label"), str) else "")
    listed = fields.get("arguments")
    if isinstance(listed, list) and all(isinstance(argument, str | int) for argument in listed):
        arguments = tuple(map(str, fields.pop("arguments")))
    else:
        arguments = _implied_arguments(fields)
    id, attributes = _take_id(fields), _take(fields, "attributes", dict) or {}
    return Relation(kind, arguments, id=id, attributes=attributes, extra=fields)


def _implied_arguments(fields: Mapping[str, Any]) -> tuple[str, ...]:
    choices = [[fields.get(key) for key in keys] for keys in _ENDS] + [
        fields.get("spans"),
        fields.get("args"),
    ]
    for ends in choices:
        if isinstance(ends, list) and all(isinstance(end, str | int) for end in ends):
            return tuple(map(str, ends))
    return ()


def json_object(record: Any, what: str) -> dict[str, Any]:
    if not isinstance(record, Mapping):
        raise UserError(f"{what} must be a JSON object.")
    return dict(record)


def _take(fields: dict[str, Any], key: str, kind: type[T]) -> T | None:
    value = fields.pop(key, None)
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or (isinstance(value, kind) and not isinstance(value, bool)):
        return value
    raise UserError(f"'{key}' must be {_KINDS[kind]}.")


def _need(fields: dict[str, Any], key: str, kind: type[T], what: str) -> T:
    value = _take(fields, key, kind)
    if value is None:
        raise UserError(f"{what} needs '{key}'.")
    return value


def _take_id(fields: dict[str, Any]) -> str | None:
    return str(fields.pop("id")) if type(fields.get("id")) is int else _take(fields, "id", str)


def _take_score(fields: dict[str, Any]) -> float | None:
    score = fields.pop("score", None)
    if score is None or type(score) is int or (isinstance(score, float) and math.isfinite(score)):
        return score
    raise UserError("'score' must be a number.")


def _strings(values: list[Any], key: str) -> tuple[str, ...]:
    if not all(isinstance(value, str) for value in values):
        raise UserError(f"'{key}' must be a list of strings.")
    return tuple(values)


def _merged(unknown: dict[str, Any], key: str) -> dict[str, Any]:
    declared = _take(unknown, key, dict) or {}
    for name in declared.keys() & unknown.keys():
        if declared[name] != unknown[name]:
            raise UserError(f"'{name}' has one value inside '{key}' and another beside it. Rename one.")
    return {**declared, **unknown}
