"""Choosing the two mentions that best show a pair of entities."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from corpora.document import Document, Span
from corpora.entities import mentions_by_entity
from corpora.relations import TypedPair
from corpora.text.tokens import split_sentences, tokenize
from corpora.variants import without_owner

# Of an entity's mentions, only so many on each side of the other's are tried.
_NEIGHBOURS = 3


def best_mentions(document: Document, pairs: Iterable[TypedPair]) -> dict[TypedPair, tuple[Span, Span]]:
    """A span for each pair's `first` and another for its `second`. A pair that has no two is left out.

    They share a sentence if any two do, have one id each if they can, and are otherwise the nearest. All the
    types of one pair get the same two spans.
    """
    pairs = list(pairs)
    if not pairs:
        return {}
    mentions, tokens = mentions_by_entity(document), tokenize(document.text)
    sentences = split_sentences(document.text, tokens, breaks=[p.start for p in document.passages])
    starts = [tokens.starts[sentence.start] for sentence in sentences]

    def cost(spans: tuple[Span, Span]) -> tuple[bool, int, int, int, int]:
        one, other = sorted(spans, key=lambda span: span.start)
        apart = bisect_right(starts, other.start) - bisect_right(starts, one.start)
        ids = len(one.concepts) + len(other.concepts)
        return one.overlaps(other), apart, ids, other.start - one.end, one.start

    def spans_of(entity: str) -> list[Span]:
        """Another copy of the text may have told a variant's genes apart where this does not, or the reverse."""
        id = without_owner(entity)
        alike = (span for key, spans in mentions.items() if without_owner(key) == id for span in spans)
        return mentions.get(entity) or sorted(alike, key=lambda span: span.start)

    chosen = {}
    for pair in pairs:
        low, high = pair.ends
        if near := _near(spans_of(low), spans_of(high)):
            one, other = min(near, key=cost)
            chosen[pair] = (one, other) if pair.first == low else (other, one)
    return chosen


def _near(ones: Sequence[Span], others: Sequence[Span]) -> list[tuple[Span, Span]]:
    near = []
    for one in ones:
        place = bisect_left(others, one.start, key=lambda span: span.start)
        around = others[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
        near += [(one, other) for other in around if other is not one]
    return near
