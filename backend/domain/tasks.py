"""A project's tasks, with what the model made of them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from corpora import Document, Span
from corpora.formats.jsonl.records import span_from_json, span_to_json


@dataclass(frozen=True, slots=True)
class CachedPrediction:
    """What a pipeline's first steps made of a document. `key` names the model and all else that they used."""

    key: str
    spans: tuple[Span, ...]
    uncertainty: float
    entropy: float
    # In a project that only screens, from 0 to 1, once its model has learned that.
    relevance: float | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, spans=())) | {"spans": list(map(span_to_json, self.spans))}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        spans = tuple(map(span_from_json, stored["spans"]))
        return cls(stored["key"], spans, stored["uncertainty"], stored["entropy"], stored.get("relevance"))


@dataclass(frozen=True, slots=True)
class Task:
    """`source` is a digest of the data that `document` was read from."""

    id: int
    document: Document
    source: str
    prediction: CachedPrediction | None = None
    suggestion_id: str | None = None
    stored: bool = False
    # Whether it has been moved in front of the tasks whose scores are an older model's.
    ahead: bool = False
