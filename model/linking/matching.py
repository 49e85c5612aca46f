"""Listing the readings that a mention may have, each with the evidence for it."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from model.linking.lexicon import Lexicon, Reading
from model.linking.mentions import split_composite
from model.linking.names import Key, key_of, words_of
from model.linking.ranking import Evidence, Match, strength
from model.linking.search import NameSearch

_NEAREST = 16
_GAP = re.compile(r"(?<=[a-z])[ -](?=[a-z])")


@dataclass(slots=True)
class _Support:
    """Why a name is thought to have a reading."""

    documents: int = 0
    listed: bool = False
    preferred: bool = False


class Matcher:
    """A lexicon, indexed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._readings: defaultdict[Key, dict[Reading, _Support]] = defaultdict(dict)
        self._uses: Counter[Reading] = Counter()
        for concept, names in lexicon.names.items():
            for index, name in enumerate(names):
                self._readings[key_of(name)].setdefault((concept,), _Support(0, True, index == 0))
        self._spellings: dict[str, str] = {}
        for (text, reading), count in lexicon.mentions.most_common():
            self._readings[key_of(text)].setdefault(reading, _Support()).documents += count
            self._uses[reading] += count
            # A capitalised short form is a concept's name only for want of another.
            if len(reading) == 1 and self._spellings.get(reading[0], "A").isupper():
                self._spellings[reading[0]] = text
        self._readings.pop((), None)
        self._vocabulary: defaultdict[Reading, set[str]] = defaultdict(set)
        for key, readings in self._readings.items():
            for reading in readings:
                self._vocabulary[reading].update(key)
        self._search = NameSearch(list(self._readings), lexicon.synonyms)
        self.matches = lru_cache(maxsize=10_000)(self._matches)

    def name(self, concept: str) -> str:
        """The dictionary's name for a concept, or else its commonest mention."""
        names = self.lexicon.names.get(concept)
        return names[0] if names else self._spellings.get(concept, "")

    def _matches(self, mention: str, written: str) -> tuple[Match, ...]:
        """`mention` has its short forms spelled out, and `written` is as the text has it."""
        mention = self._closed_up(mention)
        found = self._exact(mention) or self._approximate(mention) + self._composite(mention)
        if written != mention:
            by_reading = {match.reading: match for match in found}
            for match in self._exact(written):
                known = by_reading.get(match.reading)
                short = {"short form annotated": match.evidence["annotated"], "short form": 1.0}
                evidence = known.evidence if known else {"short form only": 1.0, **self._prior(match.reading)}
                by_reading[match.reading] = Match(match.reading, {**evidence, **short})
            found = list(by_reading.values())
        return tuple(found)

    def _closed_up(self, mention: str) -> str:
        """Spell "club foot" or "thrombo-embolism" as one word, if that makes it a known name."""
        if key_of(mention) not in self._readings:
            for gap in _GAP.finditer(mention):
                closed = mention[: gap.start()] + mention[gap.end() :]
                if key_of(closed) in self._readings:
                    return closed
        return mention

    def _prior(self, reading: Reading) -> Evidence:
        names = self.lexicon.names.get(reading[0], ())
        return {"uses": math.log1p(self._uses[reading]), "names": math.log1p(len(names))}

    def _exact(self, mention: str) -> list[Match]:
        readings = self._readings.get(key_of(mention), {})
        documents = sum(support.documents for support in readings.values())
        lowered = mention.lower()
        return [
            Match(
                reading,
                {
                    "exact": 1.0,
                    "annotated": support.documents / (documents + 0.5),
                    "annotated documents": math.log1p(support.documents),
                    "annotated as written": float((mention, reading) in self.lexicon.mentions),
                    "listed": float(support.listed),
                    "listed as written": float(
                        lowered in map(str.lower, self.lexicon.names.get(reading[0], ()))
                    ),
                    "preferred": float(support.preferred),
                    "exact and short": float(len(mention) <= 5 and not mention.islower()),
                    "exact uses": math.log1p(self._uses[reading]),
                },
            )
            for reading, support in readings.items()
        ]

    def _approximate(self, mention: str) -> list[Match]:
        words = list(dict.fromkeys(words_of(mention)))
        search = self._search
        variants = [search.variants(word) for word in words]
        weights = [search.weight(word) for word in words]
        total = sum(weights)
        likeness: dict[str, float] = {}
        for alike in variants:
            for other, like in alike.items():
                likeness[other] = max(like, likeness.get(other, 0.0))
        best: dict[Reading, Match] = {}
        votes: Counter[Reading] = Counter()
        for key in search.nearest(tuple(words), _NEAREST):
            likes = [max([alike.get(word, 0.0) for word in key]) for alike in variants]
            name_weights = [search.weight(word) for word in key]
            name_total = sum(name_weights)
            said = sum([like * weight for like, weight in zip(likes, weights, strict=True)]) / total
            named = (
                sum([likeness.get(w, 0.0) * x for w, x in zip(key, name_weights, strict=True)]) / name_total
            )
            extra = tuple([word for word in key if word not in likeness])
            readings = self._readings[key]
            documents = sum([support.documents for support in readings.values()])
            for reading, support in readings.items():
                votes[reading] += 1
                evidence = {
                    "approximate": 1.0,
                    "mention covered": said,
                    "name covered": named,
                    "both covered": said * named,
                    "whole mention": float(all(likes)),
                    "whole name": float(not extra),
                    "last word": likes[-1],
                    "rarest extra word": max(map(search.weight, extra), default=0.0) / 10,
                    "extra words": float(len(extra)),
                    "same words": likes.count(1.0) / len(likes),
                    "one word": float(len(words) == 1) * said,
                    "annotated at all": float(self._uses[reading] > 0),
                    "extra number": float(any(len(word) == 1 or word.isdigit() for word in extra)),
                    "name annotated": support.documents / (documents + 0.5),
                    "several ids": float(len(reading) > 1),
                    "no dictionary": float(not self.lexicon.names),
                    "no dictionary, same words": 0.0 if self.lexicon.names else likes.count(1.0) / len(likes),
                    **self._prior(reading),
                }
                match = Match(reading, evidence, extra)
                if reading not in best or strength(evidence) > strength(best[reading].evidence):
                    best[reading] = match
        for reading, match in best.items():
            vocabulary = self._vocabulary[reading]
            match.evidence["near names"] = math.log(votes[reading])
            match.evidence["covered by all names"] = (
                sum([weight for word, weight in zip(words, weights, strict=True) if word in vocabulary])
                / total
            )
        return list(best.values())

    def _composite(self, mention: str) -> list[Match]:
        """The best way to read a coordination as several mentions, if there is one."""
        splits = list(split_composite(mention))
        if not splits:
            return []

        def known(parts: list[str]) -> tuple[float, int]:
            return sum(key_of(part) in self._readings for part in parts) / len(parts), sum(map(len, parts))

        parts = max(splits, key=known)
        chosen = []
        for part in parts:
            if not (matches := self._exact(part) or self._approximate(part)):
                return []
            chosen.append(max(matches, key=lambda match: strength(match.evidence)))
        reading = tuple(sorted({concept for match in chosen for concept in match.reading}))
        if len(reading) < 2:
            return []
        evidence = {
            "composite": 1.0,
            "parts exact": known(parts)[0],
            "worst part": min(match.evidence.get("both covered", 1.0) for match in chosen),
            "composite with and": float(" and " in mention or " or " in mention),
        }
        return [Match(reading, evidence)]
