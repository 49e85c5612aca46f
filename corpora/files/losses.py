"""Counting what a format cannot hold."""

from collections import Counter
from collections.abc import Callable, Collection

from corpora.document import Document

Losses = Counter[str]

_FEATURES: dict[str, Callable[[Document], int]] = {
    "splits": lambda document: document.split is not None,
    "lists of annotated labels": lambda document: document.labels is not None,
    "lists of annotated relation types": lambda document: document.relation_types is not None,
    "metadata fields": lambda document: len(document.meta),
    "passages": lambda document: len(document.passages),
    "relations": lambda document: len(document.relations),
    "span ids": lambda document: sum(span.id is not None for span in document.spans),
    "concept ids": lambda document: sum(len(span.concepts) for span in document.spans),
    "concept candidates": lambda document: sum(len(span.candidates) for span in document.spans),
    "span scores": lambda document: sum(span.score is not None for span in document.spans),
    "span attributes": lambda document: sum(len(span.attributes) for span in document.spans),
    "provenance records": lambda document: sum(bool(span.provenance) for span in document.spans),
}


def count_dropped(document: Document, losses: Losses, *, handled: Collection[str] = ()) -> None:
    """Count every optional part of a document as dropped, but for those that the writer deals with itself."""
    for feature, count in _FEATURES.items():
        if feature not in handled:
            losses[f"{feature} dropped"] += count(document)
