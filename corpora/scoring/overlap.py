"""Matching spans one to one by overlap."""

from collections.abc import Sequence

from corpora.document import Span


def share_text(one: Span, other: Span) -> bool:
    return any(a < d and c < b for a, b in one.extents for c, d in other.extents)


def match_overlapping(gold: Sequence[Span], predicted: Sequence[Span]) -> list[tuple[Span, Span]]:
    """PairedSpans spans that share a character, each at most once, whatever their labels.

    The span that ends first takes the partner that ends first, which gives unbroken spans the most pairs.
    """
    spans = [*gold, *predicted]
    unopened = sorted(range(len(spans)), key=lambda index: -spans[index].start)
    free: set[int] = set()
    pairs = []
    for index in sorted(range(len(spans)), key=lambda index: spans[index].end):
        span, is_gold = spans[index], index < len(gold)
        while unopened and spans[unopened[-1]].start < span.end:
            free.add(unopened.pop())
        if index not in free:
            continue
        free.remove(index)
        partners = [
            other for other in free if (other < len(gold)) != is_gold and share_text(span, spans[other])
        ]
        if partners:
            partner = min(partners, key=lambda other: (spans[other].end, other))
            free.remove(partner)
            pairs.append((span, spans[partner]) if is_gold else (spans[partner], span))
    return pairs
