from itertools import islice, product

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from backend.loop.checking import estimates as module
from backend.loop.checking.estimates import Band, answers_to_narrow, estimates, promised, turns


def test_one_band_of_a_large_pool_has_the_exact_binomial_interval():
    [found] = estimates([Band(0.5, 10**9, right=41, wrong=9)])
    exact = binomtest(41, 50).proportion_ci(0.95)
    assert (found.precision, found.low, found.high) == pytest.approx((0.82, *exact), abs=0.002)


def test_bands_count_by_their_facts_and_not_by_their_answers():
    top, both = estimates([Band(0.9, 100, right=20), Band(0.5, 900, right=10, wrong=10)])
    assert (top.precision, both.precision, both.facts, both.answers) == (1, pytest.approx(0.55), 1000, 40)
    assert top.low < 0.9


def test_pool_that_is_checked_whole_leaves_only_the_unsure_in_doubt():
    [found] = estimates([Band(0, 10, right=6, wrong=2, unsure=2)])
    assert (found.precision, found.low, found.high) == pytest.approx((0.75, 0.6, 0.8))
    [found] = estimates([Band(0, 1000, unsure=5)])
    assert (found.precision, found.low, found.high) == (None, 0, 1)


def test_no_estimate_reaches_into_a_band_without_answers():
    bands = [Band(0.9, 50, right=5), Band(0.8, 50), Band(0.7, 50, right=5)]
    assert [found.threshold for found in estimates(bands)] == [0.9]


@pytest.mark.parametrize(
    "pool",
    [
        [(400, 320), (400, 320), (400, 320)],
        [(20, 19), (60, 45), (40, 15)],
        [(5000, 4950), (500, 400), (300, 90)],
    ],
)
def test_intervals_and_all_lower_ends_together_hold_95_times_in_100(pool, monkeypatch):
    """Every sample of 30 answers that is not vanishingly rare, with its chance."""
    sizes, rights = np.array(pool).T
    counts = np.bincount(list(islice(turns([Band(0, size) for size in sizes]), 30)))
    risk = module._each_risk(sizes * (sizes - counts) / counts)
    monkeypatch.setattr(module, "_each_risk", lambda _: risk)
    truth, held, promises = rights.cumsum() / sizes.cumsum(), 0, 0
    chances = [hypergeom(*band).pmf(range(band[2] + 1)) for band in zip(sizes, rights, counts, strict=True)]
    for drawn in product(*(range(count + 1) for count in counts)):
        if (chance := np.prod([own[n] for own, n in zip(chances, drawn, strict=True)])) > 1e-5:
            bands = [Band(-n, sizes[n], right, counts[n] - right) for n, right in enumerate(drawn)]
            low, high = np.array([(own.low, own.high) for own in estimates(bands)]).T
            held += chance * ((low <= truth) & (truth <= high))
            promises += chance * all(low <= truth)
    assert min(held) >= 0.95 and promises >= 0.95


def test_promise_takes_the_lowest_threshold_that_reaches_it():
    found = estimates([Band(0.9, 500, 3), Band(0.8, 9000, 100), Band(0.7, 900, 20), Band(0, 9000, 9, 9)])
    assert promised(found, 0.9).threshold == 0.7
    assert promised(found, 0.99) is None


def test_every_band_gets_an_answer_first_and_every_fact_in_the_end():
    order = list(turns([Band(0.9, 2), Band(0.8, 500), Band(0, 30)]))
    assert (sorted(order[:3]), np.bincount(order).tolist()) == ([0, 1, 2], [2, 500, 30])


def test_advised_answers_narrow_the_interval():
    [before] = estimates(bands := [Band(0, 10**6, right=80, wrong=20)])
    assert answers_to_narrow(bands) == {0: 75}
    [after] = estimates([Band(0, 10**6, right=140, wrong=35)])
    assert 0.7 < (after.high - after.low) / (before.high - before.low) <= 0.75
    assert answers_to_narrow([Band(0, 12, right=11)]) == {0: 1}
    assert answers_to_narrow([Band(0, 12, right=12)]) == {}
