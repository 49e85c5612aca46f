"""How many relevant papers have been found, and how many are likely to be left."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from backend.reports.progress.completion import Completion
from backend.reports.snapshot import GoldSnapshot

# With fewer papers of either verdict, no estimate is given.
ENOUGH = 10
# The prior on how fast finds become rarer, in log odds for each normal quantile of the reading order.
_SLOPE, _SPREAD = 2.0, 0.5


@dataclass(frozen=True, slots=True)
class Screened:
    """`left` is how many of the `waiting` papers are likely to be relevant, once that can be told."""

    relevant: int
    irrelevant: int
    waiting: int
    left: float | None


def screened(snapshot: GoldSnapshot, done: Completion) -> Screened | None:
    """None if the project does not screen. Only one that serves papers by relevance, or at random, has an estimate."""
    schema = snapshot.project.schema
    if not schema.screening:
        return None
    works = sorted(snapshot.works, key=lambda work: min(r.created_at or r.made_at for r in work.history))
    given = (schema.screening.verdict(work.document) for work in works if work.document)
    verdicts = [verdict for verdict in given if verdict is not None]
    found, waiting = sum(verdicts), done.tasks - done.reviewed - done.begun + done.pooled
    left = None
    if min(found, len(verdicts) - found) >= ENOUGH:
        if schema.settings.strategy == "random":
            left = waiting * found / len(verdicts)
        elif schema.only_screens:
            left = left_to_find(verdicts, waiting)
    return Screened(found, len(verdicts) - found, waiting, left)


def left_to_find(verdicts: Sequence[int], waiting: int) -> float:
    """Carry the falling rate of finds on over the waiting papers, by the binormal model of a ranking.

    The model's own probabilities would not do: it has seen only the papers that it put first.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, ndtri

    count = len(verdicts)
    quantiles = -ndtri((np.arange(count + waiting) + 0.5) / (count + waiting))
    # The first papers were ordered by a model that knew little.
    weights = np.sqrt(np.arange(1, count + 1) / count)

    def loss(line: np.ndarray) -> float:
        logits = line[0] + line[1] * quantiles[:count]
        misfit = weights @ (np.logaddexp(0, logits) - np.array(verdicts) * logits)
        return float(misfit + ((line[1] - _SLOPE) / _SPREAD) ** 2 / 2)

    level, slope = minimize(loss, [-3, _SLOPE]).x
    return float(expit(level + slope * quantiles[count:]).sum())
