"""How far an F1 would move with another sample of documents."""

from collections.abc import Sequence

from corpora.scoring.results import Counts


def f1_interval(documents: Sequence[Counts], resamples: int, seed: int) -> tuple[float, float] | None:
    if not resamples or not documents:
        return None
    import numpy as np

    # Sorted, so that the order of the documents does not move the interval.
    counts = np.array(sorted((2 * c.tp, 2 * c.tp + c.fp + c.fn) for c in documents))
    random = np.random.default_rng(seed)
    sums = np.array([counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(resamples)])
    low, high = np.percentile(sums[:, 0] / np.maximum(sums[:, 1], 1), [2.5, 97.5])
    return float(low), float(high)
