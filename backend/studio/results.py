"""Suggestions as Label Studio's predictions. Each region's id starts with its suggestion's."""

import secrets
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.suggestions import Suggestion, suggestion_of
from backend.studio import payloads, picker
from backend.studio.label_config import LabelConfig
from corpora import Document, Span
from corpora.concepts import verdict_of
from corpora.formats.label_studio.concept_boxes import concept_line
from corpora.formats.label_studio.controls import Control
from corpora.formats.label_studio.items import MARK, Item, mark_of, meta_of, write_region
from corpora.formats.label_studio.lines import write_lines
from corpora.formats.label_studio.regions import quote_of
from model.choices.assertions import PRESENT
from model.choices.choice_model import as_stored
from model.choices.mention_choices import is_assertion

_LAST_IN_QUEUE = 1.0
# The editor sorts its list of regions by this. Without it, a region that is replaced moves to the end.
_ORDER = "ouid"
# It also ends the region's class, so a style sheet can tag a mention by it. Nothing else there tells of a choice.
_PLACES = 10**6
_COMPARED = ("id", "from_name", "to_name", "value", "from_id", "to_id", "direction", "labels")


def prediction(
    suggestion: Suggestion, document: Document, config: LabelConfig, *, version: str
) -> dict[str, Any]:
    meta = {"suggestion": suggestion.id, "model_version": suggestion.model_version}
    shown = suggestion.document(document.text)
    result = [item for span in shown.spans for item in _region(span, document, config, meta)]
    regions = {item["id"] for item in result}
    result += write_lines(
        relation
        for relation in shown.relations
        if relation.type in config.relation_types and regions.issuperset(relation.arguments)
    )
    whole = (control for control in config.controls if control.options and not control.per_mention)
    for number, control in enumerate(whole, len(shown.spans)):
        if values := control.offered(shown.answers.get(control.name), "", shown.answers):
            result.append(control.item(suggestion.span_id(number), list(values)))
    return {"result": result, "score": suggestion.rank, "model_version": version}


def live_region(
    span: Span,
    document: Document,
    config: LabelConfig,
    *,
    mark: Item,
    labelled: Sequence[Item] = (),
    note: str = "",
) -> list[dict[str, Any]]:
    """A region for the open editor, which replaces the one with the span's id or else is new.

    `labelled` are the label items that it has there. The labels in its mark, with its origin, show at submission
    whether the editor gave it another on arrival.
    """
    span = replace(span, id=span.id or f"r{secrets.token_hex(5)}")
    if not (written := _region(span, document, config, {}, note)):
        return []
    labels = [{**item, "value": dict(item["value"])} for item in labelled] or written[:1]
    names = [config.names_by_alias.get(n, n) for item in labels for n in item["value"].get("labels") or ()]
    meta = {**meta_of(written[0]), **meta_of(labels[0])}
    meta[MARK] = {**mark_of(labels[0]), **mark_of(written[0]), **mark, "labels": names}
    for item in labels:
        # Without these offsets the editor throws on a region that it already has.
        item["value"]["globalOffsets"] = {end: item["value"][end] for end in ("start", "end")}
        item |= {"origin": "prediction", "meta": meta, _ORDER: written[0].get(_ORDER) or _order(span, {})}
    return labels + written[1:]


def _region(
    span: Span, document: Document, config: LabelConfig, meta: Item, note: str = ""
) -> list[dict[str, Any]]:
    if (place := config.place(document, span)) is None:
        return []
    text, offset = place
    offer = text.offers[span.label]
    given = {**document.answers, **span.attributes}
    offered = {c: c.offered(span.attributes.get(c.name), span.label, given) for c in config.choices_on(text)}
    answers = {control: values for control, values in offered.items() if values}
    # These show later whether the curator has typed in the box, given the mention another label, or answered.
    mark: dict[str, object] = (
        {"concepts": list(verdict_of(span)), "for": span.label} if text.concept_control else {}
    )
    mark |= {"choices": {c.name: as_stored(values) for c, values in answers.items()}} if answers else {}
    meta = {**meta, MARK: mark} if mark else meta
    if span.candidates and not (text.has_picker or verdict_of(span)):
        # The Info panel runs a list together, but keeps the line breaks of one string.
        lines = (concept_line(candidate.id, candidate.name) for candidate in span.candidates)
        meta = {**meta, "text": ["\n".join(["Perhaps one of:", *lines])]}
    items = write_region(
        replace(span, label=offer.value),
        document.text,
        control=offer.control,
        target=text.name,
        offset=offset,
        concept_control=text.concept_control,
        meta=meta,
    )
    if text.has_picker or config.choices_on(text):
        items[0][_ORDER] = _order(span, answers)
    if text.has_picker:
        items += picker.matches_box(items[0], span, note)
    return items + [control.item(str(span.id), list(values), items[0]) for control, values in answers.items()]


def tag_number(words: str) -> int:
    """How the class of a region ends if this answer is suggested for it. It always has six digits."""
    return _PLACES // 10 + zlib.crc32(words.encode(errors="replace")) % (_PLACES * 9 // 10)


def tagged_options(control: Control) -> dict[str, str]:
    """The words of each option by its stored value, but for the assertion that goes without saying."""
    quiet = PRESENT.casefold() if is_assertion(control.name) else None
    return {value: words for value, words in control.options if words.casefold() != quiet}


def _order(span: Span, answers: Mapping[Control, Sequence[str]]) -> int:
    tags = (tagged_options(control).get(value) for control, values in answers.items() for value in values)
    return (span.start + 1) * _PLACES + next(map(tag_number, filter(None, tags)), 0)


def empty_prediction(version: str) -> dict[str, Any]:
    return {"result": [], "score": _LAST_IN_QUEUE, "model_version": version}


def carried_suggestion(result: Sequence[Mapping[str, Any]]) -> str | None:
    return next(filter(None, (suggestion_of(item.get("id")) for item in result)), None)


def is_misplaced(stored: payloads.Prediction, document: Document, config: LabelConfig) -> bool:
    """Whether the task's text has been edited under the prediction's regions."""
    ranges = config.ranges(document)
    return any(
        (quote := quote_of(item)) and not quote.fits(document.text, place.start)
        for item in stored.result
        if (place := ranges.get(str(item.get("to_name"))))
    )


def is_same(stored: payloads.Prediction, wanted: Mapping[str, Any]) -> bool:
    def outline(result: Sequence[Mapping[str, Any]]) -> list[tuple[object, ...]]:
        return [tuple(map(item.get, _COMPARED)) for item in result]

    return (
        stored.model_version == wanted["model_version"]
        and stored.score is not None
        and abs(stored.score - wanted["score"]) <= 1e-3
        and outline(stored.result) == outline(wanted["result"])
    )
