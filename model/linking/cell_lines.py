"""Linking cell lines. Their names are codes: "MCF7" is "MCF-7", but "MCF-12" is another line."""

import re
from collections import Counter
from functools import lru_cache

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import MOST_CANDIDATES, Ranking
from model.vocabularies.lookup import LabelVocabularies

# The probability that is shared among the lines which have the mention's name, or only a name like it.
_NAMED, _ALIKE = 0.95, 0.2
_ANNOTATED = 10  # What a document that links a name so counts for, beside a vocabulary's listing it.
# Cellosaurus gave its first ids to the lines in common use.
_COMMON = re.compile(r"CVCL_0\d{3}")
_CELLS = re.compile(r"[ -]cells?(?: lines?)?$|(?<=[A-Z0-9])s$")


class CellLineLinker:
    def __init__(self, known: KnownConcepts) -> None:
        self.known = known
        self._ranking = lru_cache(maxsize=5000)(self._rank_one)

    def rank(self, found: LabelMentions) -> list[Ranking]:
        return [self._ranking(mention.written, mention.spelled) for mention in found.mentions]

    def _rank_one(self, written: str, spelled: str) -> Ranking:
        for name in dict.fromkeys((written, _CELLS.sub("", written), spelled, _CELLS.sub("", spelled))):
            if weights := self._named(name):
                return [(ids, _NAMED * weight / weights.total()) for ids, weight in weights.most_common()]
        alike = LabelVocabularies(self.known.listed).search(written, MOST_CANDIDATES)
        return [((each.id,), _ALIKE * (each.score or 0) / place) for place, each in enumerate(alike, 1)]

    def _named(self, name: str) -> Counter[ConceptSet]:
        """The lines that have these letters and digits in this order, each with its weight."""
        weights: Counter[ConceptSet] = Counter()
        for vocabulary in self.known.listed:
            for id in (vocabulary.owner(row)[0] for row in vocabulary.index.spaced_otherwise(name)):
                if id:
                    weights[id,] += 5 if _COMMON.fullmatch(id) else 1
        for annotated in self.known.annotated:
            for row in annotated.index.spaced_otherwise(name)[:1]:
                for ids, documents in annotated.links(annotated.index.names[row]).items():
                    weights[self.known.current(ids)] += _ANNOTATED * documents
        return weights
