"""What a mention says in the vocabulary's own words, which a corpus's habit does not overrule.

The ranker is fitted on corpora, so it shares their habits: one about drugs takes "hepatitis" for drug-induced
liver injury, and an old one lacks the concepts that MeSH has added since.
"""

import re
from collections import defaultdict
from functools import lru_cache
from operator import itemgetter

from corpora.text.term_keys import is_abbreviation, name_words
from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.matching import ConceptMatcher
from model.linking.candidates.mentions import split_composite
from model.linking.candidates.ranking import Ranking
from model.vocabularies.word_order import parts_of

_NEW_DESCRIPTOR = re.compile(r"MESH:D\d{9}")  # MeSH has given such ids since 2015.
_COORDINATION = re.compile(r" (?:and|or)[ /]")
_INGREDIENTS = re.compile(r" ?[-/+\N{EN DASH}] ?| plus ")
_SHORTEST_INGREDIENT = 7  # Letters. Shorter parts are mostly radicals and salts: "methyl", "sodium".
_COMBINED = 0.8  # That a name made of known ingredients stands for them, if for no other candidate.
_UPHELD = 0.75  # The share that the own reading takes of its and the habit's probability. It is never sure.


class OwnNames:
    def __init__(self, matcher: ConceptMatcher) -> None:
        self._known, self._words, self._is_chemical = matcher.known, matcher.near.words, matcher.is_chemical
        cached = lru_cache(maxsize=5000)
        self._against, self._listed = cached(self._own_reading), cached(self._listed_as)
        self._combined = cached(self._ingredients)

    def upheld(self, mention: str, ranking: Ranking, lowered: str) -> Ranking:
        """The ranking with the mention's own reading first, unless the text, in lower case, bears the habit out."""
        if self._is_chemical and (ingredients := self._combined(mention)):
            words, each = (
                set(parts_of(mention).words),
                tuple(sorted({id for ids in ingredients for id in ids})),
            )
            whole = (ids for ids, _ in ranking if len(ids) == 1 and ids not in ingredients)
            own = next((ids for ids in whole if words <= self._known.words_of(ids[0])), each)
            if ranking[0][0] in (own, *ingredients):
                return _moved(ranking, own, ingredients, _COMBINED)
        # An id that no vocabulary lists, such as OMIM's, is mostly the same concept in another scheme.
        if not ((reading := self._against(mention, habit := ranking[0][0])) and self._names(habit)):
            return ranking
        own, excuses = reading
        if any(sum(word[:7] in lowered for word in words) >= min(2, len(words) / 2) for words in excuses):
            return ranking
        return _moved(ranking, own, [habit])

    def _own_reading(self, mention: str, habit: ConceptSet) -> tuple[ConceptSet, list[list[str]]] | None:
        """If it differs from the habit: that reading, and what each of the habit's names says beyond the mention."""
        if is_abbreviation(mention) or habit in self._listed(mention):
            return None
        if own := self._spelled(mention):
            if self._is_chemical or _NEW_DESCRIPTOR.fullmatch(own[0]):
                return own, []
        elif self._listed(mention):
            return None
        elif _COORDINATION.search(mention):
            own = self._coordinated(mention) if len(habit) == 1 else ()
        elif habit in self._known.links(mention := mention.partition(" ")[2]):
            # "Acute hepatitis" has the habit from "hepatitis".
            own = () if is_abbreviation(mention) or habit in self._listed(mention) else self._spelled(mention)
        if set(own) <= set(habit):
            return None
        said, names = parts_of(mention).words, [parts_of(name).words for name in self._names(habit)]
        # "Hereditary breast and ovarian cancer" is no list, since one concept's name has all of it and little else.
        if len(own) > 1 and any(set(said) <= set(words) and len(words) <= len(said) + 1 for words in names):
            return None
        return own, [[word for word in words if word not in said and len(word) > 2] for words in names]

    def _names(self, concepts: ConceptSet) -> list[str]:
        return [name for each in self._known.listed for id in concepts for name in each.names(id)]

    def _listed_as(self, name: str) -> list[ConceptSet]:
        """The concepts that a vocabulary lists under this name, the plainest first."""
        plainness: dict[ConceptSet, tuple[bool, bool, bool]] = {}
        for place, vocabulary in enumerate(self._known.listed):
            for id, is_preferred in map(vocabulary.owner, vocabulary.index.exact(name)):
                is_as_written = name.lower() in map(str.lower, vocabulary.names(id))
                plainness.setdefault((id,), (place == 0, is_as_written, is_preferred))
        return sorted(plainness.keys() - {("",)}, key=lambda ids: (plainness[ids], ids), reverse=True)

    def _spelled(self, name: str) -> ConceptSet:
        """The concept whose own name this is. Among chemicals a plural is a class: "alcohol" is not "Alcohols"."""
        for ids in self._listed(name):
            own = map(str.lower, self._names(ids))
            if not self._is_chemical or not {name.lower(), name.lower().removesuffix("s")}.isdisjoint(own):
                return ids
        return ()

    def _plainly(self, name: str) -> ConceptSet:
        """Empty for a name that is neither listed nor annotated."""
        links = self._known.links(name)
        return (self._listed(name) or [max(links, key=links.__getitem__, default=())])[0]

    def _is_plain(self, name: str) -> bool:
        """Whether it is known, and says no more than its concept's names: "inherited breast cancer" says more."""
        if not (concepts := self._plainly(name)):
            return False
        words = set(name_words(" ".join(self._names(concepts))))
        return not any(words.isdisjoint(self._words(word).variants) for word in parts_of(name).words)

    def _coordinated(self, mention: str) -> ConceptSet:
        """All the concepts of "breast and ovarian cancer", if each of its parts is a plain name."""
        # In "familial breast and ovarian cancer" the first word is about both parts.
        even = (parts for parts in split_composite(mention) if len({part.count(" ") for part in parts}) == 1)
        readings = [parts for parts in even if all(map(self._is_plain, parts))]
        parts = max(readings, key=lambda parts: sum(map(len, parts)), default=[])
        ids = {id for part in parts for id in self._plainly(part)}
        return tuple(sorted(ids)) if len(ids) > 1 else ()

    def _ingredients(self, mention: str) -> list[ConceptSet]:
        """Those of "amoxicillin-clavulanate". Its own reading is the concept of both, or else each one's."""
        parts = _INGREDIENTS.split(mention)
        is_name = all(len(part) >= _SHORTEST_INGREDIENT and part[0].isalpha() for part in parts)
        if len(parts) < 2 or not is_name or self._listed(mention):
            return []
        ingredients = list(dict.fromkeys(map(self._plainly, parts)))
        return ingredients if all(ingredients) and len(ingredients) == len(parts) else []


def _moved(ranking: Ranking, own: ConceptSet, rivals: list[ConceptSet], least: float = 0.0) -> Ranking:
    shares = defaultdict(float, ranking)
    together = shares[own] + sum(shares[rival] for rival in rivals)
    together = max(together, least * (1 - sum(shares.values()) + together))
    shares[own] = max(shares[own], _UPHELD * together)
    shares.update(dict.fromkeys(rivals, (together - shares[own]) / len(rivals)))
    return sorted(shares.items(), key=itemgetter(1), reverse=True)
