"""Relations between concepts, as lines between mentions, for formats that can relate only spans."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from corpora.concepts import concept_set
from corpora.document import Document, Relation, Span
from corpora.relation_mentions import best_mentions
from corpora.relations import CONCEPTS, concept_relations


def with_span_ids(document: Document) -> Document:
    """The document with an id of its own for every span. Of spans that share one, the first keeps it."""
    taken = {span.id for span in document.spans} | {a for r in document.relations for a in r.arguments}
    fresh = (f"T{number}" for number in count(1) if f"T{number}" not in taken)
    used: set[str | None] = {None}
    spans = []
    for span in document.spans:
        spans.append(replace(span, id=next(fresh)) if span.id in used else span)
        used.add(span.id)
    return replace(document, spans=tuple(spans))


def joining(spans: Sequence[Span]) -> Callable[[Relation], bool]:
    """A test of whether a relation's two ends are among these spans."""
    ids, concepts = {span.id for span in spans}, {concept for span in spans for concept in span.concepts}
    # BioC numbers its spans, and genes' ids are numbers too.
    return lambda r: (
        len(r.arguments) == 2 and ids.issuperset(r.arguments) and not concepts.issuperset(r.arguments)
    )


def stand_ins(document: Document) -> Iterator[tuple[int, Relation]]:
    """For each relation between concepts, its number and a line between the mentions that best show it.

    Every span must have an id. A relation whose concepts are not both mentioned gets no line.
    """
    is_line = joining(document.spans)
    numbers = {id(r): n for n, r in enumerate(document.relations) if not is_line(r)}
    if not numbers:
        return
    found = concept_relations(document)
    wanted = [pair for pair, sources in found.sources.items() if any(id(r) in numbers for r in sources)]
    for pair, spans in best_mentions(document, wanted).items():
        relation, concepts = found.pairs[pair], [pair.first, pair.second]
        narrowed = {CONCEPTS: concepts} if any(len(concept_set(span)) > 1 for span in spans) else {}
        line = replace(
            relation,
            arguments=tuple(str(span.id) for span in spans),
            attributes={**relation.attributes, **narrowed},
        )
        yield from ((numbers[id(source)], line) for source in found.sources[pair] if id(source) in numbers)
