"""What the rest of a document says about a candidate span: its repeats, and the short forms defined in it.

The network reads one sentence at a time. Each candidate gets a row of signals, which `Calibration` weighs.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import repeat

from corpora.text.terms import repeat_key
from model.inputs.tokenized import Extent, TokenizedText, occurrences
from model.network.decoding import FLOOR

SIGNALS = (
    "constant",
    "log odds",
    "repeats",
    "best repeat",
    "alone",
    "long form",
    "long form found",
    "short form",
    "overlapped",
    "cuts a form",
    "unbalanced",
)
# A phrase that is nowhere this probable cannot be lifted to the threshold.
_WORTH_WEIGHING = 0.2
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


def gather(
    tokenized: TokenizedText, found: Mapping[Extent, float], inside: Sequence[float]
) -> dict[Extent, list[float]]:
    """The signals for one label's candidates: those `found` by the network, and the ones that they imply.

    `inside` is each token's probability of lying in any span of the label.
    """
    candidates = {extent for extent, probability in found.items() if probability > _WORTH_WEIGHING}
    ending: dict[int, float] = {}
    for (_, end), probability in found.items():
        ending[end] = ending.get(end, 0.0) + probability
    # Each use of a short form, and how probably its long form is a mention.
    follows: dict[Extent, float] = {}
    leads: dict[Extent, float] = {}  # Each long form, and how probably its short form is one.
    within: set[int] = set()  # Token boundaries inside a short form.
    for form in tokenized.short_forms:
        long = min(ending.get(form.long[1], 0.0), _mean(inside, *form.long) + 0.25)
        follows.update(dict.fromkeys(form.uses, long))
        leads[form.long] = max([_mean(inside, *use) for use in form.uses], default=0.0)
        within.update(boundary for start, end in form.uses for boundary in range(start + 1, end))
    candidates.update(
        extent for extent, implied in (*follows.items(), *leads.items()) if implied > _WORTH_WEIGHING
    )
    if not candidates:
        return {}

    words = list(map(repeat_key, tokenized.tokens.words))
    signals = {}
    for phrase, extents in occurrences(
        words, [tuple(words[start:end]) for start, end in sorted(candidates)]
    ).items():
        own = [found.get(extent, 0.0) for extent in extents]
        # A repeat inside a longer mention says nothing about the phrase itself.
        free = [1 + p - max(p, *inside[start:end]) for (start, end), p in zip(extents, own, strict=True)]
        total, total_free = sum(own), sum(free)
        second, best = sorted([0.0, *own])[-2:]
        unbalanced = len(phrase) > 1 and sum(map(_BRACKETS.get, phrase, repeat(0))) != 0
        for extent, probability, freedom in zip(extents, own, free, strict=True):
            others = total_free - freedom
            clipped = min(max(probability, FLOOR / 2), 1 - FLOOR / 10)
            is_short, long = extent in follows, follows.get(extent, 0.0)
            signals[extent] = [
                1.0,
                math.log(clipped / (1 - clipped)),
                freedom * (total - probability - others * probability) / (others + 1),
                freedom * max(0.0, (second if probability == best else best) - probability),
                others < 0.5,
                is_short * freedom * (long - probability),
                is_short * freedom * (2 * long - 1),
                max(0.0, leads.get(extent, 0.0) - probability),
                1 - freedom,
                extent[0] in within or extent[1] in within,
                unbalanced,
            ]
    return signals


def _mean(inside: Sequence[float], start: int, end: int) -> float:
    return sum(inside[start:end]) / (end - start)
