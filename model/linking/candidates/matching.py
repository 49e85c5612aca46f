"""Listing the concepts that a mention may stand for, each with the evidence for it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import split_composite
from model.linking.candidates.near import near_matches
from model.linking.candidates.own_names import OwnNames
from model.linking.candidates.ranking import ConceptMatch, Evidence, MatchList, Ranker
from model.vocabularies.word_order import parts_of

_SETTLED = 2  # Documents. A mention that was annotated so often is not looked for among other names.
_CACHED_MENTIONS = 5000
_MOST_RIVALS = 4
_OF_A_DEFINITION = 0.72  # By weight. Two words of three are not enough.
_ENOUGH = 8  # Matches, beyond which a neighbour in the hierarchy is not added.


class ConceptMatcher:
    """Matches one label's mentions, apart from their documents. Like names mean less among chemicals."""

    def __init__(self, known: KnownConcepts, ranker: Ranker, *, is_chemical: bool) -> None:
        self.known, self._ranker = known, ranker
        self.parents = self.known.parents
        self._is_chemical = is_chemical
        self.matches = lru_cache(maxsize=_CACHED_MENTIONS)(self._matches)
        self.own_names = OwnNames(known, lambda name: self.matches(name, name).ranked(()), is_chemical)
        self._read = lru_cache(maxsize=_CACHED_MENTIONS)(self._read_mention)

    def bare_match(self, concepts: ConceptSet, mention: str) -> ConceptMatch:
        """For a concept that only something other than the mention's own words speaks for."""
        return ConceptMatch(concepts, self._read(mention)[1] | self.known.prior(concepts) | {"lent": 1.0})

    def _read_mention(self, mention: str) -> tuple[dict[ConceptSet, Evidence], Evidence]:
        """Its exact matches, and the evidence that all its matches share."""
        exact = self.known.exact(mention) or self.known.spaced_otherwise(mention)
        is_listed = self._is_chemical and any(each.get("listed as written") for each in exact.values())
        return exact, {
            "bias": 1.0,
            "chemical": float(self._is_chemical),
            "has exact": float(bool(exact)),
            "settled": float(is_listed or self.known.links(mention).total() >= _SETTLED),
            "words": math.log(max(1, len(parts_of(mention).words))),
            "short": float(len(mention) <= 5 and not mention.islower()),
            "no vocabulary": float(not self.known.listed),
            "no mentions": float(not self.known.annotated),
        }

    def _matches(self, mention: str, written: str) -> MatchList:
        """`mention` has its short forms spelled out, and `written` is as the text has it."""
        exact, shared = self._read(mention)
        said = parts_of(mention).words
        found = {} if shared["settled"] else {m.concepts: m for m in near_matches(self.known, mention)}

        def add(concepts: ConceptSet, evidence: Evidence) -> None:
            if concepts not in found:
                found[concepts] = ConceptMatch(concepts, {}, self._other_words(concepts, said))
            found[concepts].evidence.update(evidence)

        for concepts, evidence in (exact or self._composite(mention)).items():
            add(concepts, evidence)
        for concepts, evidence in self._read(written)[0].items() if written != mention else ():
            if concepts not in exact and not self._may_stand_for(mention, concepts):
                continue
            short = {
                "short form": 1.0,
                "short form annotated": evidence.get("annotated", 0.0),
                "short form listed": evidence.get("listed as written", 0.0),
                "short form alone": float(concepts not in found),
                "short form against exact": float(bool(exact) and concepts not in exact),
            }
            add(concepts, short)
        if found:
            for concepts, evidence in self._alternatives(max(found.values(), key=_plain_fit).concepts):
                if concepts in found or "rival" in evidence or len(found) < _ENOUGH:
                    add(concepts, evidence)
        for concepts, evidence, _ in found.values():
            evidence.update(shared)
            evidence.update(self.known.prior(concepts))
        return MatchList.of(self._ranker, list(found.values()))

    def _may_stand_for(self, long_form: str, concepts: ConceptSet) -> bool:
        """What a short form meant elsewhere counts only if the concept's names have the words of its definition.

        A chemical's systematic name is exempt, since vocabularies seldom spell it as a paper does.
        """
        if self._is_chemical and any(map(str.isdigit, long_form)):
            return True
        own, total, shared = frozenset().union(*map(self.known.words_of, concepts)), 0.0, 0.0
        for word in parts_of(long_form).words:
            total += (weight := self.known.weight(word))
            shared += weight * (word in own or not own.isdisjoint(self.known.variants(word)))
        return shared >= _OF_A_DEFINITION * total

    def _alternatives(self, best: ConceptSet) -> Iterator[tuple[ConceptSet, Evidence]]:
        """What annotators have taken in place of a concept, and then its neighbours in the hierarchy."""
        for annotated in self.known.annotated:
            for rival, count in (
                annotated.rivals[best].most_common(_MOST_RIVALS) if best in annotated.rivals else ()
            ):
                yield self.known.current(rival), {"rival": 1.0, "rival mentions": math.log(count)}
        if not self._is_chemical:
            yield from ((parent, {"above the best": 1.0}) for parent in self.parents(best)[:2])
            yield from ((child, {"below the best": 1.0}) for child in self.known.children(best))

    def _other_words(self, concepts: ConceptSet, said: Sequence[str]) -> tuple[str, ...]:
        return tuple(filterfalse(said.__contains__, parts_of(self.known.name(concepts[0])).words))

    def _composite(self, mention: str) -> dict[ConceptSet, Evidence]:
        """The best way to read a coordination as several mentions, if there is one."""

        def listed(parts: list[str]) -> tuple[float, int]:
            return sum(bool(self.known.exact(part)) for part in parts) / len(parts), sum(map(len, parts))

        parts = max(split_composite(mention), key=listed, default=[])
        best = [self.matches(part, part).best for part in parts if not any(split_composite(part))]
        if not best or len(best) < len(parts) or not all(concepts for concepts, _ in best):
            return {}
        concepts = tuple(sorted({concept for each, _ in best for concept in each}))
        evidence = {
            "composite": 1.0,
            "parts exact": listed(parts)[0],
            "worst part": min(probability for _, probability in best),
            "composite with and": float(" and " in mention or " or " in mention),
        }
        return {concepts: evidence}


def _plain_fit(match: ConceptMatch) -> float:
    get = match.evidence.get
    return get("exact", 0.0) + get("annotated", 0.0) + get("both covered", 0.0) + get("word votes", 0.0)
