"""The items of a result, one for each control that says something of a region: writing and telling them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from corpora.concepts import verdict_of
from corpora.document import Span
from corpora.formats.label_studio.concept_boxes import concept_line, is_concept_control

Item = Mapping[str, Any]

# The key in a task's or a region's `meta` for what Curaloop wants back. Label Studio keeps it.
MARK = "curaloop"
# The picker's controls: where the curator types a search, and the read-only list of candidates.
FIND, MATCHES = "find", "matches"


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
    lines = concept_lines(span)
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
    return [region, text_box(region, concept_control, lines)] if concept_control and lines else [region]


def text_box(region: Item, control: str, lines: Sequence[str]) -> dict[str, Any]:
    """The item that fills a region's text area."""
    value = {"start": region["value"]["start"], "end": region["value"]["end"], "text": list(lines)}
    names = {"id": region["id"], "from_name": control, "to_name": region["to_name"]}
    return names | {"type": "textarea", "value": value}


def concept_lines(span: Span) -> list[str]:
    names = {candidate.id: candidate.name for candidate in span.candidates}
    return [concept_line(concept, names.get(concept, "")) for concept in verdict_of(span)]


def details_by_region(result: Sequence[Item]) -> dict[str, list[Item]]:
    """The items of the per-region controls, which share their region's id."""
    details = defaultdict(list)
    for item in result:
        if item.get("type") != "labels" and isinstance(item.get("value"), Mapping):
            details[str(item.get("id"))].append(item)
    return dict(details)


def meta_of(item: Item) -> Item:
    """Label Studio also allows a list for `meta`."""
    meta = item.get("meta")
    return meta if isinstance(meta, Mapping) else {}


def mark_of(item: Item) -> Item:
    mark = meta_of(item).get(MARK)
    return mark if isinstance(mark, Mapping) else {}


def passing_mark(item: Item) -> Item:
    """A mark beside `meta`. It holds for one save, since Label Studio's editor drops the keys that it lacks."""
    mark = item.get(MARK)
    return mark if isinstance(mark, Mapping) else {}


def lines_of(item: Item) -> list[str]:
    lines = item["value"].get("text") if item.get("type") == "textarea" else None
    return [str(line) for line in lines] if isinstance(lines, list) else [lines] if lines else []


def is_concept_box(item: Item) -> bool:
    return item.get("type") == "textarea" and is_concept_control(str(item.get("from_name")))


def is_picker_item(item: Item) -> bool:
    name = item.get("from_name")
    return item.get("type") == "textarea" and (name == FIND or (name == MATCHES and "readonly" in item))
