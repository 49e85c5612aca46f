"""Choosing the two mentions that best show a pair of entities, and the sentences in which they stand."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from corpora.assertions import doubt_of
from corpora.document import Document, Span
from corpora.entities import counterparts, mentions_by_entity
from corpora.relations import TypedPair
from corpora.text.tokens import split_sentences, tokenize

# Of an entity's mentions, only so many on each side of the other's are tried.
_NEIGHBOURS = 3


class DocumentMentions:
    """A document's mentions, by entity and by sentence."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def by_entity(self) -> dict[str, list[Span]]:
        return mentions_by_entity(self._document)

    @cached_property
    def sentence_starts(self) -> list[int]:
        text, tokens = self._document.text, tokenize(self._document.text)
        sentences = split_sentences(text, tokens, breaks=[p.start for p in self._document.passages])
        return [tokens.starts[sentence.start] for sentence in sentences]

    def sentence(self, span: Span) -> tuple[int, int]:
        """The start of the span's first sentence and the end of its last."""
        text, starts = self._document.text, self.sentence_starts
        first, after = bisect_right(starts, span.start), bisect_left(starts, span.end)
        end = starts[after] if after < len(starts) else len(text)
        return starts[first - 1] if first else span.start, span.end + len(text[span.end : end].rstrip())

    def of(self, entity: str) -> list[Span]:
        alike = (span for key in counterparts(entity, self.by_entity) for span in self.by_entity[key])
        return self.by_entity.get(entity) or sorted(alike, key=lambda span: span.start)

    def best(self, pair: TypedPair) -> tuple[Span, Span] | None:
        """A span for the pair's `first` and another for its `second`, if there are two.

        They share a sentence if any two do, are not in doubt and have one id each if they can, and are otherwise
        the nearest. All the types of one pair get the same two spans.
        """
        low, high = pair.ends
        if not (near := _near(self.of(low), self.of(high))):
            return None
        one, other = min(near, key=self._cost)
        return (one, other) if pair.first == low else (other, one)

    def _cost(self, spans: tuple[Span, Span]) -> tuple[int, ...]:
        one, other = spans if spans[0].start <= spans[1].start else spans[::-1]
        apart = bisect_right(self.sentence_starts, other.start) - bisect_right(
            self.sentence_starts, one.start
        )
        doubted = bool(doubt_of(one.attributes) or doubt_of(other.attributes))
        ids = len(one.concepts) + len(other.concepts)
        return one.overlaps(other), apart, doubted, ids, other.start - one.end, one.start


def best_mentions(document: Document, pairs: Iterable[TypedPair]) -> dict[TypedPair, tuple[Span, Span]]:
    """The `best` two spans of each pair. A pair that has no two is left out."""
    mentions = DocumentMentions(document)
    return {pair: spans for pair in pairs if (spans := mentions.best(pair))}


def _near(ones: Sequence[Span], others: Sequence[Span]) -> list[tuple[Span, Span]]:
    near = []
    for one in ones:
        place = bisect_left(others, one.start, key=lambda span: span.start)
        around = others[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
        near += [(one, other) for other in around if other is not one]
    return near
