"""The evidence for whose gene a mention is, for each species that it may be of."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpora.vocabularies.organisms import HUMAN
from model.linking.candidates.evidence import Evidence
from model.linking.candidates.genes.groups import Group
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.species import MOUSE, RAT, hosts

# The probability of the rules' species where another is as likely, and where none is.
_CONTESTED, _CLEAR = 0.6, 0.96
_ABSTRACT = 700  # Characters, of a short one.
_MOST_SPECIES = 4  # Of those that a text names.
_STYLES = tuple(map(re.compile, (r"[A-Z][A-Z0-9-]+", r"[A-Z][a-z]+[0-9]*[a-z]?[0-9]*", r"[a-z][a-z0-9-]+")))
# Words that tell the kind of study.
_STUDIES = {
    "on people": "cohort genotyped genotyping polymorphism polymorphisms sequencing probands proband pedigree "
    "families heterozygous missense biopsies specimens volunteers participants donors prognosis prognostic tcga",
    "on human cells": "hela hek293 hek 293t mcf7 mcf mda a549 hepg2 huvec huvecs thp hct116 jurkat sy5y caco "
    "k562 hacat arpe ipsc ipscs pbmc pbmcs lncap",
    "on mouse cells": "raw264 raw 3t3 nih3t3 mc3t3 c2c12 bv2 mef mefs bmdm bmdms b16 4t1 ht22 min6 splenocytes",
    "on rat cells": "h9c2 pc12 nrk wistar sprague dawley",
    "on tumours": "cancer carcinoma tumor tumour lines xenograft xenografts nude metastasis invasion",
    "on grafts": "xenograft xenografts xenografted nude athymic scid nsg humanized",
    "on strains": "knockout knockouts cre flox floxed deficient null littermates c57bl balb conditional ablation",
    "on transgenes": "transgenic transgene overexpressing",
    "on animals": "injected injection administered administration fed diet intraperitoneal sham animals vivo",
}
_WORDS = {study: frozenset(words.split()) for study, words in _STUDIES.items()}
_OF_TEXT = (
    "human", "mouse", "rat", "another host", "a microbe", "share of namings", "namings", "never named",
    "named first", "named early", "named only last", "species named", "has a vocabulary", "genes linked in it",
    "genes in capitals", "genes capitalised", *_STUDIES,
)  # fmt: skip
_OF_MENTION = (
    "by rule", "lead by rule", "written with it", "in the sentence", "with this name", "last named",
    "has the gene", "has this symbol", "gene linked in it", "in capitals", "capitalised", "in small letters",
)  # fmt: skip

Likely = list[tuple[Group, float]]  # The likeliest first.


class GeneMention(NamedTuple):
    start: int
    written: str
    by_rule: tuple[str, float]  # The species that `TextSpecies` judges it to have, and its lead.
    likely: Likely


@dataclass(frozen=True)
class TextGenes:
    found: LabelMentions
    words: Set[str]
    mentions: Sequence[GeneMention]

    @cached_property
    def species(self) -> list[str]:
        """Those that any of its genes may be of. A candidate's concept is a place in this list."""
        spoken = self.found.species
        # A project that says whose genes it means is not second-guessed.
        usual = () if spoken.default else (HUMAN.id, MOUSE)
        return list(
            dict.fromkeys((*spoken.named[:_MOST_SPECIES], *(m.by_rule[0] for m in self.mentions), *usual))
        )

    def whose(
        self, mention: GeneMention, learned: Iterable[tuple[int, float]]
    ) -> tuple[tuple[str, float], ...]:
        """The probability of each species, rounded so that like mentions agree.

        The ranker learned from abstracts, so the shorter a text is, the more the rules count. They alone decide
        where a species is written with the mention, or where the project's own is all that is known.
        """
        spoken, (by_rule, lead) = self.found.species, mention.by_rule
        is_plain = spoken.beside(mention.start) == by_rule or (spoken.default and not spoken.named)
        trust = 0.0 if is_plain else min(1.0, len(self.found.text) / _ABSTRACT)
        shares = {self.species[at]: trust * probability for at, probability in learned}
        shares[by_rule] = shares.get(by_rule, 0.0) + (1 - trust) * (_CONTESTED + lead * (_CLEAR - _CONTESTED))
        return tuple([(species, round(share, 2)) for species, share in shares.items()])


def species_evidence(texts: Sequence[TextGenes], covered: Set[str]) -> Evidence:
    """The cases are the texts' mentions, in order. The species that are `covered` have a vocabulary."""
    of_texts: list[Sequence[float]] = []
    rows: list[Sequence[float]] = []
    owners: list[int] = []
    cases = 0
    for text in texts:
        species, spoken = text.species, text.found.species
        styles = {m.written: [bool(style.fullmatch(m.written)) for style in _STYLES] for m in text.mentions}
        for case, (start, written, (by_rule, lead), likely) in enumerate(text.mentions, cases):
            group = likely[0][0] if likely else None
            beside, in_sentence, with_name, last = spoken.surroundings(start)
            for at, own in enumerate(species):
                if own == by_rule or own in hosts():
                    has_gene = bool(group and own in group.members)
                    has_symbol = bool(group and group.symbols.get(own) == written)
                    places = own == beside, own in in_sentence, own in with_name, own == last
                    linked = group.linked.get(own, 0.0) if group else 0.0
                    rule = own == by_rule, (own == by_rule) * lead
                    rows.append((case, at, *rule, *places, has_gene, has_symbol, linked, *styles[written]))
                    owners.append(len(of_texts) + at)
        of_texts += _of_text(text, covered, np.mean([*styles.values()], axis=0)[:2].tolist())
        cases += len(text.mentions)
    evidence, table = Evidence.listed(_OF_MENTION, rows), np.array(of_texts, np.float32)[owners].T
    columns = dict(zip(_OF_TEXT, table, strict=True))
    return evidence.plus(columns).qualified("species:")


def _of_text(text: TextGenes, covered: Set[str], styles: list[float]) -> Iterator[Sequence[float]]:
    spoken, length = text.found.species, len(text.found.text)
    studies = [math.log1p(len(words & text.words)) for words in _WORDS.values()]
    groups = {id(group): group for mention in text.mentions for group, _ in mention.likely[:1]}.values()
    opening = min(spoken.starts.values(), default=[-1])[0]
    for own in text.species:
        usual = own == HUMAN.id, own == MOUSE, own == RAT
        kinds = *usual, own in hosts() and not any(usual), own not in hosts()
        starts, is_default = spoken.starts.get(own, ()), own == spoken.default and not spoken.named
        share = spoken.weights.get(own, 0.0) / (sum(spoken.weights.values()) or 1) + is_default
        named = share, math.log1p(len(starts) + is_default), not (starts or is_default)
        first = starts[0] if starts else length
        places = first == opening, first < 0.1 * length, 0.8 * length < first < length
        linked = sum(group.linked.get(own, 0.0) for group in groups) / (len(groups) + 1)
        rivals = math.log1p(len(spoken.named) + is_default)
        yield *kinds, *named, *places, rivals, own in covered, linked, *styles, *studies
