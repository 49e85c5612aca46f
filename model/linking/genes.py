"""Linking genes: a name tells which gene it is, and the text tells of which species."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from model.linking.candidates import gene_families
from model.linking.candidates.evidence import Evidence, merged
from model.linking.candidates.gene_families import Families, readings
from model.linking.candidates.gene_groups import GeneGroups, Group
from model.linking.candidates.gene_matching import GeneMatcher
from model.linking.candidates.gene_species import GeneMention, TextGenes, species_evidence
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions, SpelledMention
from model.linking.candidates.ranking import LEAST_ASSERTED, MOST_CANDIDATES, Ranker, Ranking, by_case
from model.linking.candidates.species import species_named
from model.vocabularies.arrays import Array, Strings, best_rows
from model.vocabularies.gene_table import code_of
from model.vocabularies.name_index import closed_up

_NEVER_ASSERTED = 0.75 * LEAST_ASSERTED  # The most for a gene of a species that has no vocabulary.
_OTHER_SPECIES = 0.12  # What each ortholog in turn takes of the probability that their species leave.
_WORD = re.compile(r"[a-z0-9]{3,}")
_FEW_WORDS = 2
_LENDERS = tuple(
    map(species_named, ("human", "mouse", "rat"))
)  # Papers on any species use their genes' names.


Likely = list[tuple[Group, float]]


class GeneCase(NamedTuple):
    document: int
    mention: SpelledMention
    species: str


class GeneLinker:
    def __init__(self, known: KnownConcepts, ranker: Ranker) -> None:
        self.known, self._ranker = known, ranker
        self.covered = frozenset(chain(*(vocabulary.species for vocabulary in known.listed)))

    @cached_property
    def groups(self) -> GeneGroups:
        return GeneGroups(self.known)

    @cached_property
    def _matcher(self) -> GeneMatcher:
        return GeneMatcher(self.known, self.groups)

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        texts, likely = self.likely_groups(batch)
        evidence = species_evidence(texts, self.covered)
        rows, probabilities = self._ranker.best(evidence)
        pairs = list(zip(evidence.concepts[rows].tolist(), probabilities, strict=True))
        learned = iter(by_case(evidence.cases[rows], pairs, sum(map(len, likely))))
        rankings = []
        for text, own in zip(texts, likely, strict=True):
            keys = [
                (id(groups), text.whose(m, next(learned)))
                for m, groups in zip(text.mentions, own, strict=True)
            ]
            ranked = {
                key: self._ranked(groups, dict(key[1]))
                for key, groups in dict(zip(keys, own, strict=True)).items()
            }
            rankings.append([ranked[key] for key in keys])
        return rankings

    def likely_groups(self, batch: Sequence[LabelMentions]) -> tuple[list[TextGenes], list[list[Likely]]]:
        """Each text as the choice of species needs it, and the groups that each of its mentions may name."""
        judged = [[found.species.judge(span.start) for span in found.spans] for found in batch]
        own = [
            [
                GeneCase(at, mention, species)
                for mention, (species, _) in zip(found.mentions, judged[at], strict=True)
            ]
            for at, found in enumerate(batch)
        ]
        cases = list(dict.fromkeys(chain(*own)))
        evidence = self.evidence(batch, cases)
        rows, probabilities = self._ranker.best(evidence, MOST_CANDIDATES)
        described = self.groups.described.all(numbers := evidence.concepts[rows].tolist())
        pairs = list(zip(map(described.__getitem__, numbers), probabilities, strict=True))
        of_case = dict(zip(cases, by_case(evidence.cases[rows], pairs, len(cases)), strict=True))
        likely, texts = [[of_case[case] for case in some] for some in own], []
        for found, by_rule, groups in zip(batch, judged, likely, strict=True):
            fields = zip(found.spans, found.mentions, by_rule, groups, strict=True)
            mentions = [
                GeneMention(s.start, m.written, rule, g[0][0] if g else None) for s, m, rule, g in fields
            ]
            texts.append(TextGenes(found, _words_of(found.text), mentions))
        return texts, likely

    def evidence(self, batch: Sequence[LabelMentions], cases: Sequence[GeneCase]) -> Evidence:
        """For each distinct mention with its species, all that speaks for each group of orthologs."""
        # A long form is read with its short form, so that the two agree.
        defined = {(at, closed_up(m.spelled)): m for at, m, _ in cases if m.spelled != m.written}
        read = [defined.get((at, closed_up(mention.written)), mention) for at, mention, _ in cases]
        in_texts = [
            dict.fromkeys(name for mention in found.mentions for name in mention[1:]) for found in batch
        ]
        said = list(dict.fromkeys(chain(*in_texts)))
        names = list(dict.fromkeys(chain(said, *chain(*map(readings, said)))))
        numbers, by_name = (
            {name: at for at, name in enumerate(names)},
            self._matcher.matches(names, len(said)),
        )
        species = code_of(*(case.species for case in cases))
        spelled = by_name.lent((at, numbers[mention.spelled]) for at, mention in enumerate(read))
        short = by_name.lent((at, numbers[m.written]) for at, m in enumerate(read) if m.written != m.spelled)
        named = by_name.at(by_name["named"] > 0)
        named = replace(named, concepts=self.groups.of(named.concepts))
        plain = self._plain(names, named)
        families = [Families(own, plain, self.known.joined) for own in in_texts]
        leaning = [
            (at, *row)
            for at, case in enumerate(cases)
            for row in families[case.document].candidates(case.mention.written)
        ]
        found = merged(
            self._in_groups(spelled, spelled["has the name"] > 0, species),
            self._in_groups(short.qualified("short"), short["has the name"] > 0, species),
            Evidence.listed(gene_families.FEATURES, leaning),
        )
        # The spellings under which each text names each group.
        of_name, ways = by_case(named.cases, named.concepts.tolist(), len(names)), defaultdict(set)
        for at, own in enumerate(in_texts):
            for name in own:
                for group in set(of_name[numbers[name]]):
                    ways[at, group].add(closed_up(name))
        described, words = (
            self.groups.described.all(found.concepts.tolist()),
            [_words_of(each.text) for each in batch],
        )
        own_names = [{closed_up(mention.written), closed_up(mention.spelled)} for mention in read]
        rows = [
            (cases[at], own_names[at], group, described[group])
            for at, group in zip(found.cases.tolist(), found.concepts.tolist(), strict=True)
        ]
        # The members of a family differ in their last number: "TNFR-associated factor 2" is TRAF2.
        last = Strings.of([mention.written for mention in read]).outlines().number[found.cases]
        listed = self.groups.table.last_number.take(found.concepts, mode="clip")
        columns = {
            "none so named in the species": found["named so in a lender"]
            * (found.in_case(found["named so in the species"]) == 0),
            "some are named": found.in_case(found["named"]),
            "some were linked": found.in_case(found["linked"]),
            "defined": np.array([mention.written != mention.spelled for mention in read])[found.cases],
            "letters in the name": np.log([len(mention.spelled) + 1 for mention in read])[found.cases] - 2,
            "plural": np.array([mention.written.endswith("s") for mention in read])[found.cases],
            "species has no vocabulary": np.array([case.species not in self.covered for case in cases])[
                found.cases
            ],
            "in the species": [
                case.species in group.members or "" in group.members for case, _, _, group in rows
            ],
            "named otherwise too": [
                not ways.get((case.document, number), own) <= own for case, own, number, _ in rows
            ],
            "described in the text": [
                len(g.words & words[case.document]) / max(len(g.words), _FEW_WORDS) for case, _, _, g in rows
            ],
            "same number": (last >= 0) & (last == listed),
            "other number": (last >= 0) & (listed >= 0) & (last != listed),
            "only the symbol has a number": (last < 0) & (listed >= 0),
        }
        return found.plus({**columns, **self.groups.prior(found.concepts)})

    def _in_groups(self, found: Evidence, has_name: Array, species: Array) -> Evidence:
        """Each gene's evidence for its group, with whose name it is. `species` has that of each case."""
        own = self.groups.species.take(found.concepts, mode="clip")
        is_human, is_mouse, is_rat = (own == code for code in code_of(*_LENDERS))
        columns = {
            "named so in the species": has_name & (own == species[found.cases]),
            "named so in a lender": has_name & (is_human | is_mouse | is_rat),
            "named so in humans": has_name & is_human,
            "named so in rodents": has_name & (is_mouse | is_rat),
            "found in the species": own == species[found.cases],
        }
        return replace(found.plus(columns), concepts=self.groups.of(found.concepts))

    def _plain(self, names: Sequence[str], named: Evidence) -> Mapping[str, tuple[int, str]]:
        """The one gene that each name most plainly stands for, and its symbol."""
        named = named.at(named.concepts < self.known.size)
        fit = sum(named[how + feature] for how in ("", "reworded ") for feature in ("linked", "symbol"))
        best = named.at(
            best_rows(named.cases, fit + 0.5 * (self.groups.species[named.concepts] == code_of(_LENDERS[0])))
        )
        genes = zip(best.concepts.tolist(), self.known.numbering.names(best.concepts), strict=True)
        return dict(zip(map(names.__getitem__, best.cases.tolist()), genes, strict=True))

    def _ranked(self, likely: Likely, species: Mapping[str, float]) -> Ranking:
        """A gene's probability is that of its group times that of its species."""
        ranking = []
        for group, probability in likely:
            left = 1 - sum(species.get(own, 0.0) for own in group.members)
            for own, ids in group.members.items():
                share = species.get(own, 0.0) + (
                    extra := left * (_OTHER_SPECIES if own else 1 - _OTHER_SPECIES)
                )
                left -= extra
                # With no vocabulary at all, the annotated mentions are the only one.
                is_covered = not own or own in self.covered or not self.covered
                ranking.append((ids, probability * (share if is_covered else share * _NEVER_ASSERTED)))
        return sorted(ranking, key=itemgetter(1), reverse=True)[: MOST_CANDIDATES + 2]


@lru_cache(maxsize=512)  # A batch.
def _words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))
