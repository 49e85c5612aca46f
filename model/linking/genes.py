"""Linking genes: a name tells which gene it is, and the text tells of which species."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter

from model.linking.candidates.evidence import Evidence
from model.linking.candidates.genes.context import GeneCase, GeneContext, words_of
from model.linking.candidates.genes.matching import GeneMatcher
from model.linking.candidates.genes.species import GeneMention, Likely, TextGenes, species_evidence
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import LEAST_ASSERTED, MOST_CANDIDATES, Ranker, Ranking, by_case

_NEVER_ASSERTED = 0.75 * LEAST_ASSERTED  # The most for a gene of a species that has no vocabulary.
_OTHER_SPECIES = 0.12  # What each ortholog in turn takes of the probability that their species leave.


class GeneLinker:
    def __init__(self, known: KnownConcepts, ranker: Ranker) -> None:
        self.known, self._ranker = known, ranker
        self.covered = frozenset(chain(*(vocabulary.species for vocabulary in known.listed)))

    @cached_property
    def matcher(self) -> GeneMatcher:
        return GeneMatcher(self.known)

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        texts = self.with_groups(batch)
        evidence = species_evidence(texts, self.covered)
        rows, probabilities = self._ranker.best(evidence)
        pairs = list(zip(evidence.concepts[rows].tolist(), probabilities, strict=True))
        learned = iter(by_case(evidence.cases[rows], pairs, sum(len(text.mentions) for text in texts)))
        rankings = []
        for text in texts:
            # A mention's repeats share their list of groups, and mostly their species too.
            keys = [(id(mention.likely), text.whose(mention, next(learned))) for mention in text.mentions]
            distinct = dict(zip(keys, text.mentions, strict=True))
            ranked = {key: self._ranked(mention.likely, dict(key[1])) for key, mention in distinct.items()}
            rankings.append([ranked[key] for key in keys])
        return rankings

    def evidence(self, batch: Sequence[LabelMentions], cases: Sequence[GeneCase]) -> Evidence:
        return GeneContext(self.matcher, batch, self.covered).evidence(cases)

    def with_groups(self, batch: Sequence[LabelMentions]) -> list[TextGenes]:
        """Each text's mentions with the groups of orthologs that they may name, in the species of the rules."""
        judged = [
            [(span.start, mention, found.species.judge(span.start)) for span, mention in found.pairs]
            for found in batch
        ]
        cases = dict.fromkeys(GeneCase(n, m, rule[0]) for n, own in enumerate(judged) for _, m, rule in own)
        evidence = self.evidence(batch, list(cases))
        rows, probabilities = self._ranker.best(evidence, MOST_CANDIDATES)
        described = self.matcher.groups.described.all(numbers := evidence.concepts[rows].tolist())
        pairs = list(zip(map(described.__getitem__, numbers), probabilities, strict=True))
        likely = dict(zip(cases, by_case(evidence.cases[rows], pairs, len(cases)), strict=True))
        texts = []
        for n, (found, own) in enumerate(zip(batch, judged, strict=True)):
            mentions = [
                GeneMention(at, m.written, rule, likely[GeneCase(n, m, rule[0])]) for at, m, rule in own
            ]
            texts.append(TextGenes(found, words_of(found.text), mentions))
        return texts

    def _ranked(self, likely: Likely, species: Mapping[str, float]) -> Ranking:
        """A gene's probability is that of its group times that of its species."""
        ranking = []
        for group, probability in likely:
            left = 1 - sum(species.get(own, 0.0) for own in group.members)
            for own, ids in group.members.items():
                extra = left * (_OTHER_SPECIES if own else 1 - _OTHER_SPECIES)
                share, left = species.get(own, 0.0) + extra, left - extra
                # With no vocabulary at all, the annotated mentions are the only one.
                is_covered = not own or own in self.covered or not self.covered
                ranking.append((ids, probability * (share if is_covered else share * _NEVER_ASSERTED)))
        return sorted(ranking, key=itemgetter(1), reverse=True)[: MOST_CANDIDATES + 2]
