"""Replacing retired ids before scoring, so that a current id is not wrong against an older corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from backend.loop.vocabularies.lists import library_concepts
from backend.store import Store
from corpora.document import Document, Span


def with_current_ids(
    gold: Sequence[Document], predicted: Sequence[Document], *, store: Store | None = None
) -> tuple[list[Document], list[Document]]:
    """Both sides, by the shipped vocabularies and by those in the `store`, if one is given."""
    concepts = cache(lambda label: library_concepts(store, label))

    def current(span: Span) -> Span:
        return replace(span, concepts=tuple(concepts(span.label).current(id) for id in span.concepts))

    def renewed(documents: Sequence[Document]) -> list[Document]:
        return [replace(document, spans=tuple(map(current, document.spans))) for document in documents]

    return renewed(gold), renewed(predicted)
