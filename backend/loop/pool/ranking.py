"""Which document comes next. A strategy gives each a rank between 0 and 1, and the lowest is served first."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from backend.domain.tasks import CachedPrediction
from corpora.document import text_hash


@dataclass(frozen=True, slots=True)
class WaitingDocument:
    """What is known of an unannotated document. `repeats` counts its near-duplicates earlier in the pool."""

    text: str
    uncertainty: float
    entropy: float
    repeats: int = 0


Strategy = Callable[[WaitingDocument], float]


def random(waiting: WaitingDocument) -> float:
    """Arbitrary but stable, so that rescoring does not reshuffle the queue."""
    return int(text_hash(waiting.text)[-8:], 16) / 16**8


def least_confidence(waiting: WaitingDocument) -> float:
    return 1 - waiting.uncertainty


def entropy(waiting: WaitingDocument) -> float:
    return 1 / (1 + waiting.entropy)


def diverse(waiting: WaitingDocument) -> float:
    """Entropy, where each further copy of a text is worth a quarter of the one before."""
    return entropy(replace(waiting, entropy=waiting.entropy * 0.25**waiting.repeats))


STRATEGIES: dict[str, Strategy] = {
    "random": random,
    "least-confidence": least_confidence,
    "entropy": entropy,
    "diverse": diverse,
}


def rank(text: str, prediction: CachedPrediction, strategy: str) -> float:
    """A blank text comes last."""
    if not text.strip():
        return 1.0
    waiting = WaitingDocument(text, prediction.uncertainty, prediction.entropy, prediction.repeats)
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
