"""Linking a species whose genus is abbreviated: "K. pneumoniae" is Klebsiella's, and never "E. coli"."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from corpora.text.term_keys import name_words
from model.linking.candidates.mentions import LabelMentions, SpelledMention
from model.linking.candidates.ranking import Ranking
from model.linking.names import NameLinker
from model.vocabularies.name_index import FitQueries

_ABBREVIATED = re.compile(r"([A-Z][a-z]{0,4})\. ?([a-z]{3,})\b(.*)")
_IN_FULL = re.compile(r"\b([A-Z][a-z]{3,})\s+([a-z]{3,})\b")
_OTHER_EPITHET = 0.2  # What is left of the probability of a species that has none of the mention's epithet.
_MOST_NAMES = 200  # With one epithet.


class BinomialLinker:
    """Spells the genus out for the linker of names: as the text has it, or else as the vocabularies do."""

    def __init__(self, names: NameLinker) -> None:
        self.known, self.names = names.known, names
        self._genera = lru_cache(maxsize=5000)(self._listed_genera)

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        rankings = self.names.rank(list(map(self.spelled_out, batch)))
        return [
            list(map(self._with_epithet, own, found.mentions))
            for own, found in zip(rankings, batch, strict=True)
        ]

    def spelled_out(self, found: LabelMentions) -> LabelMentions:
        text, spelled = _TextBinomials(found.text), {}
        for mention in set(found.mentions):
            parts = _ABBREVIATED.fullmatch(mention.written)
            if parts and len(genera := self._meant(parts[1], parts[2], text)) == 1:
                spelled[mention] = mention._replace(
                    spelled=(name := f"{genera[0]} {parts[2]}{parts[3]}"), written=name
                )
        return found._replace(mentions=[spelled.get(m, m) for m in found.mentions]) if spelled else found

    def _meant(self, initial: str, epithet: str, text: "_TextBinomials") -> list[str]:
        if written := [genus for genus in text.genera.get(epithet, ()) if genus.startswith(initial)]:
            listed = self._genera(epithet).intersection(written)
            return sorted(listed) or written[:1]
        fitting = sorted(genus for genus in self._genera(epithet) if genus.startswith(initial))
        return [genus for genus in fitting if genus in text.words] or fitting

    def _listed_genera(self, epithet: str) -> frozenset[str]:
        queries = FitQueries([[(1.0, {word: 1.0})] for word in name_words(epithet)])
        indexes = (vocabulary.index for vocabulary in self.known.listed)
        names = (
            name for index in indexes for name in index.names.take(index.fits(queries, _MOST_NAMES).rows)
        )
        return frozenset(
            found[1] for found in map(_IN_FULL.fullmatch, names) if found and found[2] == epithet
        )

    def _with_epithet(self, ranking: Ranking, mention: SpelledMention) -> Ranking:
        """A species of the same genus is much alike by name, and is another species."""
        if not (parts := _ABBREVIATED.fullmatch(written := mention.written)):
            return ranking

        def fits(ids: tuple[str, ...]) -> bool:
            names = (self.known.name(ids[0]), *(name for v in self.known.listed for name in v.names(ids[0])))
            return ids in self.known.links(written) or any(parts[2] in name.lower().split() for name in names)

        weighed = ((ids, p if fits(ids) else p * _OTHER_EPITHET) for ids, p in ranking)
        return sorted(weighed, key=lambda pair: -pair[1])


class _TextBinomials:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def genera(self) -> dict[str, list[str]]:
        """For each word in small letters, the words with a capital that stand before it."""
        genera: dict[str, list[str]] = {}
        for genus, epithet in dict.fromkeys(_IN_FULL.findall(self._text)):
            genera.setdefault(epithet, []).append(genus)
        return genera

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\b[A-Z][a-z]+", self._text))
