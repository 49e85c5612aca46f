"""The concepts whose names resemble a mention, each with the evidence for it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from model.linking.candidates.evidence import Evidence, distinct, is_among, looked_up, merged, pair_keys
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.remembered import Remembered
from model.vocabularies.arrays import Array, Strings, best_rows
from model.vocabularies.name_index import MOST_WORDS, FitQueries, Variants, most_alike_first
from model.vocabularies.word_order import is_mark, is_transposed, parts_of

_NEAREST_NAMES = 14  # In each source.
_LONGER, _COMMON = 2, 800  # Words and names, which bound the search as `NameIndex.fits` says.
_MOST_MATCHES, _MOST_FAR = 12, 2


class Word(NamedTuple):
    weight: float  # Its inverse frequency among all the names.
    variants: Variants


class NearNames:
    """A word stands for its synonyms and, where names are `loose` as codes are not, for its like spellings."""

    def __init__(self, known: KnownConcepts, *, loose: bool = True) -> None:
        self._known, self._loose = known, loose
        self.words = Remembered(self._words, 20_000)

    def _words(self, words: list[str]) -> Iterator[Word]:
        known, packed = self._known, Strings.of(words)
        having = np.sum([np.zeros(len(words)), *(index.counts(packed) for index in known.indexes)], axis=0)
        weights = np.log1p(sum(map(len, known.indexes)) / having.clip(1)).tolist()
        spellings = [index.spellings(words) for index in known.indexes if self._loose]
        synonyms = [source.word_synonyms for source in known.sources]
        for at, word in enumerate(words):
            alike = most_alike_first({other: like for each in spellings for other, like in each[at].items()})
            # A word also borrows the synonyms of its nearest spellings: "tumoral" those of "tumor".
            for lender, like in [(word, 1.0), *alike.items()][:3]:
                for each in synonyms:
                    for other, strength in each[lender].items() if lender in each else ():
                        alike[other] = max(strength * like, alike.get(other, 0.0))
            yield Word(weights[at], most_alike_first(alike | {word: 1.0}))

    def matches(self, mentions: Mapping[int, str]) -> tuple[Evidence, dict[int, str]]:
        """For these cases. Then the nearest name of each candidate, by its key."""
        return self._matches(mentions) if mentions else self._none

    @cached_property
    def _none(self) -> tuple[Evidence, dict[int, str]]:
        return self._matches({})

    def _matches(self, mentions: Mapping[int, str]) -> tuple[Evidence, dict[int, str]]:
        parts = list(map(parts_of, mentions.values()))
        words = self.words.all(chain(*(each.words[:MOST_WORDS] for each in parts)))
        queries = FitQueries([[words[word] for word in each.words[:MOST_WORDS]] for each in parts])
        hits, found, names = self._names(list(mentions.values()), queries)
        # A concept is known by its nearest name, and the others add to that.
        both, (keys, pairs) = hits["both covered"].astype(float), distinct(hits.keys)
        nearest, together = best_rows(pairs, both), np.zeros((len(keys), MOST_WORDS))
        np.maximum.at(together, pairs, found)
        chosen = np.sort(best_rows(hits.cases[nearest], both[nearest], _MOST_MATCHES))
        near, fit = hits.at(nearest[chosen]), both[nearest[chosen]]
        owners, parents = self._known.numbering.hierarchy[0].of(near.concepts)
        above, which = distinct(parent_keys := pair_keys(near.cases[owners], parents))
        below, parent_near = np.bincount(which, fit[owners], len(above)), np.zeros(len(near))
        np.maximum.at(parent_near, owners, looked_up(keys, both[nearest], parent_keys))
        near = near.plus(
            {
                "approximate": 1,
                "behind the best": near.in_case(fit) - fit,
                "near names": np.log(np.bincount(pairs)[chosen]),
                "near annotated": np.log1p(np.bincount(pairs, both * hits["name annotated"])[chosen]),
                "covered together": (together[chosen] * queries.shares[near.cases]).sum(axis=1),
                "parent near": parent_near,
            }
        )
        # A concept whose own names are far may be what the near ones are kinds of.
        is_far = ~is_among(near.keys, above)
        far = above[is_far][best_rows(above[is_far] >> 32, below[is_far], _MOST_FAR)]
        every = merged(near, Evidence.of(far >> 32, far & 0xFFFFFFFF, {"far": 1}))
        every = every.plus({"children near": np.log1p(looked_up(above, below, every.keys))})
        cases = np.array(list(mentions), np.int64)
        keyed = pair_keys(cases[near.cases], near.concepts).tolist()
        nearest_names = dict(zip(keyed, names[nearest[chosen]].tolist(), strict=True))
        return replace(every, cases=cases[every.cases]), nearest_names

    def _names(self, mentions: list[str], queries: FitQueries) -> tuple[Evidence, Array, Array]:
        """A row for each near name and its concept, the likeness of each word to the name's, and the name."""
        tables, listed = [np.zeros((9 + MOST_WORDS, 0))], []
        for source, index in enumerate(self._known.indexes):
            fits = index.fits(queries, _NEAREST_NAMES, longer=_LONGER, common=_COMMON)
            own, concepts, _, documents, of_documents = self._known.stood_for(source, fits.rows)
            rows, (_, words, marks) = fits.rows[own], index.sizes
            fields = [fits.queries[own], concepts, fits.of_query[own], fits.of_name[own], fits.matched[own]]
            fields += [words[rows], marks[rows], documents, of_documents]
            tables.append(np.concatenate([fields, fits.found[own].T]))
            listed += index.names.take(rows)
        table, parts = np.concatenate(tables, axis=1), list(map(parts_of, mentions))
        cases, found = table[0].astype(np.int64), np.ascontiguousarray(table[9:].T)
        _, concepts, of_mention, of_name, matched, words, marks, documents, of_documents = table[:9]
        are_marks = np.zeros(queries.shares.shape, bool)
        for case, each in enumerate(parts):
            if each.marks:
                are_marks[case, : len(each.words)] = list(map(is_mark, each.words[:MOST_WORDS]))
        shares, rows = queries.shares[cases], np.arange(len(cases))
        met = ((found == 1) & are_marks[cases]).sum(axis=1)
        has_extra, lacks = marks > met, are_marks.sum(axis=1)[cases] > met
        written = np.array(mentions, object)[cases].tolist()
        columns = {
            "mention covered": of_mention,
            "name covered": of_name,
            "both covered": of_mention * of_name,
            "covered as spelled": ((found == 1) * shares).sum(axis=1),
            "whole mention": np.where(shares > 0, found, 1).min(axis=1),
            "whole name": matched >= words,
            "first word": found[:, 0],
            "last word": found[rows, (shares > 0).sum(axis=1) - 1],
            "rarest word": found[rows, shares.argmax(axis=1)],
            "name's words": np.log(words),
            "extra mark": has_extra,
            "missing mark": lacks,
            "letters": process.cpdist(written, listed, scorer=fuzz.ratio, processor=str.lower) / 100,
            "name annotated": documents / (of_documents + 0.5),
        }
        has_order = np.array([each.is_ordered or len(each.marks) > 1 for each in parts], bool)
        doubtful, kept = (has_order[cases] & ~has_extra & ~lacks).nonzero()[0], np.ones(len(cases), bool)
        kept[doubtful] = [
            not is_transposed(parts[cases[at]], parts_of(listed[at])) for at in doubtful.tolist()
        ]
        return Evidence.of(cases, concepts, columns).at(kept), found[kept], np.array(listed, object)[kept]
