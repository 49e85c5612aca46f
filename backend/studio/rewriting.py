"""An annotation's result, changed so that it says what is wanted. Whatever need not change stays as it is."""

from collections.abc import Iterator, Mapping, Sequence

from backend.loop.layers.opinions import place_of
from backend.studio.annotations import on_our_texts, read_annotation
from backend.studio.label_config import LabelConfig, parse
from corpora import Document, Span
from corpora.concepts import verdict_of, verdict_set
from corpora.errors import UserError
from corpora.formats.label_studio.controls import Control
from corpora.formats.label_studio.items import (
    MARK,
    Item,
    concept_lines,
    details_by_region,
    is_concept_box,
    is_picker_item,
    mark_of,
    meta_of,
    text_box,
)
from corpora.formats.label_studio.lines import write_explicit_lines
from corpora.formats.label_studio.regions import follow_quotes
from corpora.text.layer import Layer

# What each control says, by the id of its span, or by None for the document. One that is left out says nothing.
Answers = Mapping[str | None, Mapping[str, Sequence[str]]]


def read_answers(result: Sequence[Item], xml: str) -> dict[str | None, dict[str, list[str]]]:
    controls = {control.name: control for control in parse(xml).controls}
    answers: dict[str | None, dict[str, list[str]]] = {}
    for id, details in details_by_region(result).items():
        for item in details:
            if control := controls.get(str(item.get("from_name"))):
                answers.setdefault(id if control.per_mention else None, {})[control.name] = control.read(item)
    return answers


def rewrite(
    result: Sequence[Item], wanted: Document, answers: Answers, xml: str, *, explicit: bool = True
) -> list[Item]:
    """`wanted` has the spans, each under its region's id or a new one, and the relations as lines between them.

    If `explicit`, the regions are marked so: they and their lines are all there is, and nothing is derived from them.
    """
    config = parse(xml)
    on_mentions = [control for control in config.controls if control.per_mention]
    on_document = [control for control in config.controls if not control.per_mention]
    was = {span.id: span for span in read_annotation(result, wanted, config).spans}
    ours = follow_quotes(on_our_texts(result, config), wanted.text, config.ranges(wanted))
    regions = {str(i.get("id")): i for i in reversed(ours) if i.get("type") == "labels" and _labels(i)}
    details, every = details_by_region(ours), Layer(wanted.spans)
    items: list[Item] = []
    for span in wanted.spans:
        id, before = str(span.id), was.get(span.id)
        region = _region(span, before, regions.get(id), wanted, config)
        # Left as a suggestion, it would give way to the longer mention at the next save in Label Studio.
        if any(
            other.label == span.label and other is not span for other in every.touching(span.start, span.end)
        ):
            region = _changed(region)
        own = list(_concept_boxes(span, before, region, details.get(id, ()) if before else (), config))
        own = _answered(own, answers.get(id, {}), on_mentions, region)
        items += [
            {**region, MARK: {"explicit": True}} if explicit else region,
            *(_at(item, region) for item in own),
        ]
    gone = regions.keys() - {span.id for span in wanted.spans}
    rest = [item for item in result if _is_foreign(item, regions, gone)]
    rest = _answered(rest, answers.get(None, {}), on_document, None)
    return [*items, *write_explicit_lines(wanted.relations), *rest]


def _labels(region: Item) -> list[str]:
    return list(region["value"].get("labels") or ())


def _is_foreign(item: Item, regions: Mapping[str, Item], gone: set[str]) -> bool:
    """Whether the item is about something else than our regions, and loses none of its ends."""
    if item.get("type") != "relation":
        return str(item.get("id")) not in regions
    ends = {str(item.get("from_id")), str(item.get("to_id"))}
    return not ends <= regions.keys() and not ends & gone


def _region(
    span: Span, before: Span | None, item: Item | None, document: Document, config: LabelConfig
) -> Item:
    is_in_place = before is not None and place_of(before) == place_of(span)
    place = config.place(document, span)
    # A label that has left the config stays, for as long as nobody changes its mention.
    if item and is_in_place and not place:
        return item
    if place is None:
        raise UserError(f"“{document.text[span.start : span.end][:60]}” cannot have the label {span.label}.")
    text, offset = place
    offer = text.offers[span.label]
    region = item or {"id": span.id, "type": "labels", "origin": "manual"}
    if not (item and is_in_place and _labels(item) in ([span.label], [offer.value])):
        value = {"start": span.start - offset, "end": span.end - offset, "labels": [offer.value]}
        value["text"] = document.text[span.start : span.end]
        region = _changed({**region, "from_name": offer.control, "to_name": text.name, "value": value})
    if text.concept_control and not (before and before.label == span.label and _is_same_box(span, before)):
        # As the picker in Label Studio's screen notes a concept that the curator chose.
        mark = {**mark_of(region), "concepts": list(verdict_of(span)), "for": span.label, "chosen": True}
        region = {**region, "meta": {**meta_of(region), MARK: mark}}
    return region


def _changed(region: Item) -> Item:
    return {**region, "origin": "prediction-changed"} if region.get("origin") == "prediction" else region


def _is_same_box(span: Span, before: Span) -> bool:
    """Words in a box that are no id stay there until a concept is chosen."""
    return verdict_set(span) == verdict_set(before) or (not verdict_of(span) and span.label == before.label)


def _concept_boxes(
    span: Span, before: Span | None, region: Item, details: Sequence[Item], config: LabelConfig
) -> Iterator[Item]:
    """The region's other items, with the span's concepts in its box."""
    box = next((text.concept_control for text in config.texts if text.name == region["to_name"]), None)
    is_kept = box is None or (before is not None and _is_same_box(span, before))
    for item in details:
        is_stale = is_picker_item(item) and not (is_kept and "readonly" in item)
        if not is_stale and (is_kept or not is_concept_box(item)):
            yield item
    if box and not is_kept and verdict_of(span):
        yield text_box(region, box, concept_lines(span))


def _answered(
    items: list[Item], answers: Mapping[str, Sequence[str]], controls: Sequence[Control], region: Item | None
) -> list[Item]:
    for control in controls:
        own = [item for item in items if item.get("from_name") == control.name]
        values = list(answers.get(control.name, ()))
        if values != (control.read(own[-1]) if own else []):
            id = str((region or next(iter(own), {})).get("id") or f"a-{control.name}")
            items = [item for item in items if item not in own]
            items += [control.item(id, values, region)] if values else []
    return items


def _at(item: Item, region: Item) -> Item:
    """Every item of a region repeats its place."""
    place = {end: region["value"][end] for end in ("start", "end")}
    if all(item["value"].get(end) == at for end, at in place.items()):
        return item
    value = {key: each for key, each in item["value"].items() if key != "globalOffsets"}
    quote = {"text": region["value"].get("text")} if isinstance(value.get("text"), str) else {}
    return {**item, "value": value | place | quote}
