"""A label's ordered vocabularies: what an id is called, what is a well-formed id, and searching by name."""

import math
from collections.abc import Iterable, Iterator
from itertools import compress, repeat

import numpy as np
from rapidfuzz import fuzz

from corpora.concepts import id_shape, looks_like_id, normalise
from corpora.document import Candidate
from corpora.text.term_keys import is_abbreviation
from model.vocabularies.arrays import Strings
from model.vocabularies.name_index import FitQueries, Variants, most_alike_first
from model.vocabularies.vocabulary import Vocabulary
from model.vocabularies.word_order import is_transposed, parts_of

_LONGEST_QUERY = 200
_MOST_COMPLETIONS = 12
_SURELY_A_WORD = 5  # Names. A word that so many have is not taken for a typo.
_NAMES_FOR_EACH_RESULT = 4
_LEAST_SCORE = 0.1


class LabelVocabularies:
    """Where the vocabularies disagree, the earlier one is right."""

    def __init__(self, vocabularies: Iterable[Vocabulary]) -> None:
        self.vocabularies = tuple(dict.fromkeys(vocabularies))

    def __bool__(self) -> bool:
        return bool(self.vocabularies)

    def __contains__(self, id: str) -> bool:
        return any(id in vocabulary for vocabulary in self.vocabularies)

    def name(self, id: str) -> str:
        """Empty for an unknown id. A retired one has the name of its successor."""
        id = self.current(id)
        for vocabulary in self.vocabularies:
            if id in vocabulary:
                return vocabulary.name(id)
        return ""

    def species(self, id: str) -> str:
        """A gene's species. Empty for another concept or an unknown id."""
        id = self.current(id)
        return next(filter(None, (vocabulary.traits(id)[0] for vocabulary in self.vocabularies)), "")

    def current(self, id: str) -> str:
        """The id that took the place of a retired one. Any other id stays as it is."""
        seen = {id}
        while id not in self:
            successor = next(filter(None, (vocabulary.successor(id) for vocabulary in self.vocabularies)), id)
            if successor in seen:
                break
            seen.add(id := successor)
        return id

    def identify(self, typed: str, label: str = "") -> str | None:
        """The id that this spells, if it is one of these vocabularies' or has the shape of theirs."""
        spellings = (typed.strip(), id := normalise(typed, label), id.upper())
        for spelling in spellings:
            if self.current(spelling) in self:
                return spelling
        return id if any(id_shape(id) in vocabulary.shapes for vocabulary in self.vocabularies) else None

    def named(self, name: str) -> tuple[str, ...]:
        """The ids that have just this name, in the first vocabulary where any has it.

        A name as it is typed comes before one that is spelled otherwise, and a preferred name before a synonym.
        """
        typed = " ".join(name.split())
        for vocabulary in self.vocabularies:
            rows = vocabulary.index.exact(typed) or vocabulary.index.spaced_otherwise(typed)
            if vocabulary.from_mentions:
                # That a corpus used "AS" for one disease does not show that it names no other.
                rows = [row for row in rows if not is_abbreviation(vocabulary.index.names[row])]
            fits = {}
            for id in filter(None, (vocabulary.owner(row)[0] for row in rows)):
                names = [known.casefold() for known in vocabulary.names(id)]
                fits[id] = (typed.casefold() in names, typed.casefold() == names[0])
            if fits:
                return tuple(id for id, fit in fits.items() if fit == max(fits.values()))
        return ()

    def search(self, typed: str, limit: int = 10, label: str = "") -> list[Candidate]:
        """The concepts that best fit an id, or a name that may be unfinished or misspelled."""
        typed = " ".join(typed[:_LONGEST_QUERY].split())
        scores = dict.fromkeys(self.named(typed), 1.0)
        if id := self.identify(typed, label):
            scores = {self.current(id): 1.0, **scores} if self.current(id) in self else scores
        if not (":" in typed and looks_like_id(typed)) and not (id and scores and ":" in id):
            for id, score in self._resembling(typed, limit):
                scores[id] = max(score, scores.get(id, 0.0))
        best = sorted(scores.items(), key=lambda pair: -pair[1])[: max(limit, 0)]
        return [Candidate(id, self.name(id), round(score, 4)) for id, score in best if score >= _LEAST_SCORE]

    def _resembling(self, typed: str, limit: int) -> Iterator[tuple[str, float]]:
        query = parts_of(typed)
        if not (query.words and self.vocabularies):
            return
        words = Strings.of(query.words)
        counts = {each: each.index.counts(words) for each in self.vocabularies}
        largest = max(self.vocabularies, key=len)
        weights = np.log1p(len(largest.index) / counts[largest].clip(1)).tolist()
        doubtful = set(compress(query.words, np.sum([*counts.values()], axis=0) < _SURELY_A_WORD))
        count = _NAMES_FOR_EACH_RESULT * min(max(limit, 5), 100)
        near: list[tuple[float, float, int, Vocabulary]] = []
        for vocabulary in self.vocabularies:
            variants = [_variants(vocabulary, w, w in doubtful, w == query.words[-1]) for w in query.words]
            fits = vocabulary.index.fits(FitQueries([list(zip(weights, variants, strict=True))]), count)
            columns = fits.of_query + fits.of_name, fits.of_query, fits.rows
            near += zip(*(column.tolist() for column in columns), repeat(vocabulary))
        in_order = " ".join(sorted(query.words))
        for _, share, row, vocabulary in sorted(near, key=lambda each: -each[0] - each[1])[:count]:
            (id, _), parts = vocabulary.owner(row), parts_of(name := vocabulary.index.names[row])
            if id and not is_transposed(query, parts):
                fit = fuzz.ratio(in_order, " ".join(sorted(parts.words))) / 100
                # Among equals, a concept with many names or one that corpora mention is the likelier.
                fame = 1.0 if vocabulary.from_mentions else min(1, math.log(len(vocabulary.names(id))) / 4)
                as_typed = name.casefold().startswith(typed.casefold())
                yield self.current(id), share * (0.4 + 0.5 * fit + 0.06 * fame + 0.02 * as_typed)


def _variants(vocabulary: Vocabulary, word: str, is_doubtful: bool, is_last: bool) -> Variants:
    variants = {other: 0.8 * like for other, like in vocabulary.word_synonyms.get(word, {}).items()}
    if is_doubtful:
        variants |= vocabulary.index.spellings([word])[0]
    if is_last and len(word) > 1 and word.isalpha():
        variants |= dict.fromkeys(vocabulary.index.completions(word, _MOST_COMPLETIONS), 0.95)
    return most_alike_first(variants | {word: 1.0})
