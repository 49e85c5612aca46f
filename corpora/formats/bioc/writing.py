"""A Document in the shape of BioC JSON.

What BioC has a place for goes there. The record is then read back, and any field that comes back changed is
also kept in an infon of Curaloop's own, so that other tools see plain BioC and nothing is lost.
"""

import io
import json
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from corpora import concepts
from corpora.document import Document, Passage, Span
from corpora.files.document_ids import required_id
from corpora.files.losses import Losses
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.bioc.infons import EXTRAS, ROLE, as_infons, legal
from corpora.formats.bioc.reading import PART_SPANS, to_document
from corpora.formats.bioc.relations import write_relations
from corpora.formats.jsonl.records import changed_fields, span_to_json, to_json
from corpora.formats.mentions import Extents, mention_text
from corpora.formats.pubtator import PARTS
from corpora.formats.relation_forms import fresh_ids

_OUTPUT = Source("the output", io.BytesIO, 0)


def to_record(document: Document, losses: Losses) -> dict[str, Any]:
    passages = _passages(document)
    letters = [" "] * len(document.text)
    for passage in passages:
        letters[passage.start : passage.end] = legal(document.text[passage.start : passage.end])
    text = "".join(letters)
    fresh = fresh_ids(document, "T")
    starts = [passage.start for passage in passages]
    homes = [max(bisect_right(starts, span.start) - 1, 0) for span in document.spans]
    placed = [
        (home, span, _annotations(span, text, fresh))
        for home, span in sorted(zip(homes, document.spans, strict=True), key=lambda pair: pair[0])
    ]
    record: dict[str, Any] = {
        "id": legal(required_id(document)),
        "infons": as_infons(document.meta),
        "passages": [_passage(passage, text) for passage in passages],
        "annotations": [],
        "relations": write_relations(document, losses),
    }
    for home, _, annotations in placed:
        record["passages"][home]["annotations"] += annotations

    extras: dict[str, Any] = {}
    if text != document.text or any(b.start - a.end != 1 for a, b in pairwise(passages)):
        extras["characters"] = {str(i): old for i, old in enumerate(document.text) if old != text[i]}
    record["infons"][EXTRAS] = '{"characters": {}}'
    plain = to_document(record, _OUTPUT, ReadOptions())
    for (_, span, annotations), read in zip(placed, plain.spans, strict=True):
        if fields := changed_fields(span_to_json(replace(span, id=span.id or read.id)), span_to_json(read)):
            fields.pop("fragments", None)
            annotations[0]["infons"][EXTRAS] = json.dumps(fields)
    wanted = replace(document, text=text, spans=plain.spans)
    if len(document.relations) == len(plain.relations):
        relations = zip(document.relations, plain.relations, strict=True)
        wanted = replace(wanted, relations=tuple(replace(r, id=r.id or read.id) for r, read in relations))
    if fields := changed_fields(to_json(wanted), to_json(plain)):
        extras["fields"] = fields
    del record["infons"][EXTRAS]
    if extras:
        record["infons"][EXTRAS] = json.dumps(extras)
    return record


def _passages(document: Document) -> tuple[Passage, ...]:
    """The document's passages if only white space lies between them, and otherwise the whole text as one."""
    done = 0
    for passage in document.passages:
        if passage.start < done or document.text[done : passage.start].strip():
            break
        done = passage.end
    else:
        if document.passages and done == len(document.text):
            return document.passages
    return (Passage(0, len(document.text)),)


def _passage(passage: Passage, text: str) -> dict[str, Any]:
    return {
        "offset": passage.start,
        "infons": as_infons({**passage.attributes, **({"type": passage.type} if passage.type else {})}),
        "text": text[passage.start : passage.end],
        "sentences": [],
        "annotations": [],
        "relations": [],
    }


def _annotations(span: Span, text: str, fresh: Iterator[str]) -> list[dict[str, Any]]:
    """The span's annotation, followed by one for each part if it is a composite mention."""

    def annotation(
        id: str | None, extents: Extents, column: str, infons: Mapping[str, str]
    ) -> dict[str, Any]:
        return {
            "id": id if id and id.isprintable() else next(fresh),
            "infons": {**infons, "type": legal(span.label)}
            | ({"identifier": legal(column)} if column else {}),
            "text": mention_text(text, extents),
            "locations": [{"offset": start, "length": end - start} for start, end in extents],
        }

    infons = as_infons({key: value for key, value in span.attributes.items() if key != concepts.EXPRESSION})
    parts = list(_composite_parts(span))
    whole = annotation(
        span.id,
        span.extents,
        concepts.format_column(span),
        infons | ({ROLE: "CompositeMention"} if parts else {}),
    )
    return [whole, *(annotation(None, *part, {ROLE: "IndividualMention"}) for part in parts)]


def _composite_parts(span: Span) -> Iterator[tuple[Extents, str]]:
    listed = span.attributes.get(PART_SPANS)
    for part in listed if isinstance(listed, list) and PARTS in span.attributes else ():
        match part:
            case {"fragments": [_, *_] as pairs, "concepts": [*ids]} if (
                all(
                    isinstance(pair, list)
                    and list(map(type, pair)) == [int, int]
                    and span.start <= pair[0] < pair[1] <= span.end
                    for pair in pairs
                )
                and not concepts.parse_column("|".join(map(str, ids)))[1]
            ):
                yield tuple((start, end) for start, end in pairs), "|".join(map(str, ids))
