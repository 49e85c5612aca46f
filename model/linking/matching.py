"""Listing the readings that a mention may have, each with the evidence for it."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from corpora.text.terms import NameKey, name_key, name_words
from model.linking.lexicon import Lexicon, Reading
from model.linking.mentions import split_composite
from model.linking.ranking import STRENGTH, Evidence, Match
from model.linking.search import NameSearch

_NEAREST = 12
_GAP = re.compile(r"(?<=[a-z])[ -](?=[a-z])")


@dataclass(slots=True)
class _Support:
    """Why a name is thought to have a reading."""

    documents: int = 0
    preferred: bool = False


class Matcher:
    """A lexicon, indexed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._readings: defaultdict[NameKey, dict[Reading, _Support]] = defaultdict(dict)
        self._uses: Counter[Reading] = Counter()
        for concept, names in lexicon.names.items():
            for index, name in enumerate(names):
                self._readings[name_key(name)].setdefault((concept,), _Support(0, index == 0))
        self._spellings: dict[str, str] = {}
        for (text, reading), count in lexicon.mentions.most_common():
            self._readings[name_key(text)].setdefault(reading, _Support()).documents += count
            self._uses[reading] += count
            # A capitalised short form is a concept's name only for want of another.
            if len(reading) == 1 and self._spellings.get(reading[0], "A").isupper():
                self._spellings[reading[0]] = text
        self._readings.pop((), None)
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
                by_reading[match.reading] = Match.of(match.reading, {**evidence, **short})
            found = list(by_reading.values())
        return tuple(found)

    def _closed_up(self, mention: str) -> str:
        """Spell "club foot" or "thrombo-embolism" as one word, if that makes it a known name."""
        if name_key(mention) not in self._readings:
            for gap in _GAP.finditer(mention):
                closed = mention[: gap.start()] + mention[gap.end() :]
                if name_key(closed) in self._readings:
                    return closed
        return mention

    def _prior(self, reading: Reading) -> Evidence:
        names = self.lexicon.names.get(reading[0], ())
        uses = self._uses.get(reading, 0)
        return {"used": float(uses > 0), "uses": math.log1p(uses), "names": math.log1p(len(names))}

    def _exact(self, mention: str) -> list[Match]:
        readings = self._readings.get(name_key(mention), {})
        documents = sum(support.documents for support in readings.values())
        lowered = mention.lower()
        return [
            Match.of(
                reading,
                {
                    "exact": 1.0,
                    "annotated": support.documents / (documents + 0.5),
                    "annotated documents": math.log1p(support.documents),
                    "annotated as written": float((mention, reading) in self.lexicon.mentions),
                    "listed as written": float(
                        lowered in map(str.lower, self.lexicon.names.get(reading[0], ()))
                    ),
                    "preferred": float(support.preferred),
                    "exact and short": float(len(mention) <= 5 and not mention.islower()),
                },
            )
            for reading, support in readings.items()
        ]

    def _approximate(self, mention: str) -> list[Match]:
        words = tuple(dict.fromkeys(name_words(mention)))
        best: dict[Reading, Match] = {}
        near = self._search.nearest(words, _NEAREST)
        votes = Counter(reading for name in near for reading in self._readings[name.key])
        for name in near:
            readings = self._readings[name.key]
            documents = sum([support.documents for support in readings.values()])
            for reading, support in readings.items():
                evidence = {
                    "approximate": 1.0,
                    "mention covered": name.of_mention,
                    "name covered": name.of_name,
                    "both covered": name.of_mention * name.of_name,
                    "extra number": float(any(len(word) == 1 or word.isdigit() for word in name.extra)),
                    "name annotated": support.documents / (documents + 0.5),
                    "near names": math.log(votes[reading]),
                    "several ids": float(len(reading) > 1),
                    "no dictionary": float(not self.lexicon.names),
                    **self._prior(reading),
                }
                match = Match.of(reading, evidence, name.extra)
                if reading not in best or match.strength > best[reading].strength:
                    best[reading] = match
        return list(best.values())

    def _composite(self, mention: str) -> list[Match]:
        """The best way to read a coordination as several mentions, if there is one."""
        splits = list(split_composite(mention))
        if not splits:
            return []

        def known(parts: list[str]) -> tuple[float, int]:
            return sum(name_key(part) in self._readings for part in parts) / len(parts), sum(map(len, parts))

        parts = max(splits, key=known)
        chosen = []
        for part in parts:
            if not (matches := self._exact(part) or self._approximate(part)):
                return []
            chosen.append(max(matches, key=STRENGTH))
        reading = tuple(sorted({concept for match in chosen for concept in match.reading}))
        if len(reading) < 2:
            return []
        evidence = {
            "composite": 1.0,
            "parts exact": known(parts)[0],
            "worst part": min(match.evidence.get("both covered", 1.0) for match in chosen),
            "composite with and": float(" and " in mention or " or " in mention),
        }
        return [Match.of(reading, evidence)]
