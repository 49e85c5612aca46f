"""The precision above each threshold, from a sample that is stratified by bands of score.

An interval is Clopper and Pearson's at the sample's effective size, as Korn and Graubard (1998) propose for surveys.
Its lower end is set by Pocock's (1977) boundary, so that the lower ends of all thresholds hold together. A threshold
may therefore be chosen after the answers are seen.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

import numpy as np
from scipy.special import betaincinv, ndtr

# The bands' lowest scores. They are fixed, so that a sample outlasts the changes of its pool.
THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.0)
_RISK = 0.05
_WALKS = 20_000
# The further answers that are worth naming, and the share of its width to which they must narrow an interval.
_EFFORTS = (10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000)
_NARROWER = 0.75


@dataclass(frozen=True, slots=True)
class Band:
    """The predicted facts from one threshold up to the next, and the answers about a random sample of them."""

    threshold: float
    facts: int
    right: float = 0
    wrong: float = 0
    unsure: float = 0

    @property
    def answers(self) -> int:
        return round(self.right + self.wrong + self.unsure)


@dataclass(frozen=True, slots=True)
class Estimate:
    """Of the `facts` with at least this score. `precision` is None until somebody has been sure of one."""

    threshold: float
    facts: int
    answers: int
    precision: float | None
    low: float
    high: float


def estimates(bands: Sequence[Band]) -> list[Estimate]:
    """The bands come highest first, and none is empty. The estimates end above the first band without answers.

    An unsure answer counts as wrong for the lower end and as right for the upper, so no doubt can flatter.
    """
    sampled = bands[: next((n for n, band in enumerate(bands) if not band.answers), len(bands))]
    if not sampled:
        return []
    sizes, counts = np.array([(band.facts, band.answers) for band in sampled], float).T
    shares = np.array([(band.right, band.wrong) for band in sampled]) / counts[:, None]
    # Were every band's precision the same, the variance of its number of right facts would be in this proportion.
    spreads = sizes * (sizes - counts) / counts
    risk, found = _each_risk(spreads), []
    for last, band in enumerate(sampled, 1):
        facts, spread = sizes[:last].sum(), spreads[:last].sum()
        right, wrong = sizes[:last] @ shares[:last] / facts
        low, high = right, 1 - wrong
        if spread:
            low = _lower_end(sizes[:last], counts[:last], shares[:last, 0], risk)
            high = 1 - _lower_end(sizes[:last], counts[:last], shares[:last, 1], _RISK / 2)
        precision = float(right / (right + wrong)) if right + wrong else None
        answers = int(counts[:last].sum())
        found.append(Estimate(band.threshold, int(facts), answers, precision, float(low), float(high)))
    return found


def promised(found: Iterable[Estimate], precision: float) -> Estimate | None:
    """That of the lowest threshold whose interval lies at or above this precision."""
    reaching = (estimate for estimate in found if round(estimate.low, 9) >= precision)
    return min(reaching, key=lambda estimate: estimate.threshold, default=None)


def turns(bands: Sequence[Band]) -> Iterator[int]:
    """The band from which to draw each further fact, until all are checked. It never depends on what was answered.

    Each draw goes where it takes most from the sum of the thresholds' variances. A threshold's weight in that sum
    grows with the root of the facts that it keeps.
    """
    kept = list(accumulate(band.facts for band in bands))
    weights = [band.facts**2 * sum(total**-1.5 for total in kept[n:]) for n, band in enumerate(bands)]
    counts = [band.answers for band in bands]
    while waiting := [n for n, band in enumerate(bands) if counts[n] < band.facts]:
        turn = max(waiting, key=lambda n: weights[n] / ((counts[n] or 1e-9) * (counts[n] + 1)))
        counts[turn] += 1
        yield turn


def answers_to_narrow(bands: Sequence[Band]) -> dict[float, int]:
    """For each threshold, about how many more answers, if they are like these, take a quarter off its interval."""
    if not all(band.answers for band in bands):
        return {}
    widths = {own.threshold: own.high - own.low for own in estimates(bands) if own.high - own.low > 1e-9}
    counts, coming, needed = [band.answers for band in bands], turns(bands), dict[float, int]()
    given = sum(counts)
    for effort in _EFFORTS:
        for turn in islice(coming, given + effort - sum(counts)):
            counts[turn] += 1
        for own in estimates(list(map(_grown, bands, counts))):
            if own.threshold in widths and own.high - own.low <= _NARROWER * widths[own.threshold]:
                needed.setdefault(own.threshold, sum(counts) - given)
        if len(needed) == len(widths):
            break
    return needed


def _grown(band: Band, answers: int) -> Band:
    times = answers / band.answers
    return replace(band, right=times * band.right, wrong=times * band.wrong, unsure=times * band.unsure)


def _lower_end(sizes: np.ndarray, counts: np.ndarray, shares: np.ndarray, risk: float) -> float:
    """For the share of all the facts, given each band's size, its answers and the share among those."""
    facts, spreads = sizes.sum(), sizes * (sizes - counts) / counts
    # Half an answer each way keeps a band whose few answers agree from seeming certain.
    each = (shares * counts + 0.5) / (counts + 1)
    mean = sizes @ each / facts
    unevenness = max(spreads @ (each * (1 - each)) / (spreads.sum() * mean * (1 - mean)), 1)
    effective = facts**2 / (spreads.sum() * unevenness)
    # Where much of a band is checked, one answer moves the share by more than the effective size allows for.
    step = spreads @ (sizes / counts) / spreads.sum() / facts
    share = min(sizes @ shares / facts, 1) - max(step - 1 / effective, 0) / 2
    bound = betaincinv(share * effective, (1 - share) * effective + 1, risk) if share > 0 else 0
    return float(max(bound, counts @ shares / facts))


def _each_risk(spreads: np.ndarray) -> float:
    """The chance of error that each lower end may have. The thresholds' errors add up as a random walk does."""
    if not len(steps := spreads[spreads > 0]):
        return _RISK / 2
    walks = (np.random.default_rng(0).standard_normal((_WALKS, len(steps))) * np.sqrt(steps)).cumsum(axis=1)
    furthest = (walks / np.sqrt(steps.cumsum())).max(axis=1)
    return min(float(ndtr(-np.quantile(furthest, 1 - _RISK))), _RISK / 2)
