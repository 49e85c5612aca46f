"""The evidence for which gene a mention names, from its own names and from the rest of its document."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from corpora.vocabularies.organisms import HUMAN
from model.linking.candidates.evidence import Columns, Evidence, merged
from model.linking.candidates.genes.families import FEATURES, Families, readings
from model.linking.candidates.genes.matching import GeneMatcher
from model.linking.candidates.mentions import LabelMentions, SpelledMention
from model.linking.candidates.ranking import by_case
from model.linking.candidates.species import MOUSE, RAT
from model.vocabularies.arrays import Array, Strings, best_rows
from model.vocabularies.gene_table import code_of
from model.vocabularies.name_index import closed_up

_WORD = re.compile(r"[a-z0-9]{3,}")
_FEW_WORDS = 2
_OF_MENTION = ("defined", "letters in the name", "plural", "species has no vocabulary")
_OF_PAIR = ("in the species", "named otherwise too", "described in the text")


class GeneCase(NamedTuple):
    document: int
    mention: SpelledMention
    species: str


class GeneContext:
    """The genes' names in a batch of documents, each with its matches. The `covered` species have a vocabulary."""

    def __init__(self, matcher: GeneMatcher, batch: Sequence[LabelMentions], covered: Set[str]) -> None:
        self._known, self._groups, self._covered = matcher.known, matcher.groups, covered
        self._words = [words_of(found.text) for found in batch]
        self._in_texts = [dict.fromkeys(chain(*(m[1:] for m in found.mentions))) for found in batch]
        said = list(dict.fromkeys(chain(*self._in_texts)))
        self._names = list(dict.fromkeys(chain(said, *chain(*map(readings, said)))))
        self._places = {name: at for at, name in enumerate(self._names)}
        self._matches = matcher.matches(self._names, len(said))
        named = self._matches.at(self._matches["named"] > 0)
        self._named = replace(named, concepts=self._groups.of(named.concepts))

    def evidence(self, cases: Sequence[GeneCase]) -> Evidence:
        """For each distinct mention with its species, all that speaks for each group of orthologs."""
        plain = self._plain()
        families = [Families(own, plain, self._known.joined) for own in self._in_texts]
        leaning = [
            (at, *row) for at, (n, m, _) in enumerate(cases) for row in families[n].candidates(m.written)
        ]
        # A long form is read with its short form, so that the two agree.
        defined = {(n, closed_up(m.spelled)): m for n, m, _ in cases if m.spelled != m.written}
        cases = [GeneCase(n, defined.get((n, closed_up(m.written)), m), own) for n, m, own in cases]
        read, species = [case.mention for case in cases], code_of(*(case.species for case in cases))
        spelled = self._matches.lent((at, self._places[m.spelled]) for at, m in enumerate(read))
        shorts = ((at, self._places[m.written]) for at, m in enumerate(read) if m.written != m.spelled)
        short = self._matches.lent(shorts)
        found = merged(
            self._in_groups(spelled, spelled["has the name"] > 0, species),
            self._in_groups(short.qualified("short"), short["has the name"] > 0, species),
            Evidence.listed(FEATURES, leaning),
        )
        # The members of a family differ in their last number: "TNFR-associated factor 2" is TRAF2.
        last = Strings.of([mention.written for mention in read]).outlines().number[found.cases]
        listed = self._groups.table.last_number.take(found.concepts, mode="clip")
        is_borrowed = found.in_case(found["named so in the species"]) == 0
        of_mention = np.array(list(map(self._of_mention, cases)), np.float32)[found.cases]
        of_pair = np.array(list(self._of_pairs(cases, found)), np.float32).reshape(-1, len(_OF_PAIR))
        columns: Columns = {
            **dict(zip((*_OF_MENTION, *_OF_PAIR), (*of_mention.T, *of_pair.T), strict=True)),
            **self._groups.prior(found.concepts),
            "none so named in the species": found["named so in a lender"] * is_borrowed,
            "some are named": found.in_case(found["named"]),
            "some were linked": found.in_case(found["linked"]),
            "same number": (last >= 0) & (last == listed),
            "other number": (last >= 0) & (listed >= 0) & (last != listed),
            "only the symbol has a number": (last < 0) & (listed >= 0),
        }
        return found.plus(columns)

    def _of_mention(self, case: GeneCase) -> tuple[float, ...]:
        _, spelled, written = case.mention
        letters = math.log(len(spelled) + 1) - 2
        return written != spelled, letters, written.endswith("s"), case.species not in self._covered

    def _of_pairs(self, cases: Sequence[GeneCase], found: Evidence) -> Iterator[tuple[float, ...]]:
        of_name = by_case(self._named.cases, self._named.concepts.tolist(), len(self._names))
        spellings = defaultdict(set)  # Under which each text names each group.
        for document, names in enumerate(self._in_texts):
            for name in names:
                for number in set(of_name[self._places[name]]):
                    spellings[document, number].add(closed_up(name))
        own = [set(map(closed_up, case.mention[1:])) for case in cases]
        described = self._groups.described.all(numbers := found.concepts.tolist())
        for at, number in zip(found.cases.tolist(), numbers, strict=True):
            (document, _, species), group = cases[at], described[number]
            yield (
                species in group.members or "" in group.members,
                not own[at].issuperset(spellings.get((document, number), ())),
                len(group.words & self._words[document]) / max(len(group.words), _FEW_WORDS),
            )

    def _in_groups(self, found: Evidence, has_name: Array, species: Array) -> Evidence:
        """Each gene's evidence for its group, with whose name it is. `species` has that of each case."""
        own = self._groups.species.take(found.concepts, mode="clip")
        is_human, is_mouse, is_rat = (own == code for code in code_of(HUMAN.id, MOUSE, RAT))
        columns = {
            "named so in the species": has_name & (own == species[found.cases]),
            # Papers on any species use the names of these species' genes.
            "named so in a lender": has_name & (is_human | is_mouse | is_rat),
            "named so in humans": has_name & is_human,
            "named so in rodents": has_name & (is_mouse | is_rat),
            "found in the species": own == species[found.cases],
        }
        return replace(found.plus(columns), concepts=self._groups.of(found.concepts))

    def _plain(self) -> Mapping[str, tuple[int, str]]:
        """The one gene that each name most plainly stands for, and its symbol."""
        named = self._named.at(self._named.concepts < self._known.size)
        fit = 0.5 * (self._groups.species[named.concepts] == code_of(HUMAN.id))
        fit += sum(named[how + feature] for how in ("", "reworded ") for feature in ("linked", "symbol"))
        best = named.at(best_rows(named.cases, fit))
        genes = zip(best.concepts.tolist(), self._known.numbering.names(best.concepts), strict=True)
        return dict(zip(map(self._names.__getitem__, best.cases.tolist()), genes, strict=True))


@lru_cache(maxsize=128)  # A batch of abstracts.
def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))
