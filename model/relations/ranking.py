"""From the families' probabilities to one list of pairs, with those that are worth suggesting marked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corpora.document import Document
from corpora.relations import CID
from model.relations.family import Family
from model.relations.features.pairs import Flags, PairBatch
from model.relations.features.roles import Role
from model.relations.judging import Judging
from model.rules.abbreviations import find_abbreviations

# The share of its probability that a denied pair keeps, so that a curator can still find it far down the list.
_DENIED = 0.1
# A type tells of a rise or of a fall if its examples' sentences did so this clearly.
_CLEAR_SIGN = 0.25
_STANDARD_SIGNS = {CID: 1, "Positive_Correlation": 1, "Negative_Correlation": -1}


@dataclass(frozen=True, slots=True)
class RankedPair:
    """Two entities, with their types from the likeliest down. `score` is that type's probability, `related` any's."""

    document: int
    first: str
    second: str
    types: tuple[str, ...]
    score: float
    related: float
    suggested: bool


@dataclass(frozen=True, slots=True)
class _Verdict:
    """One family's, on a pair in one stretch. `sign` is that of the likeliest type."""

    pair: RankedPair
    family: Family
    sign: int

    def repeats(self, other: "_Verdict") -> bool:
        return self.family is other.family or self.pair.types == other.pair.types

    def contradicts(self, other: "_Verdict") -> bool:
        """One tells of a rise and the other of a fall, or they give one type in both directions."""
        return self.sign * other.sign < 0 or self.pair.types[0] == other.pair.types[0]


def ranked_pairs(
    judging: Judging,
    families: Sequence[Family],
    documents: Sequence[Document],
    names: Mapping[str, str],
    threshold: float,
    plausible: float | None,
) -> list[RankedPair]:
    """A pair has its best stretch's verdict from each family. Of two that contradict, the likelier is suggested."""
    verdicts: defaultdict[tuple[int, str, str], list[_Verdict]] = defaultdict(list)
    for family in families:
        for key, verdict in _verdicts(judging, family, documents, names, threshold, plausible):
            verdicts[key].append(verdict)
    ranked = []
    for rivals in verdicts.values():
        kept: list[_Verdict] = []
        for own in sorted(rivals, key=lambda own: (not own.pair.suggested, -own.pair.score)):
            if not any(map(own.repeats, kept)):
                is_beaten = any(other.pair.suggested and own.contradicts(other) for other in kept)
                kept.append(replace(own, pair=replace(own.pair, suggested=False)) if is_beaten else own)
        ranked += [own.pair for own in kept if own.pair.suggested or plausible is not None]
    return ranked


def _verdicts(
    judging: Judging,
    family: Family,
    documents: Sequence[Document],
    names: Mapping[str, str],
    threshold: float,
    plausible: float | None,
) -> Iterator[tuple[tuple[int, str, str], _Verdict]]:
    if not (judged := judging.judged(family)):
        return
    batch, denied, signs = judged[0].batch, judged[0].statements.denied, _signs(family)
    sureness = batch.sureness[batch.first] * batch.sureness[batch.second] * np.where(denied, _DENIED, 1)
    related = family.adjusted(*judged)[:, 1:] * sureness[:, None]
    scores, totals = related.max(axis=1), related.sum(axis=1)
    suggested = (scores > threshold * (scores + 1 - totals)) & ~denied
    listed = suggested if plausible is None else suggested | (totals > plausible)
    rows = np.flatnonzero(listed & ~_abbreviations(batch, documents, listed))
    columns = (batch.first, batch.second, scores.round(4), totals.round(4), suggested)
    orders = np.argsort(-related[rows], kind="stable").tolist()
    for order, *ends, score, total, is_likely in zip(
        orders, *(own[rows].tolist() for own in columns), strict=True
    ):
        first, second = batch.concepts[ends[0]], batch.concepts[ends[1]]
        join = (first.label, second.label)
        asked = [n for n in order if family.classes[n].type in names and join in family.classes[n].joins]
        if asked and first.id != second.id:
            one, other = (first.spelling, second.spelling)[
                :: -1 if family.classes[asked[0]].is_backward else 1
            ]
            types = tuple(dict.fromkeys(names[family.classes[n].type] for n in asked))
            pair = RankedPair(
                first.document, one, other, types, score, total, is_likely and asked[0] == order[0]
            )
            key = first.document, min(first.id, second.id), max(first.id, second.id)
            yield key, _Verdict(pair, family, signs[asked[0]])


def _signs(family: Family) -> list[int]:
    learned = (
        int(np.sign(sign)) * (abs(sign) >= _CLEAR_SIGN) for sign in family.signs or [0] * len(family.classes)
    )
    return [_STANDARD_SIGNS.get(own.type, sign) for own, sign in zip(family.classes, learned, strict=True)]


def _abbreviations(batch: PairBatch, documents: Sequence[Document], among: Flags) -> Flags:
    """The pairs of which one end is defined as the other's short form, whatever ids they were given."""
    found, words = np.zeros(len(batch), bool), batch.words
    is_next = (batch.gap == 2) & among[batch.pair_of]
    for row in np.flatnonzero(
        is_next & (batch.masked_roles[batch.place[batch.later] - 1] == Role.OPEN)
    ).tolist():
        number, mentions = (
            batch.document_of[batch.first[batch.pair_of[row]]],
            [batch.earlier[row], batch.later[row]],
        )
        shift = words.first_characters[number]
        places = list(
            zip(
                words.starts[batch.starts[mentions]] - shift,
                words.ends[batch.ends[mentions] - 1] - shift,
                strict=True,
            )
        )
        found[batch.pair_of[row]] |= any(
            (own.start, own.end) in places and any(end == own.long_end for _, end in places)
            for own in find_abbreviations(documents[number].text)
        )
    return found
