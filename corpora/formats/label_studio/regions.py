"""The result of a Label Studio annotation or prediction, as spans and relations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora.concepts import verdict_of, with_verdict
from corpora.document import Relation, Span
from corpora.errors import UserError
from corpora.formats.label_studio.concept_boxes import read_verdict
from corpora.formats.label_studio.items import (
    Item,
    details_by_region,
    is_concept_box,
    is_picker_item,
    lines_of,
    mark_of,
    passing_mark,
)
from corpora.formats.label_studio.quotes import Quote, follow
from corpora.relations import CONCEPTS, UNTYPED

# In a span's provenance, the label that the editor gave it by accident.
RELABELLED = "relabelled_from"

_INKED = re.compile(r"[^\s\u200b\ufeff](?:.*[^\s\u200b\ufeff])?", re.DOTALL)


def read_regions(
    result: Sequence[Item],
    text: str,
    ranges: Mapping[str, range],
    *,
    aliases: Mapping[str, str] | None = None,
) -> tuple[tuple[Span, ...], tuple[Relation, ...]]:
    """Read the labelled regions of the texts that `ranges` places by tag name. Other results are passed over."""
    details = details_by_region(result)
    spans: dict[tuple[int, int, str], Span] = {}
    ids: set[str] = set()
    same: dict[str, str | None] = {}
    for item in result:
        if item.get("type") not in ("labels", "hypertextlabels"):
            continue
        start, end = _offsets(item, text, ranges)
        for label, provenance in _labels(item, aliases) if start < end else ():
            span = Span(start, end, label, id=_fresh_id(item.get("id"), ids), provenance=provenance)
            span = _detailed(span, item, details.get(str(item.get("id")), ()))
            # The same words marked twice under one label are one span.
            first = spans.get((start, end, label), span)
            spans[start, end, label] = with_verdict(first, verdict_of(first) or verdict_of(span))
            same.setdefault(str(item.get("id")), first.id)
    relations = [
        relation for item in result if item.get("type") == "relation" for relation in _relations(item, same)
    ]
    return tuple(spans[place] for place in sorted(spans)), tuple(relations)


def read_answers(result: Sequence[Item]) -> dict[str, Any]:
    """What the controls for the whole task say, by their names."""
    regions = {str(item.get("id")) for item in result if str(item.get("type")).endswith("labels")}
    answers = {}
    for item in result:
        value, name = item.get("value"), item.get("from_name")
        whole = isinstance(value, Mapping) and "start" not in value and str(item.get("id")) not in regions
        if whole and isinstance(name, str) and (answer := _answer(item)) is not None:
            answers[name] = answer
    return answers


def follow_quotes(result: Sequence[Item], text: str, ranges: Mapping[str, range]) -> list[Item]:
    """The result with each region on the words that it quotes. Raises TextChanged where that is not certain."""
    followed = list(result)
    for name, place in ranges.items():
        quotes = {
            number: quote
            for number, item in enumerate(result)
            if item.get("type") == "labels" and item.get("to_name") == name and (quote := quote_of(item))
        }
        moved = follow(list(quotes.values()), text[place.start : place.stop])
        for number, quote in quotes.items():
            if quote in moved:
                offsets = dict(zip(("start", "end"), moved[quote], strict=True))
                followed[number] = {**result[number], "value": {**result[number]["value"], **offsets}}
    return followed


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The stretch without the white space at its ends."""
    inked = _INKED.search(text, start, end)
    return inked.span() if inked else (start, start)


def quote_of(item: Item) -> Quote | None:
    match item.get("value"):
        case {"start": int(start), "end": int(end), "text": str(words)}:
            return Quote(start, end, words)
    return None


def _offsets(item: Item, text: str, ranges: Mapping[str, range]) -> tuple[int, int]:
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
    if (quote := quote_of(item)) and not quote.fits(text, place.start):
        raise UserError(f"{region} quotes other words than its text has at {start}-{end}.")
    # A span that Curaloop wrote keeps its ends. A curator's may have the space that a double click selects.
    written = mark_of(item).get("of")
    return (
        (start, end)
        if isinstance(written, list) and written[:2] == [start, end]
        else trimmed(text, start, end)
    )


def _labels(item: Item, aliases: Mapping[str, str] | None) -> list[tuple[str, dict[str, str]]]:
    """Each label of a region, with a note if it had to be put back.

    The editor gives the regions of a live reply whichever label is active when the reply arrives. Such a region
    still has the origin `prediction`, which a curator's own change of label would have altered.
    """
    names = aliases or {}
    shown = [names.get(str(name), str(name)) for name in item["value"].get("labels") or ()]
    marked = mark_of(item).get("labels")
    sent = [str(name) for name in marked] if isinstance(marked, list) else []
    # A label that has left the config was renamed there, which is no accident.
    offered = aliases is None or set(sent) <= set(names.values())
    strays = [label for label in shown if label not in sent]
    if sent and strays and offered and item.get("origin") == "prediction":
        return [(label, {RELABELLED: strays[0]}) for label in sent]
    return [(label, {}) for label in shown]


def _fresh_id(wanted: object, taken: set[str]) -> str | None:
    if wanted is None:
        return None
    name = str(wanted)
    if name in taken:
        name = f"{name}.{len(taken)}"
    taken.add(name)
    return name


def _answer(item: Item) -> Any:
    """What a control says. One choice or one line is not wrapped in a list."""
    kind = str(item.get("type"))
    value = item["value"].get("text" if kind == "textarea" else kind)
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _detailed(span: Span, region: Item, details: Sequence[Item]) -> Span:
    """Add what the per-region controls say."""
    verdict = read_verdict([line for item in details if is_concept_box(item) for line in lines_of(item)])
    attributes = {
        str(item.get("from_name")): answer
        for item in details
        if not (is_concept_box(item) or is_picker_item(item)) and (answer := _answer(item)) is not None
    }
    score = region.get("score")
    known = isinstance(score, int | float) and 0 <= score <= 1
    return with_verdict(replace(span, attributes=attributes, score=score if known else None), verdict)


def _relations(item: Item, span_ids: Mapping[str, str | None]) -> list[Relation]:
    first, second = span_ids.get(str(item.get("from_id"))), span_ids.get(str(item.get("to_id")))
    if first is None or second is None:
        return []
    arguments = (second, first) if item.get("direction") == "left" else (first, second)
    attributes = {"direction": "bi"} if item.get("direction") == "bi" else {}
    labels = item.get("labels")
    names = labels if isinstance(labels, list) and labels else [UNTYPED]
    meant: dict[str, list[dict[str, Any]]] = {}
    for pair in listed if isinstance(listed := passing_mark(item).get(CONCEPTS), list) else ():
        match pair:
            case [str(name), str(one), str(other)]:
                meant.setdefault(name, []).append({CONCEPTS: [one, other]})
    return [
        Relation(name, arguments, drawn=True, attributes=attributes | ids)
        for name in map(str, names)
        for ids in meant.get(name, [{}])
    ]
