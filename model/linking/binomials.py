"""Linking a species whose genus is abbreviated: "K. pneumoniae" is Klebsiella's, and never "E. coli"."""

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from corpora.text.term_keys import name_words
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import Ranking

if TYPE_CHECKING:
    from model.linking.label_linker import LabelLinker

_ABBREVIATED = re.compile(r"([A-Z][a-z]{0,4})\. ?([a-z]{3,})\b(.*)")
_IN_FULL = re.compile(r"\b([A-Z][a-z]{3,})\s+([a-z]{3,})\b")
_OTHER_EPITHET = 0.2  # What is left of the probability of a species that has none of the mention's epithet.
_MOST_NAMES = 200  # With one epithet.


class BinomialLinker:
    """Spells the genus out for the linker of names: as the text has it, or else as the vocabularies do."""

    def __init__(self, names: "LabelLinker") -> None:
        self.known, self._names = names.known, names
        self._genera = lru_cache(maxsize=5000)(self._listed_genera)

    def rank(self, found: LabelMentions) -> list[Ranking]:
        short = {m: parts for m in set(found.mentions) if (parts := _ABBREVIATED.fullmatch(m.written))}
        if not short:
            return self._names.rank(found)
        text = _TextBinomials(found.text)
        genera = {mention: self._meant(parts[1], parts[2], text) for mention, parts in short.items()}
        spelled = {
            mention: mention._replace(spelled=name, written=name)
            for mention, parts in short.items()
            if len(genera[mention]) == 1 and (name := f"{genera[mention][0]} {parts[2]}{parts[3]}")
        }
        rankings = self._names.rank(found._replace(mentions=[spelled.get(m, m) for m in found.mentions]))
        return [
            self._with_epithet(ranking, mention.written, short[mention][2]) if mention in short else ranking
            for mention, ranking in zip(found.mentions, rankings, strict=True)
        ]

    def _meant(self, initial: str, epithet: str, text: "_TextBinomials") -> list[str]:
        if written := [genus for genus in text.genera.get(epithet, ()) if genus.startswith(initial)]:
            listed = self._genera(epithet).intersection(written)
            return sorted(listed) or written[:1]
        fitting = sorted(genus for genus in self._genera(epithet) if genus.startswith(initial))
        return [genus for genus in fitting if genus in text.words] or fitting

    def _listed_genera(self, epithet: str) -> frozenset[str]:
        names = (
            vocabulary.index.names[row]
            for vocabulary in self.known.listed
            for word in name_words(epithet)
            for row in vocabulary.index.fits([(1.0, {word: 1.0})], _MOST_NAMES)
        )
        return frozenset(
            found[1] for found in map(_IN_FULL.fullmatch, names) if found and found[2] == epithet
        )

    def _with_epithet(self, ranking: Ranking, written: str, epithet: str) -> Ranking:
        """A species of the same genus is much alike by name, and is another species."""

        def fits(ids: tuple[str, ...]) -> bool:
            names = (self.known.name(ids[0]), *(name for v in self.known.listed for name in v.names(ids[0])))
            return ids in self.known.links(written) or any(epithet in name.lower().split() for name in names)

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
