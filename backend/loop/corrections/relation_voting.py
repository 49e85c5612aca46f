"""Drawing the relations that were voted or decided for on the spans that the gold has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from backend.loop.corrections.claims import DrawnLine, Lines
from backend.loop.corrections.opinions import Place, place_of
from backend.loop.corrections.relation_edits import with_words_for_ids
from corpora import Document, Span
from corpora.concepts import concept_set
from corpora.document import Relation
from corpora.relation_mentions import best_mentions
from corpora.relations import CONCEPTS, TypedPair, typed_pairs


def drawn_on(document: Document, lines: Lines) -> tuple[Relation, ...]:
    """A line stays where a curator drew it. If one of those spans is gone, it moves to the concepts' other mentions.

    A pair is left out if the document has no mention of one of its concepts.
    """
    if not lines:
        return ()
    named = with_words_for_ids(document)
    spans = {place_of(span): span for span in named.spans}
    staying = {pair: list(_staying(pair, lines, spans)) for pair in lines}
    for pair, ends in best_mentions(named, (pair for pair in lines if not staying[pair])).items():
        model = lines[pair][0].relation if lines[pair] else Relation(pair.type, ())
        staying[pair] = [_narrowed(_between(model, ends), pair, ends)]
    return tuple(relation for found in staying.values() for relation in found)


def once_each(document: Document) -> Document:
    """Two lines between the same spans are one if they mean the same, whichever end each was drawn from."""
    if len({frozenset(relation.arguments) for relation in document.relations}) == len(document.relations):
        return document
    spans = {span.id: span for span in with_words_for_ids(document).spans}
    distinct: dict[object, Relation] = {}
    for relation in document.relations:
        ends = tuple(spans[id] for id in relation.arguments if id in spans)
        meant = typed_pairs(Document("", spans=ends, relations=(relation,)))
        distinct.setdefault((meant or relation, frozenset(relation.arguments)), relation)
    return replace(document, relations=tuple(distinct.values()))


def lost_with(places: Collection[object], lines: Lines, gold: Document) -> frozenset[TypedPair]:
    """The pairs that the gold lacks, and whose line ends at one of these places."""
    ending = {pair for pair in lines for line in lines[pair] if any(end in places for end in line.ends)}
    return frozenset(pair for pair in ending if not drawn_on(gold, {pair: lines[pair]}))


def _staying(pair: TypedPair, lines: Lines, spans: Mapping[Place, Span]) -> Iterator[Relation]:
    for line in lines[pair]:
        if ends := _ends(line, spans):
            relation = _between(line.relation, ends)
            meant = typed_pairs(Document("", spans=ends, relations=(relation,)))
            if line.follows_spans or (pair in meant and meant <= lines.keys()):
                yield relation
            elif pair in meant:
                yield _narrowed(relation, pair, ends)


def _ends(line: DrawnLine, spans: Mapping[Place, Span]) -> tuple[Span, ...]:
    found = tuple(spans[place] for place in line.ends if place is not None and place in spans)
    return found if len(found) == len(line.ends) else ()


def _between(relation: Relation, ends: Sequence[Span]) -> Relation:
    return replace(relation, arguments=tuple(str(span.id) for span in ends))


def _narrowed(relation: Relation, pair: TypedPair, ends: Sequence[Span]) -> Relation:
    """Where an end has several ids, the line says which is meant."""
    attributes = {key: value for key, value in relation.attributes.items() if key != CONCEPTS}
    if any(len(span.concepts) > 1 for span in ends):
        is_forward = pair.first in concept_set(ends[0]) and pair.second in concept_set(ends[1])
        attributes[CONCEPTS] = [pair.first, pair.second] if is_forward else [pair.second, pair.first]
    return replace(relation, attributes=attributes)
