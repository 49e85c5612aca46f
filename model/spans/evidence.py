"""What the rest of a document says about a candidate span: its repeats, and the short forms defined in it.

The network reads one sentence at a time. Each candidate gets a row of signals, which `Calibration` weighs.
"""

import math
from typing import NamedTuple

import numpy as np

from corpora.text.term_keys import repeat_key
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices, ranges
from model.kernels import kernel
from model.network.crf import Floats
from model.spans.decoding import FLOOR, Stretches
from model.spans.repeats import extent_codes, extents_of, find_repeats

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


class Candidates(NamedTuple):
    """Extents in the order of their starts and ends, and their `signals`, (candidates, SIGNALS)."""

    starts: Indices
    ends: Indices
    signals: Floats


class DocumentEvidence:
    """What the texts themselves give, which is the same for every label."""

    def __init__(self, joined: JoinedTexts) -> None:
        self._joined = joined
        numbering: dict[str, int] = {}
        keys = [numbering.setdefault(key, len(numbering)) for key in map(repeat_key, joined.words)]
        self._keys = np.array(keys, np.int64)[joined.numbers]
        self._kinds = len(numbering)
        opens = np.zeros(self._kinds, np.int64)
        for bracket in _BRACKETS.keys() & numbering.keys():
            opens[numbering[bracket]] = _BRACKETS[bracket]
        self._depth = np.append(0, opens[self._keys].cumsum())  # Of brackets, at each token boundary.
        self._within = np.zeros(joined.size + 1, bool)  # Token boundaries inside a short form.
        self._within[ranges(joined.uses[:, 0] + 1, joined.uses[:, 1] - joined.uses[:, 0] - 1)] = True
        # Where two short forms share an extent, the later one speaks for it.
        self._uses, self._long_forms = (_last_of_each(each) for each in (joined.uses, joined.long_forms))

    def gather(self, found: Stretches, inside: Floats) -> Candidates:
        """One label's candidates: those `found` by the network, and the ones that they imply.

        `inside` is each token's probability of lying in any span of the label.
        """
        joined = self._joined
        ending = np.bincount(found.ends, found.probabilities, minlength=joined.size + 1).astype(float)
        follows, leads = _implied(joined.long_forms, joined.uses, ending, inside)
        sources = (
            (extent_codes(found.starts, found.ends), found.probabilities),
            (self._uses[0], follows[self._uses[1]]),
            (self._long_forms[0], leads[self._long_forms[1]]),
        )
        worthy = np.sort(np.concatenate([codes[values > _WORTH_WEIGHING] for codes, values in sources]))
        # Where the network finds nothing at all, nothing is implied.
        worthy = worthy[
            np.diff(found.starts.searchsorted(joined.edges))[joined.owners(extents_of(worthy)[0])] > 0
        ]
        codes, phrases = find_repeats(worthy, self._keys, joined.edges, self._kinds)
        own, long, lead = (_values_at(*source, codes) for source in sources)
        starts, ends = extents_of(codes)
        signals = _signals(starts, ends, phrases, own, long, lead, inside)
        signals[:, SIGNALS.index("cuts a form")] = self._within[starts] | self._within[ends]
        signals[:, SIGNALS.index("unbalanced")] = (ends - starts > 1) & (
            self._depth[starts] != self._depth[ends]
        )
        return Candidates(starts, ends, signals)


def _last_of_each(extents: Indices) -> tuple[Indices, Indices]:
    """The distinct extents as sorted codes, and the last row that has each."""
    codes, places = np.unique(extent_codes(extents[::-1, 0], extents[::-1, 1]), return_index=True)
    return codes, len(extents) - 1 - places


@kernel
def _implied(long_forms: Indices, uses: Indices, ending: Floats, inside: Floats) -> tuple[Floats, Floats]:
    """How probably each use's long form is a mention, and how probably each long form's short form is one."""
    follows, leads = np.zeros(len(uses)), np.zeros(len(long_forms))
    for use in range(len(uses)):
        form = uses[use, 2]
        start, end = long_forms[form, 0], long_forms[form, 1]
        follows[use] = min(ending[end], inside[start:end].mean() + 0.25)
        leads[form] = max(leads[form], inside[uses[use, 0] : uses[use, 1]].mean())
    return follows, leads


@kernel
def _values_at(known: Indices, values: Floats, codes: Indices) -> Floats:
    """Both lists of codes are sorted. One that is not `known` has -1."""
    found, at = np.full(len(codes), -1.0), 0
    for row in range(len(codes)):
        while at < len(known) and known[at] < codes[row]:
            at += 1
        if at < len(known) and known[at] == codes[row]:
            found[row] = values[at]
    return found


@kernel
def _signals(
    starts: Indices,
    ends: Indices,
    phrases: Indices,
    own: Floats,
    follows: Floats,
    leads: Floats,
    inside: Floats,
) -> Floats:
    """All but the last two signals. `own`, `follows` and `leads` are -1 where there is no such probability."""
    count = phrases.max() + 1 if len(phrases) else 0
    total, total_free, best, second = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
    free = np.empty(len(starts))
    for row in range(len(starts)):
        phrase = phrases[row]
        probability = most = max(own[row], 0.0)
        # A repeat inside a longer mention says nothing about the phrase itself.
        for token in range(starts[row], ends[row]):
            most = max(most, inside[token])
        free[row] = 1 + probability - most
        total[phrase] += probability
        total_free[phrase] += free[row]
        second[phrase] = max(second[phrase], min(best[phrase], probability))
        best[phrase] = max(best[phrase], probability)
    signals = np.zeros((len(starts), len(SIGNALS)))
    for row in range(len(starts)):
        phrase, probability, freedom, values = phrases[row], max(own[row], 0.0), free[row], signals[row]
        others = total_free[phrase] - freedom
        clipped = min(max(probability, FLOOR / 2), 1 - FLOOR / 10)
        rival = second[phrase] if probability == best[phrase] else best[phrase]
        values[0] = 1.0
        values[1] = math.log(clipped / (1 - clipped))
        values[2] = freedom * (total[phrase] - probability - others * probability) / (others + 1)
        values[3] = freedom * max(0.0, rival - probability)
        values[4] = others < 0.5
        if follows[row] > -1:
            values[5] = freedom * (follows[row] - probability)
            values[6] = freedom * (2 * follows[row] - 1)
        values[7] = max(0.0, leads[row] - probability)
        values[8] = 1 - freedom
    return signals
