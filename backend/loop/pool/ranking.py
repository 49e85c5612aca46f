"""Which document comes next. A strategy gives each a rank between 0 and 1, and the lowest is served first."""

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from backend.domain.tasks import CachedPrediction
from corpora import Span
from corpora.document import text_hash

# What is left of a document's doubt when none of it is about a favoured label.
_UNFAVOURED = 0.1
# Even a sure span shows what a document is about.
_LEAST_SPAN_DOUBT = 0.05


@dataclass(frozen=True, slots=True)
class WaitingDocument:
    """What is known of an unannotated document."""

    text: str
    uncertainty: float
    entropy: float
    spans: Sequence[Span] = ()
    favoured: Collection[str] = ()

    @property
    def weight(self) -> float:
        """What its doubt is worth to the project: the more of it lies on favoured labels' spans, the more."""
        if not self.favoured:
            return 1
        doubts = [(span.label, _LEAST_SPAN_DOUBT + 1 - (span.score or 0)) for span in self.spans]
        own = sum(doubt for label, doubt in doubts if label in self.favoured)
        return _UNFAVOURED + (1 - _UNFAVOURED) * own / (sum(doubt for _, doubt in doubts) or 1)


Strategy = Callable[[WaitingDocument], float]


def random(waiting: WaitingDocument) -> float:
    """Arbitrary but stable, so that rescoring does not reshuffle the queue."""
    return int(text_hash(waiting.text)[-8:], 16) / 16**8


def least_confidence(waiting: WaitingDocument) -> float:
    return 1 - waiting.uncertainty * waiting.weight


def entropy(waiting: WaitingDocument) -> float:
    return 1 / (1 + waiting.entropy * waiting.weight)


STRATEGIES: dict[str, Strategy] = {
    "random": random,
    "least-confidence": least_confidence,
    "entropy": entropy,
}


def rank(text: str, prediction: CachedPrediction, strategy: str, favoured: Collection[str] = ()) -> float:
    """`favoured` are labels of the project. A blank text comes last."""
    if not text.strip():
        return 1.0
    if prediction.relevance is not None and strategy != "random":
        return round(1 - prediction.relevance, 6)
    waiting = WaitingDocument(text, prediction.uncertainty, prediction.entropy, prediction.spans, favoured)
    return round(STRATEGIES[strategy](waiting), 6)


_SHINGLE, _BANDS, _ROWS = 3, 6, 4
_MULTIPLIERS = np.array(
    [int(text_hash(str(n))[:16], 16) | 1 for n in range(_BANDS * _ROWS)], dtype=np.uint64
).reshape(-1, 1)


def sketch(text: str) -> set[int]:
    """MinHash bands. Texts with four fifths of their word triples in common share one 19 times in 20."""
    words = text.casefold().split()
    triples = (" ".join(words[at : at + _SHINGLE]) for at in range(max(1, len(words) - _SHINGLE + 1)))
    hashes = np.fromiter((zlib.crc32(triple.encode(errors="replace")) for triple in triples), dtype=np.uint64)
    smallest = (hashes * _MULTIPLIERS).min(axis=1).reshape(_BANDS, _ROWS)
    return {int(band) >> 1 for band in (smallest * _MULTIPLIERS[:_ROWS, 0]).sum(axis=1, dtype=np.uint64)}
