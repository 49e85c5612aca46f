"""The step that relates a document's concepts, and the lines that show its relations."""

from backend.domain.suggestions import Line
from corpora import Document
from corpora.relation_mentions import best_mentions
from corpora.relations import SCORE, concept_relations


def lines(document: Document) -> tuple[Line, ...]:
    """Each relation between the two of the document's spans that best show it. One that has no two is left out."""
    pairs = concept_relations(document).pairs
    numbers = {id(span): number for number, span in enumerate(document.spans)}
    return tuple(
        Line(
            pairs[pair].type,
            (pair.first, pair.second),
            (numbers[id(first)], numbers[id(second)]),
            pairs[pair].attributes.get(SCORE),
        )
        for pair, (first, second) in best_mentions(document, pairs).items()
    )
