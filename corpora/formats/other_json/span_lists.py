"""Spans under the many names that tools give them: doccano's and spaCy's triples, and objects with offsets."""

from collections.abc import Mapping
from typing import Any

from corpora.errors import UserError

# The keys, or the columns of a table, under which tools list a text's spans.
KEYS = ("spans", "entities", "ents", "label", "labels", "annotations", "annotation", "mentions", "ner")

_ENDS = (
    ("start_char", "end_char"),
    ("start_offset", "end_offset"),
    ("startOffset", "endOffset"),
    ("start", "end"),
    ("begin", "end"),
)
_LABELS = ("label", "labels", "type", "tag", "entity_group", "entity_type", "entity", "category")
_NO_LABEL = (
    "a span's label must be a name. In doccano, export JSONL with text labels. "
    "To read the texts without their spans, pass --format jsonl."
)


def as_own(record: dict[str, Any]) -> dict[str, Any]:
    """The record with the spans that it lists as its `spans`. One that lists none is given back as it is."""
    fields = dict(record)
    # doccano 1.3 and 1.4 call the text `data`.
    if "text" not in fields and isinstance(fields.get("data"), str) and "label" in fields:
        fields["text"] = fields.pop("data")
    # To doccano 1.0, this is a text without mentions. To Curaloop, it is one that is annotated for no label.
    if "annotation_approver" in fields and fields.get("labels") == []:
        del fields["labels"]
    found = [key for key in KEYS if _listed(fields.get(key))]
    spans = [span for key in found for item in _listed(fields.pop(key)) for span in _spans(item)]
    if found or fields.get("spans") == {}:
        # spaCy may have the same span among its entities and in a group.
        distinct: dict[str, dict[str, Any]] = {}
        for span in spans:
            distinct.setdefault(repr((span["start"], span["end"], span["label"], span.get("id"))), span)
        fields["spans"] = list(distinct.values())
    return record if fields == record else fields


def respelled(record: dict[str, Any]) -> dict[str, Any]:
    """A record whose `spans` are objects: Curaloop's own, unless their keys have other names."""
    keys = record["spans"][0].keys()
    return record if keys >= {"start", "end", "label"} or keys.isdisjoint(_LABELS) else as_own(record)


def _listed(value: object) -> list[Any]:
    """The items of a list of spans, or of an object of such lists. Anything else has none."""
    if isinstance(value, Mapping):
        return [item for group in value.values() if isinstance(group, list) for item in _listed(group)]
    match value:
        case [[int() | float(), int() | float(), _, *_], *_]:
            return list(value)
        case [Mapping() as first, *_] if _ends(first):
            return list(value)
    return []


def _ends(item: Mapping[str, Any]) -> tuple[str, str] | None:
    return next(((start, end) for start, end in _ENDS if start in item and end in item), None)


def _spans(item: Any) -> list[dict[str, Any]]:
    match item:
        case [start, end, str(label), *_]:
            return [{"start": start, "end": end, "label": label}]
        case Mapping() if ends := _ends(item):
            key = next((key for key in _LABELS if key in item), "")
            labels = item.get(key) if isinstance(item.get(key), list) else [item.get(key)]
            rest = {name: value for name, value in item.items() if name not in (*ends, key)}
            if concept := rest.pop("kb_id", None):
                rest["concepts"] = [concept]
            if labels and all(isinstance(label, str) for label in labels):
                return [
                    rest | {"start": item[ends[0]], "end": item[ends[1]], "label": name} for name in labels
                ]
    raise UserError(_NO_LABEL)
