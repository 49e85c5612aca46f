"""The commonest mistakes, by kind."""

from collections import Counter
from collections.abc import Iterable, Iterator

from corpora.document import Span
from corpora.formats.mentions import mention_text
from corpora.scoring.overlap import match_overlapping
from corpora.scoring.pairing import PairedSpans, identity
from corpora.scoring.results import Mistake, Mistakes

KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")


def commonest_mistakes(pairs: Iterable[PairedSpans], limit: int) -> dict[str, Mistakes]:
    tallies: dict[str, Counter[tuple[str | None, str | None, str | None, str | None]]] = {
        kind: Counter() for kind in KINDS
    }
    for pair in pairs:
        for kind, gold, predicted in _mistakes(pair):
            tallies[kind][(*_quoted(pair.text, gold), *_quoted(pair.text, predicted))] += 1
    return {
        kind: Mistakes(tally.total(), tuple(Mistake(*key, count) for key, count in tally.most_common(limit)))
        for kind, tally in tallies.items()
    }


def _quoted(text: str, span: Span | None) -> tuple[str | None, str | None]:
    return (mention_text(text, span.extents), span.label) if span else (None, None)


def _mistakes(pair: PairedSpans) -> Iterator[tuple[str, Span | None, Span | None]]:
    """Each wrong span is in one mistake: the same place with another label, else an overlap with the same."""
    right = set(map(identity, pair.gold)) & set(map(identity, pair.predicted))
    gold = [span for span in pair.gold if identity(span) not in right]
    predicted = [span for span in pair.predicted if identity(span) not in right]
    used: set[tuple[str, Span]] = set()
    by_place = {span.extents: span for span in predicted}
    for span in gold:
        if other := by_place.pop(span.extents, None):
            used |= {("gold", span), ("predicted", other)}
            yield "wrong_label", span, other
    for label in sorted({span.label for span in gold}):
        for span, other in match_overlapping(
            [span for span in gold if span.label == label and ("gold", span) not in used],
            [span for span in predicted if span.label == label and ("predicted", span) not in used],
        ):
            used |= {("gold", span), ("predicted", other)}
            yield "wrong_boundary", span, other
    yield from (("missed", span, None) for span in gold if ("gold", span) not in used)
    yield from (("spurious", None, span) for span in predicted if ("predicted", span) not in used)
