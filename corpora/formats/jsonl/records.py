"""The JSON form of a document, which JSONL files and the database hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora.document import Candidate, Document, Passage, Relation, Span, answers_in_meta
from corpora.entities import entities_of
from corpora.errors import UserError
from corpora.formats.jsonl.schema import checked_document, checked_span

DRAWN = "drawn"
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
    if document.relation_types is not None:
        record["relation_types"] = list(document.relation_types)
    return record | _present(
        split=document.split,
        passages=[_passage_to_json(passage) for passage in document.passages],
        relations=_relations_to_json(document) if document.relations else None,
        meta=dict(answers_in_meta(document).meta),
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


def _relations_to_json(document: Document) -> list[dict[str, Any]]:
    """A relation says whether it is drawn only where its arguments would be taken otherwise."""
    looks_drawn = _looks_drawn(document.spans, document.relations)
    return [
        _relation_to_json(relation)
        | ({} if relation.drawn == looks_drawn(relation) else {DRAWN: relation.drawn})
        for relation in document.relations
    ]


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


def with_fields(document: Document, fields: Mapping[str, Any] | None) -> Document:
    """The document with what `changed_fields` gave for it."""
    return from_json(to_json(document) | dict(fields)) if fields else document


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def from_json(record: Mapping[str, Any]) -> Document:
    """Read the JSON form. A document's unknown keys join its `meta`, and a span's join its `attributes`."""
    document = unchecked_document(record)
    for span in document.spans:
        if not all(0 <= start < end <= len(document.text) for start, end in span.extents):
            raise UserError(f"the span {span.start}-{span.end} is not a stretch of its text.")
    return document


def unchecked_document(record: Mapping[str, Any]) -> Document:
    """Like `from_json`, for a caller that checks the spans against the text itself."""
    fields = checked_document(record)
    text = fields.pop("text")
    spans = tuple(map(_span, fields.pop("spans", None) or ()))
    return Document(
        text,
        id=fields.pop("id", None),
        spans=spans,
        labels=fields.pop("labels", None),
        split=fields.pop("split", None),
        passages=tuple(_passage(passage, len(text)) for passage in fields.pop("passages", None) or ()),
        relations=_relations(fields.pop("relations", None) or (), spans, text),
        relation_types=fields.pop("relation_types", None),
        meta=_merged(fields, "meta"),
    )


def span_from_json(record: Any) -> Span:
    return _span(checked_span(record))


def _span(fields: dict[str, Any]) -> Span:
    start, end, label = fields.pop("start"), fields.pop("end"), fields.pop("label")
    if not label.strip():
        raise UserError(f"the span {start}-{end} has an empty label.")
    fragments = fields.pop("fragments", None) or ()
    if fragments and (min(pair[0] for pair in fragments), max(pair[1] for pair in fragments)) != (start, end):
        raise UserError(f"the span {start}-{end} must start and end where its fragments do.")
    fields.pop("text", None)
    candidates = fields.pop("candidates", None) or ()
    if not all(candidate["id"] for candidate in candidates):
        raise UserError("a candidate needs 'id'.")
    return Span(
        start,
        end,
        label,
        id=fields.pop("id", None),
        fragments=fragments,
        concepts=fields.pop("concepts", None) or (),
        candidates=tuple([Candidate(c["id"], c.get("name") or "", c.get("score")) for c in candidates]),
        score=fields.pop("score", None),
        provenance=fields.pop("provenance", None) or {},
        attributes=_merged(fields, "attributes"),
    )


def _passage(fields: dict[str, Any], length: int) -> Passage:
    implied = None if "start" in fields else _implied_extent(fields)
    start, end = implied or (fields.pop("start", None), fields.pop("end", None))
    if start is None or end is None:
        raise UserError(f"a passage needs '{'start' if start is None else 'end'}'.")
    if not 0 <= start <= end <= length:
        raise UserError(
            f"the passage {start}-{end} is not a stretch of the text, which has {length} characters."
        )
    kind, attributes = fields.pop("type", None) or "", fields.pop("attributes", None) or {}
    return Passage(start, end, kind, attributes=attributes, extra=fields)


def _implied_extent(fields: Mapping[str, Any]) -> tuple[int, int] | None:
    offset, text = fields.get("offset"), fields.get("text")
    length = fields.get("length", len(text) if isinstance(text, str) else None)
    return (offset, offset + length) if isinstance(offset, int) and isinstance(length, int) else None


def _relations(records: Sequence[dict[str, Any]], spans: Sequence[Span], text: str) -> tuple[Relation, ...]:
    """A file need not say whether `arguments` are span ids or entities. This is where that is settled."""
    if not records:
        return ()
    stated = [record.pop(DRAWN) if isinstance(record.get(DRAWN), bool) else None for record in records]
    relations = list(map(_relation, records))
    looks_drawn, by_id = _looks_drawn(spans, relations), {span.id: span for span in spans}
    concepts = {concept for span in spans for concept in span.concepts}

    def entity(id: str) -> str:
        """A span's id that stands beside a concept's means that span's entities."""
        is_span = id in by_id and id not in concepts
        return "|".join(each.spelling for each in entities_of(by_id[id], text)) if is_span else id

    def settled(relation: Relation, drawn: bool | None) -> Relation:
        if drawn is None and not looks_drawn(relation):
            return replace(relation, arguments=tuple(map(entity, relation.arguments)))
        return replace(relation, drawn=drawn is not False)

    return tuple(map(settled, relations, stated))


def _looks_drawn(spans: Sequence[Span], relations: Sequence[Relation]) -> Callable[[Relation], bool]:
    """BioC numbers its spans, and genes' ids are numbers too. Arguments that could all be either are concepts."""
    ids = {span.id for span in spans} | {relation.id for relation in relations}
    concepts = {concept for span in spans for concept in span.concepts}

    def looks_drawn(relation: Relation) -> bool:
        named = set(relation.arguments)
        return bool(named & ids) and not named <= concepts and not (named - ids) & concepts

    return looks_drawn


def _relation(fields: dict[str, Any]) -> Relation:
    kind = fields.pop("type", None) or (label if isinstance(label := fields.get("label"), str) else "")
    listed = fields.get("arguments")
    if isinstance(listed, list) and all(isinstance(argument, str | int) for argument in listed):
        arguments = tuple(map(str, fields.pop("arguments")))
    else:
        arguments = _implied_arguments(fields)
    id, attributes = fields.pop("id", None), fields.pop("attributes", None) or {}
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


def _merged(unknown: dict[str, Any], key: str) -> dict[str, Any]:
    declared = unknown.pop(key, None) or {}
    for name in declared.keys() & unknown.keys():
        if declared[name] != unknown[name]:
            raise UserError(f"'{name}' has one value inside '{key}' and another beside it. Rename one.")
    return {**declared, **unknown}
