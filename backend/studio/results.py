"""Suggestions as Label Studio's predictions. Each region's id starts with its suggestion's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.suggestions import Suggestion
from backend.studio import payloads
from backend.studio.label_config import LabelConfig
from corpora import Document, Span
from corpora.formats.label_studio.regions import write_region

_REGION_ID = re.compile(r"cl([0-9a-f]{12})-\d+")
_LAST_IN_QUEUE = 1.0


def regions(
    spans: Iterable[Span],
    document: Document,
    layout: LabelConfig,
    *,
    prefix: str,
    meta: Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    items = []
    for number, span in enumerate(spans):
        if place := layout.place(document, span):
            text, offset = place
            items += write_region(
                replace(span, id=f"{prefix}-{number}", label=text.offers[span.label].value),
                document.text,
                control=text.offers[span.label].control,
                target=text.name,
                offset=offset,
                concept_control=text.concept_control,
                meta=meta,
            )
    return items


def prediction(
    suggestion: Suggestion, document: Document, layout: LabelConfig, *, version: str
) -> dict[str, Any]:
    meta = {"suggestion": suggestion.id, "model_version": suggestion.model_version}
    result = regions(suggestion.spans, document, layout, prefix=f"cl{suggestion.id}", meta=meta)
    return {"result": result, "score": suggestion.rank, "model_version": version}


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
