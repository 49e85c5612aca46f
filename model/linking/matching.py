"""Listing the concepts that a mention may stand for, each with the evidence for it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from model.linking.annotated import AnnotatedMentions, ConceptSet
from model.linking.likeness import NameFit, WeighedMention
from model.linking.lookup import LabelVocabularies
from model.linking.mentions import split_composite
from model.linking.name_index import Variants
from model.linking.ranking import ConceptMatch, Evidence, MatchList
from model.linking.vocabulary import Vocabulary
from model.linking.word_order import is_mark, is_transposed, parts_of

_NEAREST_LISTED = 24
_NEAREST_ANNOTATED = 12
_MOST_MATCHES = 20
_SETTLED = 2  # Documents. A mention that was annotated so often is not looked for among other names.


class ConceptMatcher:
    """Matches one label's mentions against its vocabularies and its annotated mentions."""

    def __init__(self, vocabularies: Sequence[Vocabulary], annotated: Sequence[AnnotatedMentions]) -> None:
        self.lookup = LabelVocabularies(vocabularies)
        self._listed = [each for each in self.lookup.vocabularies if each.shapes and not each.from_mentions]
        self._annotated = [each for each in annotated if each.counts]
        self._sources: list[Vocabulary | AnnotatedMentions] = [*self._listed, *self._annotated]
        self.matches = lru_cache(maxsize=5000)(self._matches)
        self.name = lru_cache(maxsize=20_000)(self._name)
        self.current = lru_cache(maxsize=20_000)(self._current)
        self._variants = lru_cache(maxsize=20_000)(self._find_variants)
        self._weight = lru_cache(maxsize=50_000)(self._find_weight)
        self._prior = lru_cache(maxsize=10_000)(self._find_prior)
        self.parents = lru_cache(maxsize=20_000)(self._parents)

    def _name(self, concept: str) -> str:
        """A vocabulary's name for a concept, or else its commonest mention."""
        mentions = (each.names[concept][0] for each in self._annotated if concept in each.names)
        return self.lookup.name(concept) or next(mentions, "")

    def _current(self, concepts: ConceptSet) -> ConceptSet:
        return tuple(sorted(set(map(self.lookup.current, concepts))))

    def _parents(self, concepts: ConceptSet) -> tuple[ConceptSet, ...]:
        parents = (parent for each in self._listed for parent in each.parents(concepts[0]))
        return tuple((parent,) for parent in dict.fromkeys(parents)) if len(concepts) == 1 else ()

    def _matches(self, mention: str, written: str) -> MatchList:
        """`mention` has its short forms spelled out, and `written` is as the text has it."""
        exact = self._exact(mention) or self._spaced_otherwise(mention)
        settled = sum(sum(each.links(mention).values()) for each in self._annotated) >= _SETTLED
        found = {} if settled else {match.concepts: match for match in self._approximate(mention)}
        named = exact or self._composite(mention)
        if written != mention:
            for concepts, evidence in self._exact(written).items():
                short = {"short form": 1.0, "short form annotated": evidence.get("annotated", 0.0)}
                named[concepts] = named.get(concepts, {}) | short
        for concepts, evidence in named.items():
            near = found.get(concepts, ConceptMatch(concepts, {}))
            found[concepts] = near._replace(evidence=near.evidence | evidence)
        shared = {
            "has exact": float(any("exact" in evidence for evidence in named.values())),
            "settled": float(settled),
            "words": math.log(max(1, len(parts_of(mention).words))),
            "short": float(len(mention) <= 5 and not mention.islower()),
            "no vocabulary": float(not self._listed),
            "no mentions": float(not self._annotated),
        }
        return MatchList.of(
            [m._replace(evidence=m.evidence | shared | self._prior(m.concepts)) for m in found.values()]
        )

    def _find_prior(self, concepts: ConceptSet) -> Evidence:
        uses = sum(each.uses[concepts] for each in self._annotated)
        names = sum(len(each.names(concepts[0])) for each in self._listed)
        return {
            "used": float(uses > 0),
            "uses": math.log1p(uses),
            "names": math.log1p(names),
            "unlisted": float(bool(self._listed) and not names),
            "children": math.log1p(sum(each.count_children(concepts[0]) for each in self._listed)),
            "several ids": float(len(concepts) > 1),
            "supplementary": float(concepts[0].startswith("MESH:C")),
        }

    def _links(self, mention: str) -> Counter[ConceptSet]:
        links: Counter[ConceptSet] = Counter()
        for each in self._annotated:
            for concepts, count in each.links(mention).items():
                links[self.current(concepts)] += count
        return links

    def _exact(self, mention: str) -> dict[ConceptSet, Evidence]:
        found: dict[ConceptSet, Evidence] = {}
        links = self._links(mention)
        for concepts, count in links.items():
            found[concepts] = {
                "annotated": count / (links.total() + 0.5),
                "annotated documents": math.log1p(count),
                "annotated as written": float(any((mention, concepts) in a.counts for a in self._annotated)),
            }
        for place, vocabulary in enumerate(self._listed):
            for id, is_preferred in map(vocabulary.owner, vocabulary.index.exact(mention)):
                if id and "listed" not in (evidence := found.setdefault((id,), {})):
                    names = vocabulary.names(id)
                    evidence["listed"] = 1.0
                    evidence["listed as written"] = float(mention.lower() in map(str.lower, names))
                    evidence["preferred"] = float(is_preferred)
                    evidence["first vocabulary"] = float(place == 0)
        found.pop((), None)
        return {concepts: evidence | {"exact": 1.0} for concepts, evidence in found.items()}

    def _spaced_otherwise(self, mention: str) -> dict[ConceptSet, Evidence]:
        for source in self._sources:
            for row in source.index.spaced_otherwise(mention):
                found = self._exact(source.index.names[row])
                return {
                    concepts: evidence | {"spaced otherwise": 1.0} for concepts, evidence in found.items()
                }
        return {}

    def _near_names(self, mention: WeighedMention) -> Iterator[tuple[str, ConceptSet, float]]:
        """Each with its concepts, and with the share of the documents that linked it so."""
        for vocabulary in self._listed:
            for row in vocabulary.index.nearest(mention.words, _NEAREST_LISTED):
                if id := vocabulary.owner(row)[0]:
                    yield vocabulary.index.names[row], (id,), 0.0
        for annotated in self._annotated:
            for row in annotated.index.nearest(mention.words, _NEAREST_ANNOTATED):
                links = self._links(name := annotated.index.names[row])
                yield from ((name, concepts, n / (links.total() + 0.5)) for concepts, n in links.items())

    def _approximate(self, text: str) -> list[ConceptMatch]:
        if not (parts := parts_of(text)).words:
            return []
        mention = WeighedMention(parts, self._weight, self._variants)
        fits: defaultdict[ConceptSet, list[tuple[NameFit, float]]] = defaultdict(list)
        for name, concepts, annotated in self._near_names(mention):
            if not is_transposed(parts, parts_of(name)):
                fits[concepts].append((mention.fit(parts_of(name)), annotated))
        best = {concepts: max(each, key=lambda pair: pair[0].both) for concepts, each in fits.items()}
        chosen = sorted(best, key=lambda concepts: -best[concepts][0].both)[:_MOST_MATCHES]
        below: defaultdict[ConceptSet, float] = defaultdict(float)
        for concepts in chosen:
            for parent in self.parents(concepts):
                below[parent] += best[concepts][0].both
        matches = []
        for concepts in chosen:
            fit, annotated = best[concepts]
            above = [best[parent][0].both for parent in self.parents(concepts) if parent in best]
            together = [
                max(likes) for likes in zip(*(other.found for other, _ in fits[concepts]), strict=True)
            ]
            evidence = self._describe(mention, fit) | {
                "behind the best": best[chosen[0]][0].both - fit.both,
                "name annotated": annotated,
                "near names": math.log(len(fits[concepts])),
                "near annotated": math.log1p(sum(other.both * share for other, share in fits[concepts])),
                "covered together": mention.share(together),
                "children near": math.log1p(below.get(concepts, 0.0)),
                "parent near": max(above, default=0.0),
            }
            matches.append(ConceptMatch(concepts, evidence, fit.extra))
        # What several near concepts are kinds of may be right, although its own names are far.
        common = sorted(below.keys() - set(chosen), key=lambda parent: (-below[parent], parent))[:2]
        return matches + [
            ConceptMatch(parent, {"only a parent": 1.0, "children near": math.log1p(below[parent])})
            for parent in common
        ]

    def _describe(self, mention: WeighedMention, fit: NameFit) -> Evidence:
        words = mention.parts.words
        rarest = max(range(len(words)), key=lambda place: mention.words[place][0])
        return {
            "approximate": 1.0,
            "mention covered": fit.of_mention,
            "name covered": fit.of_name,
            "both covered": fit.both,
            "covered as spelled": mention.share([float(like == 1) for like in fit.found]),
            "whole mention": min(fit.found),
            "whole name": float(not fit.extra),
            "last word": fit.found[-1],
            "first word": fit.found[0],
            "rarest word": fit.found[rarest],
            "name's words": math.log(len(fit.name.words)),
            "extra mark": float(any(map(is_mark, fit.extra))),
            "missing mark": float(any(mark not in fit.name.marks for mark in mention.parts.marks)),
            "letters": fuzz.ratio("".join(words), "".join(fit.name.words)) / 100,
        }

    def _composite(self, mention: str) -> dict[ConceptSet, Evidence]:
        """The best way to read a coordination as several mentions, if there is one."""

        def known(parts: list[str]) -> tuple[float, int]:
            return sum(bool(self._exact(part)) for part in parts) / len(parts), sum(map(len, parts))

        parts = max(split_composite(mention), key=known, default=[])
        ranked = [self.matches(part, part).ranked() for part in parts if not any(split_composite(part))]
        if not ranked or not all(ranked) or len(ranked) < len(parts):
            return {}
        concepts = tuple(sorted({concept for each in ranked for concept in each[0][0]}))
        evidence = {
            "composite": 1.0,
            "parts exact": known(parts)[0],
            "worst part": min(each[0][1] for each in ranked),
            "composite with and": float(" and " in mention or " or " in mention),
        }
        return {concepts: evidence}

    def _find_weight(self, word: str) -> float:
        """Inverse frequency among all the names."""
        indexes = [source.index for source in self._sources]
        return math.log1p(sum(map(len, indexes)) / max(1, sum(len(each.rows_with(word)) for each in indexes)))

    def _find_variants(self, word: str) -> Variants:
        alike: dict[str, float] = {}
        for source in self._sources:
            alike |= source.index.spellings(word)
        # A word also borrows the synonyms of its nearest spellings: "tumoral" those of "tumor".
        lenders = {word: 1.0} | dict(sorted(alike.items(), key=lambda pair: -pair[1])[:2])
        for lender, like in lenders.items():
            for source in self._sources:
                for other, strength in source.word_synonyms.get(lender, {}).items():
                    alike[other] = max(strength * like, alike.get(other, 0.0))
        return alike | {word: 1.0}
