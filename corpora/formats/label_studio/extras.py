"""Fields of a span that a region has no place for. They travel in its `meta`, which Label Studio keeps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corpora.concepts import verdict_of, with_verdict
from corpora.document import Span
from corpora.formats.jsonl.records import changed_fields, span_from_json, span_to_json
from corpora.formats.label_studio.concept_boxes import read_verdict
from corpora.formats.label_studio.items import Item, concept_lines, details_by_region, is_concept_box, mark_of
from corpora.formats.label_studio.regions import trimmed


def span_extras(span: Span, text: str, *, boxed: bool) -> dict[str, Any]:
    """What `restore_spans` needs. `boxed` says that the span's ids are written in a concept box as well."""
    score = span.score if span.score is not None and 0 <= span.score <= 1 else None
    plain = Span(span.start, span.end, span.label, id=span.id, score=score)
    fields = changed_fields(span_to_json(span), span_to_json(plain))
    if not fields and trimmed(text, span.start, span.end) == (span.start, span.end):
        return {}
    extras: dict[str, Any] = {"of": [span.start, span.end, span.label], "fields": fields}
    return extras | {"boxed": True} if boxed and verdict_of(span) else extras


def restore_spans(spans: Sequence[Span], result: Sequence[Item], *, boxes_shown: bool) -> tuple[Span, ...]:
    """Give spans the fields that they were written with, unless a curator has since moved or relabelled them.

    `boxes_shown` says that the screen had a concept box, so that one which is gone was cleared.
    """
    marks = {str(item.get("id")): mark_of(item) for item in result if item.get("type") == "labels"}
    boxed = {id for id, items in details_by_region(result).items() if any(map(is_concept_box, items))}

    def restored(span: Span) -> Span:
        extras = marks.get(str(span.id), {})
        if extras.get("of") != [span.start, span.end, span.label]:
            return span
        written = span_from_json(span_to_json(span) | dict(extras.get("fields", {})))
        written = replace(written, attributes={**written.attributes, **with_verdict(span, ()).attributes})
        seen = span.id in boxed or (boxes_shown and extras.get("boxed"))
        if seen and verdict_of(span) != read_verdict(concept_lines(written)):
            return with_verdict(replace(written, provenance=span.provenance), verdict_of(span))
        return written

    return tuple(map(restored, spans))
