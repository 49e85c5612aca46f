"""What the sentences state of each pair: by which verb, in which direction, and whether they deny it."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from model.relations.features.cues import Cues, mixed
from model.relations.features.measures import greatest
from model.relations.features.pairs import Flags, Floats, Ints, PairBatch
from model.relations.features.roles import Role
from model.relations.features.words import Assertion
from model.rules.scopes import Kind

LONGEST_PATH = 8


class Said(IntEnum):
    """What is read of two mentions in one sentence. A sign is 1 for a rise, -1 for a fall, or 0."""

    LENGTH = 0  # Of the path.
    CROWD = 1  # The other mentions on it.
    RESTARTS = 2
    BREAKS = 3
    ATTACHED = 4  # As in "A-induced".
    LISTED = 5
    AIMED = 6  # As in "we examined".
    DENIED = 7
    PATH_SIGN = 8
    OWN_SIGN = 9
    OTHERS_SIGN = 10
    SIGN = 11  # All in all: "loss of A reduced B" has 1.
    # The places of the predicates on the path, before it and after it, or -1.
    VERB = 12
    LEAD = 13
    TRAIL = 14


class Statements:
    """One for each mention pair within a sentence. `rows` are their numbers among the batch's."""

    def __init__(self, batch: PairBatch) -> None:
        from model.relations.features.clauses import parse, read

        self._batch, self.rows = batch, np.flatnonzero(batch.apart == 0)
        self._pairs, self._roles = batch.pair_of[self.rows], batch.masked_roles.copy()
        bounds = batch.masked_sentences.searchsorted(np.arange(batch.words.first_sentences[-1] + 1))
        covered = batch.masked_kinds.copy()
        self._parsed = parse(self._roles, covered, batch.masked, bounds)
        self._mentions = earlier, later = batch.earlier[self.rows], batch.later[self.rows]
        sentences = batch.sentence_of[earlier]
        places = np.column_stack(
            [batch.place[earlier], batch.place[later], bounds[sentences], bounds[sentences + 1]]
        )
        said, self._paths = read(self._roles, covered, self._parsed, places)
        self._said, self._opening = said.T, bounds[sentences]
        # Place -1 has no word and no role.
        self._words, self._roles = np.append(batch.masked, 0), np.append(self._roles, 0)
        verb, lead, trail = self._said[Said.VERB :]
        self._governor = np.where(verb >= 0, verb, np.where(trail >= 0, trail, lead))

        kinds = covered[batch.place]
        is_lost = (self._parsed[4:, batch.place] < 0).any(axis=0)  # "Lack of A" denies nothing.
        cued = (kinds & (Kind.NEGATED | Kind.UNCHANGED | Kind.GRANTED) == Kind.NEGATED) & ~is_lost
        # What a parent carries, the patient most often does too.
        is_inherited = np.isin(batch.labels, ("Gene", "Variant"))[batch.label_of[batch.concept_of]]
        is_set = batch.assertions > 0
        self._absent = np.where(is_set, batch.assertions == Assertion.Absent, cued)
        self._others = np.where(
            is_set, batch.assertions == Assertion.Family, (kinds & Kind.OTHER > 0) & ~is_inherited
        )
        self._possible = np.where(is_set, batch.assertions == Assertion.Possible, kinds & Kind.HEDGED > 0)
        # Whoever says that a denied finding is present says that it happened, but not that it is associated.
        overruled, unreal = cued & ~self._absent, self._absent | self._others
        happened = (overruled[earlier] | overruled[later]) & (self._roles[self._governor] <= Role.CAUSE)
        self._denied = ((self._said[Said.DENIED] > 0) & ~happened) | unreal[earlier] | unreal[later]
        self._hedged = self._possible[earlier] | self._possible[later]

    def _count(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._pairs, weights, len(self._batch))

    @cached_property
    def _affirmed(self) -> Flags:
        said = self._said
        is_plain = ~self._denied & ~self._hedged & (said[Said.AIMED] + said[Said.BREAKS] == 0)
        # A short path may have a verb that is not known, or is not English.
        has_word = ((self._paths >= 0) & (self._roles[self._paths] == Role.OTHER)).any(axis=1)
        flags: Flags = is_plain & ((self._governor >= 0) | (has_word & (said[Said.LENGTH] <= 2)))
        return flags

    @cached_property
    def denied(self) -> Flags:
        """The pairs that a sentence denies and none affirms, or with an end that is never present in the patient."""
        batch = self._batch
        real = np.bincount(batch.concept_of, ~(self._absent | self._others)) > 0
        flags: Flags = (self._count(self._denied) > 0) & (self._count(self._affirmed) == 0)
        return flags | ~real[batch.first] | ~real[batch.second]

    @cached_property
    def _weights(self) -> np.ndarray:
        """A short path is read more surely."""
        said = self._said
        return np.asarray(1 / (1 + (said[Said.LENGTH] / 4) ** 2 + said[Said.CROWD] + 3 * said[Said.BREAKS]))

    @cached_property
    def signs(self) -> Floats:
        """For each pair, from -1 if its sentences surely tell of a fall to 1 if of a rise."""
        total = self._count(self._weights * self._said[Said.SIGN] * ~self._denied)
        signs: Floats = np.tanh(2 * total, dtype=np.float32)
        return signs

    def cues(self, mention_pairs: Ints) -> Cues:
        """A row for each of these mention pairs of the batch."""
        batch, near = self._batch, np.flatnonzero(self._batch.apart[mention_pairs] == 0)
        own = self.rows.searchsorted(mention_pairs[near])
        said, paths, governor, pairs = (
            self._said[:, own],
            self._paths[own],
            self._governor[own],
            self._pairs[own],
        )
        words, roles, denied = self._words, self._roles, self._denied[own]
        labels = mixed(batch.label_codes[batch.first[pairs]], batch.label_codes[batch.second[pairs]])
        order, length = mixed(labels, batch.forward[self.rows[own]]), np.minimum(said[Said.LENGTH], 9)
        is_short, skeleton = length <= 4, mixed(*roles[paths].T)
        verb, lead, trail = said[Said.VERB :]
        sign, mood = said[Said.SIGN] * ~denied, denied * 4 + self._hedged[own] * 2 + said[Said.AIMED]
        each = [
            mixed(70, labels, sign, is_short),
            mixed(71, sign, length // 3, said[Said.BREAKS] > 0),
            mixed(72, order, *said[Said.PATH_SIGN : Said.SIGN]),
            mixed(73, mood),
            mixed(74, labels, mood, said[Said.LISTED]),
            mixed(75, order, length, np.minimum(said[Said.CROWD], 2)),
            mixed(76, order, np.minimum(said[Said.BREAKS], 1), np.minimum(said[Said.RESTARTS], 1)),
            mixed(77, skeleton),
            mixed(78, order, skeleton),
            mixed(79, words[governor], denied),
            mixed(80, order, words[verb], said[Said.OWN_SIGN]),
            mixed(81, order, roles[verb], roles[lead]),
            mixed(82, order, roles[verb], roles[trail]),
            mixed(83, words[lead], verb >= 0),
            mixed(84, words[trail], verb >= 0),
            mixed(85, labels, roles[governor], sign),
            mixed(86, words[self._opening[own]]),
        ]
        rows, steps = np.nonzero(paths >= 0)
        on, before = paths[rows, steps], np.where(steps > 0, paths[rows, steps - 1], -1)
        parts = [
            (near[rows], mixed(87, words[on], is_short[rows])),
            (near[rows], mixed(88, order[rows], roles[before], roles[on])),
        ]
        return Cues.of([*((near, hash) for hash in each), *parts], len(mention_pairs))

    @cached_property
    def measures(self) -> Floats:
        """(pairs, measures)"""
        batch, said, size = self._batch, self._said, len(self._batch)
        weights, role = self._weights * ~self._denied, self._roles[self._governor]
        sign, is_stated = said[Said.SIGN], said[Said.VERB] >= 0
        kinds = [
            *(self._affirmed, self._affirmed & is_stated, self._hedged, said[Said.AIMED], said[Said.LISTED]),
            *(said[Said.ATTACHED], sign > 0, sign < 0, said[Said.PATH_SIGN] > 0, said[Said.PATH_SIGN] < 0),
            *(said[Said.OWN_SIGN] < 0, role == Role.CAUSE),
            *(
                role == own
                for own in (Role.HELP, Role.TREAT, Role.LINK, Role.BIND, Role.COMPARE, Role.COMBINE)
            ),
        ]
        shares = [np.sqrt(self._count(weights * kind)) for kind in kinds]
        best = greatest(self._pairs, weights * (said[Said.LISTED] == 0), size)
        denials = self._count(self._denied)
        pairs = [*shares, best, self.signs, np.sqrt(self._count(self._weights * self._denied)), self.denied]
        pairs.append(denials / np.maximum(1, np.bincount(self._pairs, minlength=size)))

        place, parsed = batch.place, self._parsed
        modifier = parsed[5, place] + parsed[4, place] * (parsed[5, place] == 0)
        after = np.minimum(place + 2, parsed.shape[1] - 1)
        changed = np.zeros((2, len(place)))
        for side, mentions in enumerate(self._mentions):
            changed[side] = np.bincount(mentions, weights * is_stated, len(place)) > 0.3
        moved = greatest(self._mentions[1], weights * sign, len(place)) - greatest(
            self._mentions[1], -weights * sign, len(place)
        )
        flags = [
            *(self._absent, self._others, self._possible, parsed[0, place] > 0, parsed[1, after]),
            *(parsed[2, place] != parsed[3, place], modifier > 0, modifier < 0, *changed, moved),
        ]
        counts = np.bincount(batch.concept_of)
        concepts = np.column_stack([np.bincount(batch.concept_of, own) / counts for own in flags])
        one, other = concepts[batch.first], concepts[batch.second]
        return np.column_stack([*pairs, one, other, one[:, -1] * other[:, -1]]).astype(np.float32)
