"""What the rest of a document says about a candidate span: its repeats, and the short forms defined in it.

The network reads one sentence at a time. Each candidate gets a row of signals, which `Calibration` weighs.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from model.decoding import FLOOR
from model.inputs.reading import Extent, Reading, occurrences

SIGNALS = (
    "constant",
    "log odds",
    "repeats",
    "best repeat",
    "alone",
    "long form",
    "long form found",
    "short form",
    "is long form",
    "overlapped",
    "cuts a form",
    "unbalanced",
)
_WORTH_REPEATING = 0.3
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


def gather(
    reading: Reading, found: Mapping[Extent, float], inside: Sequence[float]
) -> dict[Extent, list[float]]:
    """The signals for one label's candidates: those `found` by the network, and the ones that they imply.

    `inside` is each token's probability of lying in any span of the label.
    """
    words = [word if word.isupper() and len(word) <= 5 else word.lower() for word in reading.tokens.words]
    running = [0.0, *accumulate(inside)]

    def covered(start: int, end: int) -> float:
        return (running[end] - running[start]) / (end - start)

    candidates = dict(found)
    ending: dict[int, float] = {}
    for (_, end), probability in found.items():
        ending[end] = ending.get(end, 0.0) + probability
    follows: dict[
        Extent, float
    ] = {}  # Each use of a short form, and how probably its long form is a mention.
    leads: dict[Extent, float] = {}  # Each long form, and how probably its short form is one.
    within: set[int] = set()  # Token boundaries inside a short form.
    for form in reading.short_forms:
        long = min(ending.get(form.long[1], 0.0), covered(*form.long) + 0.25)
        follows.update(dict.fromkeys(form.uses, long))
        leads[form.long] = max((covered(*use) for use in form.uses), default=0.0)
        within.update(boundary for start, end in form.uses for boundary in range(start + 1, end))
    for extent, probability in (*follows.items(), *leads.items()):
        if probability > _WORTH_REPEATING:
            candidates.setdefault(extent, 0.0)

    phrases = {tuple(words[start:end]): None for start, end in candidates}
    signals = {}
    for extents in occurrences(words, phrases).values():
        own = [found.get(extent, 0.0) for extent in extents]
        # A repeat inside a longer mention says nothing about the phrase itself.
        free = [1 - min(1.0, max(0.0, _most(inside, e) - p)) for e, p in zip(extents, own, strict=True)]
        total, total_free = sum(own), sum(free)
        best, second = [*sorted(own, reverse=True), 0.0][:2]
        for extent, probability, freedom in zip(extents, own, free, strict=True):
            if best < _WORTH_REPEATING and extent not in candidates:
                continue
            start, end = extent
            others = total_free - freedom
            clipped = min(max(probability, FLOOR / 2), 1 - FLOOR / 10)
            long = follows.get(extent, -1.0)
            signals[extent] = [
                1.0,
                math.log(clipped / (1 - clipped)),
                freedom * (total - probability - others * probability) / (others + 1),
                freedom * max(0.0, (second if probability == best else best) - probability),
                float(others < 0.5),
                freedom * (long - probability) if long >= 0 else 0.0,
                freedom * (2 * long - 1) if long >= 0 else 0.0,
                max(0.0, leads[extent] - probability) if extent in leads else 0.0,
                float(extent in leads),
                1 - freedom,
                float(start in within or end in within),
                float(end - start > 1 and sum(_BRACKETS.get(word, 0) for word in words[start:end]) != 0),
            ]
    return signals


def _most(inside: Sequence[float], extent: Extent) -> float:
    return max(inside[extent[0] : extent[1]])
