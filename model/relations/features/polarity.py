"""Measures of the English words that tell one kind of relation from another, such as a rise from a fall."""

import numpy as np

from model.relations.features.pairs import Flags, Floats, Ints, PairBatch
from model.relations.features.words import word_code

# A word stands for all that share its first six letters.
_CLASSES = {
    "rise": "increase induce induction enhance activate upregulate elevate promote stimulate higher augment "
    "potent cause caused causes causing trigger overexpress agonist raised up produce exacerbate aggravate "
    "develop risk accumulate gain response",
    "fall": "decrease reduce reduction reducing inhibit suppress downregulate attenuate block blocked blocks "
    "blocking blockade prevent protect ameliorate reverse lower lowered abolish abrogate antagonist diminish "
    "alleviate improve down repress impair restore rescue relief relieve efficacy effect therapy treat "
    "treatment treated treating",
    "loss": "knockdown knockout deficient silence loss deletion deplete sirna shrna lack lacking absence null "
    "ablation inactive inhibit antagonist",
    "link": "associate related correlate involve role link linked regulate mediate modulate susceptible polymorphism",
    "binding": "bind binds binding bound interact complex receptor ligand affinity",
    "company": "combine plus coadminister concomitant together",
    "contrast": "compare versus vs than superior",
}
_RISE, _FALL, _LOSS = 0, 1, 2
_MEMBERS = [set(map(word_code, words.split())) for words in _CLASSES.values()]
_CODES = np.array(sorted(set[int]().union(*_MEMBERS)))
_TABLE = np.array([[code in members for members in _MEMBERS] for code in _CODES.tolist()], np.int32)


def polarity_measures(batch: PairBatch, mention_pairs: Ints) -> Floats:
    """(pairs, measures): which classes of word stand between and around its mentions, and near its concepts."""
    rows = _CODES.searchsorted(batch.masked) % len(_CODES)
    places = np.flatnonzero(_CODES[rows] == batch.masked)
    classes = np.vstack([np.zeros(len(_CLASSES), np.int32), _TABLE[rows[places]]])
    counted = classes.cumsum(axis=0, dtype=np.int32)
    passed = np.bincount(places + 1, minlength=len(batch.masked) + 1).cumsum()

    def found(starts: Ints, ends: Ints) -> Flags:
        flags: Flags = counted[passed[ends]] > counted[passed[starts]]
        return flags

    place = batch.place
    low, high = (batch.masked_sentences.searchsorted(batch.sentence_of + step) for step in (0, 1))
    beside = found(np.maximum(place - 3, low), np.minimum(place + 3, high))
    around = found(np.maximum(place - 8, low), np.minimum(place + 6, high))
    concepts = _sums(batch.concept_of, np.hstack([beside, around]), len(batch.concepts))
    concepts /= np.bincount(batch.concept_of)[:, None]
    signs = concepts[:, _RISE :: len(_CLASSES)] - concepts[:, _FALL :: len(_CLASSES)]

    mention_pairs = mention_pairs[batch.apart[mention_pairs] == 0]
    earlier, later = batch.earlier[mention_pairs], batch.later[mention_pairs]
    start, end = place[earlier], place[later]
    # The last rise or fall before the later mention. "Loss of A reduced B" turns it round.
    sign = classes[:, _RISE] - classes[:, _FALL]
    last = np.maximum.accumulate(np.arange(len(sign)) * (sign != 0))[passed[end]]
    sign = sign[last] * (last > passed[start])
    turned = np.where(beside[earlier, _LOSS], -sign, sign)
    columns = [
        *(found(start, end), found(np.maximum(end - 6, start), end)),
        *(found(end, np.minimum(end + 6, high[later])), beside[earlier]),
        *(sign > 0, sign < 0, turned > 0, turned < 0),
    ]
    pairs = _sums(batch.pair_of[mention_pairs], np.column_stack(columns), len(batch))
    pairs /= np.maximum(1, np.bincount(batch.pair_of[mention_pairs], minlength=len(batch)))[:, None] ** 0.5
    first, second = batch.first, batch.second
    return np.hstack([pairs, concepts[first], concepts[second], signs[first] * signs[second]])


def _sums(groups: Ints, flags: Flags, size: int) -> Floats:
    rows, columns = np.nonzero(flags)
    width = flags.shape[1]
    return (
        np.bincount(groups[rows] * width + columns, minlength=size * width)
        .reshape(size, width)
        .astype(np.float32)
    )
