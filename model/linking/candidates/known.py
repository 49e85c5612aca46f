"""All that is known of one label's concepts, over its vocabularies and its annotated mentions together."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from corpora.document import Candidate
from corpora.text.term_keys import name_words
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet
from model.linking.candidates.ranking import MOST_CANDIDATES, Evidence
from model.linking.candidates.species import with_species
from model.vocabularies.lookup import LabelVocabularies
from model.vocabularies.name_index import Variants
from model.vocabularies.vocabulary import Vocabulary

_MOST_NAMES = 60  # The ranker has seen few concepts with more.
_SUPPLEMENTARY = "MESH:C"  # The start of the ids of MeSH's rare diseases and substances.


class KnownConcepts:
    def __init__(self, vocabularies: Sequence[Vocabulary], annotated: Sequence[AnnotatedMentions]) -> None:
        self._lookup = LabelVocabularies(vocabularies)
        self.listed = [each for each in self._lookup.vocabularies if each.shapes and not each.from_mentions]
        self.annotated = [each for each in annotated if each.counts]
        self.sources: list[Vocabulary | AnnotatedMentions] = [*self.listed, *self.annotated]
        self.has_species = any(each.species for each in vocabularies) or any(e.species for e in annotated)
        cached = lru_cache(maxsize=20_000)
        self.name, self.current, self.parents = (
            cached(self._name),
            cached(self._current),
            cached(self._parents),
        )
        self.prior, self.variants, self.weight = (
            cached(self._prior),
            cached(self._variants),
            cached(self._weight),
        )
        self.words_of = lru_cache(maxsize=5000)(self._words_of)
        self.children, self.links = cached(self._children), cached(self._links)
        # A mention's repeats share one ranking, and a well-known mention has the same in most documents.
        self.species_of, self.offer = cached(self._species_of), lru_cache(maxsize=5000)(self._offer)

    def _name(self, concept: str) -> str:
        """A vocabulary's name for a concept, or else its commonest mention."""
        return self._lookup.name(concept) or next(
            (each.names[concept][0] for each in self.annotated if concept in each.names), ""
        )

    def candidate(self, concept: str, score: float | None = None) -> Candidate:
        return Candidate(concept, with_species(self.name(concept), self.species_of(concept)), score)

    def _offer(self, ranking: tuple[tuple[ConceptSet, float], ...]) -> tuple[Candidate, ...]:
        scores: dict[str, float] = {}
        for concepts, probability in ranking:
            for concept in concepts:
                scores.setdefault(concept, probability)
        offered = list(scores.items())[: max(MOST_CANDIDATES, len(ranking[0][0]))]
        return tuple(self.candidate(concept, round(score, 4)) for concept, score in offered)

    def _words_of(self, concept: str) -> frozenset[str]:
        """Those of all its names and mentions."""
        names = [name for each in self.listed for name in each.names(concept)]
        names += [name for each in self.annotated for name in each.names.get(concept, ())]
        return frozenset(name_words(" ".join(names)))

    def _species_of(self, concept: str) -> str:
        """Empty unless it is a gene whose species is known."""
        if not self.has_species:
            return ""
        annotated = (each.species[concept] for each in self.annotated if concept in each.species)
        return self._lookup.species(concept) or next(annotated, "")

    def _current(self, concepts: ConceptSet) -> ConceptSet:
        return tuple(sorted(set(map(self._lookup.current, concepts))))

    def _parents(self, concepts: ConceptSet) -> tuple[ConceptSet, ...]:
        parents = [parent for each in self.listed for parent in each.parents(concepts[0])]
        return tuple(zip(dict.fromkeys(parents))) if len(concepts) == 1 else ()

    def _children(self, concepts: ConceptSet) -> list[ConceptSet]:
        """A few of them, those that were annotated most first."""
        children: list[ConceptSet] = [
            (id,) for each in self.listed for id in each.children(concepts[0], 10) if len(concepts) == 1
        ]
        children = [child for child in children if not child[0].startswith(_SUPPLEMENTARY)]
        return sorted(children, key=lambda child: -sum(each.uses[child] for each in self.annotated))[:4]

    def _prior(self, concepts: ConceptSet) -> Evidence:
        id, uses, names, children = concepts[0], 0, 0, 0
        for annotated in self.annotated:
            uses += annotated.uses.get(concepts, 0)
        for vocabulary in self.listed:
            names, children = names + vocabulary.count_names(id), children + vocabulary.count_children(id)
        return {
            "used": float(uses > 0),
            "uses": math.log1p(uses),
            "names": math.log1p(min(names, _MOST_NAMES)),
            "unlisted": float(bool(self.listed) and not names),
            "children": math.log1p(children),
            "several ids": float(len(concepts) > 1),
            "supplementary": float(id.startswith(_SUPPLEMENTARY)),
        }

    def _links(self, mention: str) -> Counter[ConceptSet]:
        links: Counter[ConceptSet] = Counter()
        for each in self.annotated:
            for concepts, count in each.links(mention).items():
                links[self.current(concepts)] += count
        return links

    def exact(self, mention: str) -> dict[ConceptSet, Evidence]:
        found: dict[ConceptSet, Evidence] = {}
        links = self.links(mention)
        for concepts, count in links.items():
            found[concepts] = {
                "annotated": count / (links.total() + 0.5),
                "annotated documents": math.log1p(count),
                "annotated as written": float(any((mention, concepts) in a.counts for a in self.annotated)),
            }
        for place, vocabulary in enumerate(self.listed):
            for id, is_preferred in map(vocabulary.owner, vocabulary.index.exact(mention)):
                if id and "listed" not in (evidence := found.setdefault((id,), {})):
                    names = vocabulary.names(id)
                    evidence["listed"] = 1.0
                    evidence["listed as written"] = float(mention.lower() in map(str.lower, names))
                    evidence["preferred as written"] = float(mention.lower() == names[0].lower())
                    evidence["preferred"] = float(is_preferred)
                    evidence["first vocabulary"] = float(place == 0)
        found.pop((), None)
        return {concepts: evidence | {"exact": 1.0} for concepts, evidence in found.items()}

    def spaced_otherwise(self, mention: str) -> dict[ConceptSet, Evidence]:
        for source in self.sources:
            for row in source.index.spaced_otherwise(mention):
                found = self.exact(source.index.names[row])
                return {
                    concepts: evidence | {"spaced otherwise": 1.0} for concepts, evidence in found.items()
                }
        return {}

    def _weight(self, word: str) -> float:
        """Inverse frequency among all the names."""
        names = having = 0
        for source in self.sources:
            names, having = names + len(source.index), having + source.index.count(word)
        return math.log1p(names / (having or 1))

    def _variants(self, word: str) -> Variants:
        alike: dict[str, float] = {}
        for source in self.sources:
            alike |= source.index.spellings(word)
        # A word also borrows the synonyms of its nearest spellings: "tumoral" those of "tumor".
        lenders = {word: 1.0} | dict(sorted(alike.items(), key=lambda pair: -pair[1])[:2])
        for lender, like in lenders.items():
            for source in self.sources:
                for other, strength in source.word_synonyms.get(lender, {}).items():
                    alike[other] = max(strength * like, alike.get(other, 0.0))
        return alike | {word: 1.0}
