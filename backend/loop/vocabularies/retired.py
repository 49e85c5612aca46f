"""Replacing retired ids before scoring, so that a current id is not wrong against an older corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from backend.loop.vocabularies.lists import library_concepts
from backend.store import Store
from corpora.document import Document, Span
from corpora.relations import CID, concept_relations, mentions_by_concept, rule_of


def with_current_ids(
    gold: Sequence[Document], predicted: Sequence[Document], *, store: Store | None = None
) -> tuple[list[Document], list[Document]]:
    """Both sides, by the shipped vocabularies and by those in the `store`, if one is given."""
    concepts = cache(lambda label: library_concepts(store, label))

    def current(span: Span) -> Span:
        return replace(span, concepts=tuple(concepts(span.label).current(id) for id in span.concepts))

    def renewed(document: Document) -> Document:
        mentions = mentions_by_concept(document)

        def current_end(id: str) -> str:
            labels = [mentions[id][0].label] if id in mentions else rule_of(CID).joins[0]
            return next((new for label in labels if (new := concepts(label).current(id)) != id), id)

        found = concept_relations(document)
        pairs = (
            replace(relation, arguments=(current_end(pair.first), current_end(pair.second)))
            for pair, relation in found.pairs.items()
        )
        relations = (*pairs, *found.without_id, *found.not_binary)
        return replace(document, spans=tuple(map(current, document.spans)), relations=relations)

    return list(map(renewed, gold)), list(map(renewed, predicted))
