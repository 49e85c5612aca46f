"""Drawing the relations that were voted or decided for on the spans that the gold has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from backend.loop.layers.claims import DrawnLine, Lines
from backend.loop.layers.opinions import Place, place_of
from corpora import Document, Span
from corpora.document import Relation
from corpora.entities import entity_keys
from corpora.relation_mentions import best_mentions
from corpora.relations import CONCEPTS, TypedPair, drawn_between, entity_relations, under_rules


def drawn_on(document: Document, lines: Lines) -> tuple[Relation, ...]:
    """A line stays where a curator drew it. If one of those spans is gone, it moves to its entities' other mentions.

    A pair is left out if the document has no mention of one of its entities.
    """
    if not lines:
        return ()
    spans = {place_of(span): span for span in document.spans}
    staying = {pair: list(_staying(pair, lines, spans, document)) for pair in lines}
    for pair, ends in best_mentions(document, (pair for pair in lines if not staying[pair])).items():
        model = lines[pair][0].relation if lines[pair] else Relation(pair.type, ())
        staying[pair] = [_narrowed(_between(model, ends), pair, ends, document)]
    drawn = replace(document, relations=tuple(relation for found in staying.values() for relation in found))
    return under_rules(drawn, document.relation_rules).relations


def once_each(document: Document) -> Document:
    """Two lines between the same spans are one if they mean the same, whichever end each was drawn from."""
    if len({frozenset(relation.arguments) for relation in document.relations}) == len(document.relations):
        return document
    spans = {span.id: span for span in document.spans}
    distinct: dict[object, Relation] = {}
    for relation in document.relations:
        meant = _meant(relation, drawn_between(relation, spans), document)
        distinct.setdefault((meant or relation, frozenset(relation.arguments)), relation)
    return replace(document, relations=tuple(distinct.values()))


def _staying(
    pair: TypedPair, lines: Lines, spans: Mapping[Place, Span], document: Document
) -> Iterator[Relation]:
    # A line's own two spans say which variants it joins, whichever genes the gold gives them.
    bare = pair.without_owners(document.relation_rules)
    for line in lines[pair]:
        if ends := _ends(line, spans):
            relation = _between(line.relation, ends)
            meant = _meant(relation, ends, document)
            if line.follows_spans or (bare in meant and meant - {bare} <= lines.keys()):
                yield relation
            elif bare in meant:
                yield _narrowed(relation, pair, ends, document)


def _meant(line: Relation, ends: tuple[Span, ...], document: Document) -> frozenset[TypedPair]:
    pairs = entity_relations(replace(document, spans=ends, relations=(line,))).pairs
    return frozenset(pair.without_owners(document.relation_rules) for pair in pairs)


def _ends(line: DrawnLine, spans: Mapping[Place, Span]) -> tuple[Span, ...]:
    found = tuple(spans[place] for place in line.ends if place is not None and place in spans)
    return found if len(found) == len(line.ends) else ()


def _between(relation: Relation, ends: Sequence[Span]) -> Relation:
    return replace(relation, arguments=tuple(str(span.id) for span in ends), drawn=True)


def _narrowed(relation: Relation, pair: TypedPair, ends: Sequence[Span], document: Document) -> Relation:
    """Where an end has several ids, the line says which is meant."""
    attributes = {key: value for key, value in relation.attributes.items() if key != CONCEPTS}
    if any(len(span.concepts) > 1 for span in ends):
        pair = pair.without_owners(document.relation_rules)
        is_forward = pair.first in entity_keys(ends[0], document.text) and pair.second in entity_keys(
            ends[1], document.text
        )
        attributes[CONCEPTS] = [pair.first, pair.second] if is_forward else [pair.second, pair.first]
    return replace(relation, attributes=attributes)
