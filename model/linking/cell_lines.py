"""Linking cell lines. Their names are codes: "MCF7" is "MCF-7", but "MCF-12" is another line."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from model.linking.candidates.evidence import Evidence, merged
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions, SpelledMention
from model.linking.candidates.near import NearNames
from model.linking.candidates.ranking import LEAST_ASSERTED, Ranker, Ranking, by_case
from model.linking.candidates.remembered import Remembered
from model.vocabularies.arrays import Array

_COMMON = "CVCL_0"  # Cellosaurus gave its first ids to the lines in common use.
_CELLS = re.compile(r"[ -]cells?(?: lines?)?$|(?<=[A-Z0-9])s$")
_ALIKE = LEAST_ASSERTED / 2  # The most for a line that has only a name like the mention.


class CellLineLinker:
    def __init__(self, known: KnownConcepts, ranker: Ranker) -> None:
        self.known, self._ranker, self._near = known, ranker, NearNames(known, loose=False)
        self._rankings = Remembered(self._ranked, 5000)

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        rankings = self._rankings.all(mention for found in batch for mention in found.mentions)
        return [[rankings[mention] for mention in found.mentions] for found in batch]

    def _ranked(self, mentions: list[SpelledMention]) -> Iterator[Ranking]:
        evidence = self.evidence(mentions)
        rows, probabilities = self._ranker.best(evidence)
        best = evidence.at(rows)
        scores = np.where(best["line: named"], probabilities, _ALIKE * best["line: alike"])
        for ranking in by_case(
            best.cases, list(zip(self.known.sets(best.concepts), scores.tolist(), strict=True)), len(mentions)
        ):
            yield sorted(ranking, key=lambda pair: -pair[1])

    def evidence(self, mentions: Sequence[SpelledMention]) -> Evidence:
        """The lines that have a mention's letters and digits in their order, or else those with like names."""
        forms = [
            (case, form)
            for case, (_, *names) in enumerate(mentions)
            for name in names
            for form in {name, _CELLS.sub("", name)}
        ]
        hits = self.known.hits([form for _, form in forms])
        columns = {
            "named": 1,
            "preferred": hits.place == 0,
            "as written": hits.found.written == hits.asked.written,
            "annotated": hits.documents / (hits.of_documents + 0.5),
            "documents": np.log1p(hits.documents),
        }
        cases = np.array([case for case, _ in forms], np.int64)[hits.queries]
        named = Evidence.of(cases, hits.concepts, columns).at(
            (hits.found.closed == hits.asked.closed) | (hits.found.is_ascii == 0)
        )
        unknown = set(range(len(mentions))).difference(named.cases.tolist())
        near, _ = self._near.matches(
            {case: _CELLS.sub("", mentions[case].written) for case in sorted(unknown)}
        )
        near = near.at(near["both covered"] > 0)
        found = merged(named, Evidence.of(near.cases, near.concepts, {"alike": near["both covered"]}))
        return found.plus({"common": self._is_common.take(found.concepts, mode="clip")}).qualified("line:")

    @cached_property
    def _is_common(self) -> Array:
        return self.known.numbering.starts_with(_COMMON)
