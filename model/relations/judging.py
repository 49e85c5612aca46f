"""Running a model's families over one batch of documents."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from corpora.document import Document
from corpora.labels import standard_label
from model.relations.family import Family
from model.relations.features.inputs import PairInputs
from model.relations.features.pairs import Floats, Join, PairBatch
from model.relations.features.words import Mentions, Words
from model.relations.weights import Linear


def model_labels(documents: Sequence[Document], heads: Mapping[str, str] | None = None) -> dict[str, str]:
    """The label that a relation model knows each of the spans' labels by."""
    labels = {span.label for document in documents for span in document.spans}
    return {label: standard_label((heads or {}).get(label, label)) for label in labels}


class Judging:
    """Each family sees only the spans of its own labels, and runs once however many are stacked on it."""

    def __init__(
        self,
        families: Sequence[Family],
        documents: Sequence[Document],
        heads: Mapping[str, str] | None = None,
        language: str = "en",
    ) -> None:
        self._families, self._words = families, Words.of(documents, language)
        self._mentions = Mentions.of(documents, self._words, model_labels(documents, heads))
        self._judged: dict[Family, tuple[PairInputs, Floats] | None] = {}

    def inputs(
        self, joins: Collection[Join], stacked_on: int, wording: Linear | None = None
    ) -> PairInputs | None:
        """None if the documents have no such pair."""
        batch = PairBatch(self._words, self._mentions, joins)
        if not len(batch):
            return None
        stacked = [self._stacked(family, batch) for family in self._families[:stacked_on]]
        return PairInputs(batch, np.hstack(stacked) if stacked else None, wording)

    def judged(self, family: Family) -> tuple[PairInputs, Floats] | None:
        """The family's pairs, and their probabilities before any adjustment."""
        if family not in self._judged:
            inputs = self.inputs(family.joins, family.stacked_on, family.wording)
            self._judged[family] = (inputs, family.judge(inputs)) if inputs else None
        return self._judged[family]

    def _stacked(self, family: Family, batch: PairBatch) -> Floats:
        """(pairs, classes), with zeros for a pair that the family does not judge."""
        stacked = np.zeros((len(batch), len(family.classes)), np.float32)
        if judged := self.judged(family):
            rows = {name: row for row, name in enumerate(_names(judged[0].batch))}
            places = np.array([rows.get(name, -1) for name in _names(batch)])
            stacked[places >= 0] = judged[1][places[places >= 0], 1:]
        return stacked


def _names(batch: PairBatch) -> list[tuple[int, str, str]]:
    concepts, ends = batch.concepts, zip(batch.first.tolist(), batch.second.tolist(), strict=True)
    stretches = batch.stretch_of.tolist()
    return [(stretches[first], concepts[first].id, concepts[second].id) for first, second in ends]
