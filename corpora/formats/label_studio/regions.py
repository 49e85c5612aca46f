"""The result of a Label Studio annotation or prediction, as spans and relations and back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora.concepts import normalise
from corpora.document import Relation, Span
from corpora.errors import UserError

Item = Mapping[str, Any]

# Per-region text areas with such a name hold concept ids; any other becomes an attribute.
CONCEPT_CONTROL = re.compile(r"concept|mesh|omim|cui|norm|link|(^c?|[_-])ids?$", re.IGNORECASE)
_MESH = re.compile(r"(?:MESH:)?([CD]\d{6}(?:\d{3})?)", re.IGNORECASE)
_ID = re.compile(r"[A-Za-z][\w.]*:\S+|[A-Za-z]{1,2}\d{4,}|\d{3,}")


def read_regions(
    result: Sequence[Item],
    text: str,
    ranges: Mapping[str, range],
    *,
    aliases: Mapping[str, str] | None = None,
    check_text: bool = True,
) -> tuple[tuple[Span, ...], tuple[Relation, ...]]:
    """Read the labelled regions of the texts that `ranges` places by tag name. Other results are passed over."""
    details: dict[str, list[Item]] = {}
    for item in result:
        if item.get("type") != "labels" and isinstance(item.get("value"), Mapping):
            details.setdefault(str(item.get("id")), []).append(item)
    spans: dict[tuple[int, int, str], Span] = {}
    ids: set[str] = set()
    same: dict[str, str | None] = {}
    for item in result:
        if item.get("type") not in ("labels", "hypertextlabels"):
            continue
        start, end = _offsets(item, text, ranges, check_text)
        for name in item["value"].get("labels") or ():
            span = _detailed(
                Span(
                    start, end, (aliases or {}).get(str(name), str(name)), id=_fresh_id(item.get("id"), ids)
                ),
                item,
                details.get(str(item.get("id")), ()),
            )
            # The same words marked twice under one label are one span.
            same.setdefault(str(item.get("id")), spans.setdefault((start, end, span.label), span).id)
    relations = [
        relation for item in result if item.get("type") == "relation" for relation in _relations(item, same)
    ]
    return tuple(spans[place] for place in sorted(spans)), tuple(relations)


def write_region(
    span: Span,
    text: str,
    *,
    control: str,
    target: str,
    offset: int = 0,
    concept_control: str | None = None,
    meta: Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """The items for one span of the text named `target`, which starts at `offset` in `text`."""
    place = {"start": span.start - offset, "end": span.end - offset}
    names = {candidate.id: candidate.name for candidate in span.candidates}
    lines = [f"{concept} ({names[concept]})" if names.get(concept) else concept for concept in span.concepts]
    region: dict[str, Any] = {
        "id": span.id,
        "from_name": control,
        "to_name": target,
        "type": "labels",
        "value": place | {"text": text[span.start : span.end], "labels": [span.label]},
    }
    if span.score is not None:
        region["score"] = span.score
    # Beside a concept control, a note would be a second place to edit, and one that is not read back.
    note = {"text": ["; ".join(lines)]} if lines and not concept_control else {}
    if meta or note:
        region["meta"] = dict(meta or {}) | note
    if not (concept_control and lines):
        return [region]
    concepts = {"id": span.id, "from_name": concept_control, "to_name": target, "type": "textarea"}
    return [region, concepts | {"value": place | {"text": lines}}]


def read_concepts(lines: Sequence[str]) -> tuple[str, ...]:
    """The ids in what a curator typed: `MESH:D001249 (Asthma)`, `d001249`, `D003920|OMIM:125853`."""
    concepts = []
    for line in lines:
        words = re.split(r"[\s|,;+]+", re.sub(r"(?<!\S)\(.*\)\s*$", "", line).strip())
        # A line without an id is kept whole: it may be a name from the project's own vocabulary.
        found = [word for word in words if _ID.fullmatch(word)] or _MESH.findall(line) or [line.strip()]
        concepts += [normalise(c.upper() if _MESH.fullmatch(c) else c) for c in found if c]
    return tuple(dict.fromkeys(concepts))


def _offsets(item: Item, text: str, ranges: Mapping[str, range], check_text: bool) -> tuple[int, int]:
    region = f"Region {item.get('id')!r}"
    place = ranges.get(str(item.get("to_name")))
    if place is None:
        raise UserError(f"{region} is on {item.get('to_name')!r}, which is not one of the task's texts.")
    match item.get("value"):
        case {"start": int(start), "end": int(end), **value} if isinstance(value.get("labels") or [], list):
            pass
        case _:
            raise UserError(f"{region} has no character offsets and labels. Only <Text> regions can be read.")
    if not 0 <= start < end <= len(place):
        raise UserError(f"{region} is at {start}-{end}, outside its text of {len(place)} characters.")
    start, end = place.start + start, place.start + end
    quoted = value.get("text")
    if check_text and isinstance(quoted, str) and _squeezed(quoted) != _squeezed(text[start:end]):
        raise UserError(f"{region} quotes other words than its text has at {start}-{end}.")
    return start, end


def _squeezed(words: str) -> str:
    # The editor writes a line break inside a region as a backslash and an n.
    return re.sub(r"\\n|\s", "", words)


def _fresh_id(wanted: object, taken: set[str]) -> str | None:
    if wanted is None:
        return None
    name = str(wanted)
    if name in taken:
        name = f"{name}.{len(taken)}"
    taken.add(name)
    return name


def _detailed(span: Span, region: Item, details: Sequence[Item]) -> Span:
    """Add what the per-region controls say."""
    concepts: tuple[str, ...] = ()
    attributes = {}
    for item in details:
        kind, control = str(item.get("type")), str(item.get("from_name"))
        value = item["value"].get("text" if kind == "textarea" else kind)
        if kind == "textarea" and CONCEPT_CONTROL.search(control) and isinstance(value, list):
            concepts += read_concepts([str(line) for line in value])
        elif value is not None:
            attributes[control] = value[0] if isinstance(value, list) and len(value) == 1 else value
    score = region.get("score")
    known = isinstance(score, int | float) and 0 <= score <= 1
    return replace(span, concepts=concepts, attributes=attributes, score=score if known else None)


def _relations(item: Item, span_ids: Mapping[str, str | None]) -> list[Relation]:
    first, second = span_ids.get(str(item.get("from_id"))), span_ids.get(str(item.get("to_id")))
    if first is None or second is None:
        return []
    arguments = (second, first) if item.get("direction") == "left" else (first, second)
    attributes = {"direction": "bi"} if item.get("direction") == "bi" else {}
    labels = item.get("labels")
    names = labels if isinstance(labels, list) and labels else ["related"]
    return [Relation(str(name), arguments, attributes=attributes) for name in names]
