"""Linking genes: a name tells which gene it is, and the text tells of which species."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.gene_families import Families
from model.linking.candidates.gene_matching import SPECIES, GeneMatcher, Orthologs, is_named, qualified
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions, SpelledMention, split_composite
from model.linking.candidates.ranking import LEAST_ASSERTED, Evidence, Ranker, Ranking
from model.linking.candidates.species import species_named
from model.vocabularies.name_index import closed_up

# The share of a gene's probability that goes to its ortholog in the text's species: where another species is as
# likely, and where none is. Then the most that goes to any other.
_CONTESTED_SPECIES, _CLEAR_SPECIES, _OTHER_SPECIES = 0.6, 0.94, 0.75 * LEAST_ASSERTED
_NUMBERED_LIST = re.compile(r"(.*?[A-Za-z])[- ]?(\d+[a-z]?(?:(?:/|,? (?:and|or) |, )-?\d+[a-z]?)+)")
_LAST_NUMBER = re.compile(r"([0-9]+)[A-Za-z]?$")
_LONG_WORD = re.compile(r"[a-z]{4,}")
_FEW_WORDS = 2
_LENDERS = tuple(
    map(species_named, ("human", "mouse", "rat"))
)  # Papers on any species use their genes' names.


class GeneLinker:
    def __init__(self, known: KnownConcepts, ranker: Ranker) -> None:
        self.known, self._ranker, self._matcher = known, ranker, GeneMatcher(known)
        self._covered = frozenset(chain(*(vocabulary.species for vocabulary in known.listed)))
        self._description = lru_cache(maxsize=20_000)(self._words_of_full_name)

    def rank(self, found: LabelMentions) -> list[Ranking]:
        judged = [found.species.judge(span.start) for span in found.spans]
        cases = [(mention, species) for mention, (species, _) in zip(found.mentions, judged, strict=True)]
        likely = {
            case: list(
                zip(genes, self._ranker.probabilities(self._ranker.sums([*genes.values()])), strict=True)
            )
            for case, genes in self.evidence(cases, found.text)
        }
        ranked = cache(lambda case, lead: self._ranked(likely[case], case[1], lead, found.species.named))
        return [ranked(case, round(lead, 1)) for case, (_, lead) in zip(cases, judged, strict=True)]

    def evidence(
        self, cases: list[tuple[SpelledMention, str]], text: str
    ) -> Iterator[tuple[tuple[SpelledMention, str], Mapping[Orthologs, Evidence]]]:
        """For each distinct mention with its species, all that speaks for each gene."""
        ways = defaultdict(set)
        for name in {name for mention, _ in cases for name in (mention.written, mention.spelled)}:
            for genes, evidence in self._matcher.matches(name).items():
                if is_named(evidence):
                    ways[genes].add(closed_up(name))
        words = set(_LONG_WORD.findall(text.lower()))
        # A long form is read with its short form, so that the two agree.
        defined = {closed_up(each.spelled): each for each, _ in cases if each.spelled != each.written}
        families = Families({mention.written for mention, _ in cases}, self._plainly, self.known.name)
        for case in dict.fromkeys(cases):
            mention, species = case
            mention = defined.get(closed_up(mention.written), mention)
            found = self._matches(mention, species)
            for ids, evidence in families.members(mention.written, species):
                found.setdefault(self._matcher.orthologs(ids), {}).update(evidence)
            own = {closed_up(mention.written), closed_up(mention.spelled)}
            # An ortholog lends a name only if no gene of the species has it.
            namers = {species} if any(species in each for each in found.values()) else set(_LENDERS)
            for genes, evidence in found.items():
                owners = [key for key in list(evidence) if key.startswith(SPECIES) and evidence.pop(key)]
                evidence |= self._matcher.prior(genes) | {
                    "gene": 1.0,
                    "named so in the species": float(not namers.isdisjoint(owners)),
                    "named so in a lender": float(not set(_LENDERS).isdisjoint(owners)),
                    "named so only elsewhere": float(
                        bool(owners) and {species, *_LENDERS}.isdisjoint(owners)
                    ),
                    "defined": float(mention.written != mention.spelled),
                    "letters in the name": math.log(len(mention.spelled) + 1) - 2,
                    "in the species": float(
                        any(self.known.species_of(ids[0]) in ("", species) for ids in genes)
                    ),
                    "species has no vocabulary": float(species not in self._covered),
                    "named otherwise too": float(not ways.get(genes, own) <= own),
                    "described in the text": self._described(genes, words),
                }
                evidence |= self._numbered(genes, mention.written)
            yield case, found

    def _matches(self, mention: SpelledMention, species: str) -> dict[Orthologs, Evidence]:
        found = {genes: dict(evidence) for genes, evidence in self._matcher.matches(mention.spelled).items()}
        if mention.written != mention.spelled:
            for genes, evidence in self._matcher.matches(mention.written).items():
                found.setdefault(genes, {}).update(qualified("short", evidence))
        for parts in _parts(mention.written):
            members = [self._plainly(part, species) for part in parts]
            if all(members) and len(ids := tuple(sorted(set(chain(*members))))) > 1:
                found.setdefault(self._matcher.orthologs(ids), {})["list"] = 1.0
                break
        return found

    def _plainly(self, name: str, species: str) -> ConceptSet:
        """The species' gene that a part of a list names."""
        fits = [
            (evidence.get("annotated", 0.0) + evidence.get("symbol", 0.0), ids)
            for genes, evidence in self._matcher.matches(name).items()
            for ids in genes
            if is_named(evidence) and len(ids) == 1 and self.known.species_of(ids[0]) == species
        ]
        return max(fits)[1] if fits else ()

    def _numbered(self, genes: Orthologs, mention: str) -> Evidence:
        """The members of a family differ in their last number: "TNFR-associated factor 2" is TRAF2."""
        said, listed = (_LAST_NUMBER.search(name) for name in (mention, self.known.name(genes[0][0])))
        if not (said and listed):
            return {"only the symbol has a number": float(bool(listed))}
        return {"same number" if said[1] == listed[1] else "other number": 1.0}

    def _described(self, genes: Orthologs, words: set[str]) -> float:
        """How much of the gene's full name the text has anywhere."""
        own = self._description(genes[0][0])
        return len(own & words) / max(len(own), _FEW_WORDS)

    def _words_of_full_name(self, id: str) -> frozenset[str]:
        """A gene's full name is its second."""
        full = " ".join(name for each in self.known.listed for name in each.names(id)[1:2])
        return frozenset(_LONG_WORD.findall(full.lower()))

    def _ranked(
        self, probable: list[tuple[Orthologs, float]], species: str, lead: float, named: tuple[str, ...]
    ) -> Ranking:
        likely, sure = (species, *named), _CONTESTED_SPECIES + lead * (_CLEAR_SPECIES - _CONTESTED_SPECIES)
        ranking: defaultdict[ConceptSet, float] = defaultdict(float)
        for genes, probability in probable:
            more = () if species in self._covered else self._matcher.annotated_ortholog(genes, species)
            in_order = sorted(
                (*genes, *more), key=lambda ids: (*likely, own := self.known.species_of(ids[0])).index(own)
            )
            left = 1.0
            for ids in in_order:
                own = self.known.species_of(ids[0])
                # With no vocabulary at all, the annotated mentions are the only one.
                is_own = own in ("", species) and (species in self._covered or not self._covered or not own)
                share = sure if is_own else _OTHER_SPECIES if own == species else _OTHER_SPECIES / 2
                ranking[ids] += probability * share * left
                left *= 1 - share
        return sorted(ranking.items(), key=itemgetter(1), reverse=True)


def _parts(mention: str) -> Iterator[list[str]]:
    """The ways to read a list of genes: "ERK1/2", "MMP-2 and -9", "cyclins A and B"."""
    if numbered := _NUMBERED_LIST.fullmatch(mention):
        yield [f"{numbered[1]} {number}" for number in re.findall(r"\d+[a-z]?", numbered[2])]
    yield from split_composite(mention)
