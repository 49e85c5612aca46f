"""Suggestions as Label Studio's predictions. Each region's id starts with its suggestion's."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.suggestions import Suggestion
from backend.studio import payloads
from backend.studio.label_config import LabelConfig
from corpora import Document, Span
from corpora.formats.label_studio.regions import MARK, write_region

_REGION_ID = re.compile(r"cl([0-9a-f]{12})-\d+")
_LAST_IN_QUEUE = 1.0


def prediction(
    suggestion: Suggestion, document: Document, config: LabelConfig, *, version: str
) -> dict[str, Any]:
    meta = {"suggestion": suggestion.id, "model_version": suggestion.model_version}
    spans = (replace(span, id=f"cl{suggestion.id}-{number}") for number, span in enumerate(suggestion.spans))
    result = [item for span in spans for item in _region(span, document, config, meta)]
    return {"result": result, "score": suggestion.rank, "model_version": version}


def live_region(
    span: Span, document: Document, config: LabelConfig, *, mark: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A region for the open editor, which replaces the one with the span's id or else is new.

    The label in its mark, with its origin, shows at submission whether the editor gave it another on arrival.
    """
    span = replace(span, id=span.id or f"r{secrets.token_hex(5)}")
    items = _region(span, document, config, {MARK: {**mark, "labels": [span.label]}})
    for item in items[:1]:
        # Without these offsets the editor throws on a region that it already has.
        item["value"]["globalOffsets"] = {end: item["value"][end] for end in ("start", "end")}
        item["origin"] = "prediction"
    return items


def _region(
    span: Span, document: Document, config: LabelConfig, meta: Mapping[str, Any]
) -> list[dict[str, Any]]:
    if (place := config.place(document, span)) is None:
        return []
    text, offset = place
    offer = text.offers[span.label]
    return write_region(
        replace(span, label=offer.value),
        document.text,
        control=offer.control,
        target=text.name,
        offset=offset,
        concept_control=text.concept_control,
        meta=meta,
    )


def empty_prediction(version: str) -> dict[str, Any]:
    return {"result": [], "score": _LAST_IN_QUEUE, "model_version": version}


def carried_suggestion(result: Sequence[Mapping[str, Any]]) -> str | None:
    return next((found[1] for item in result if (found := _REGION_ID.fullmatch(str(item.get("id"))))), None)


def is_same(stored: payloads.Prediction, wanted: Mapping[str, Any]) -> bool:
    def outline(result: Sequence[Mapping[str, Any]]) -> list[tuple[object, ...]]:
        return [
            (item.get("id"), item.get("from_name"), item.get("to_name"), item.get("value")) for item in result
        ]

    return (
        stored.model_version == wanted["model_version"]
        and stored.score is not None
        and abs(stored.score - wanted["score"]) <= 1e-3
        and outline(stored.result) == outline(wanted["result"])
    )
