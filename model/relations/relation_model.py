"""A relation model: documents with concepts in, scored relations out."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from corpora.document import Document, Relation
from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.progress import Progress, silent
from corpora.relations import SCORE, chosen_types, type_named
from model.component import Component, Request, TrainingData
from model.pipeline import Prediction
from model.relations import storage
from model.relations.family import Family, joins_of
from model.relations.features.pairs import Floats, MentionedConcept
from model.relations.judging import Judging
from model.relations.learning import learn_families

# Suggesting a relation saves an edit if it is right, and costs one if the pair has none; a wrong type does neither.
# It is suggested when the first of those two outcomes has this share of their probability.
THRESHOLD = 0.45
_RELATED_AT_ONCE = 64  # documents


@dataclass(frozen=True, slots=True)
class RankedPair:
    """Two concepts, with their types from the likeliest down. `score` is that type's probability, `related` any's."""

    document: int
    first: str
    second: str
    types: tuple[str, ...]
    score: float
    related: float
    suggested: bool


@dataclass(frozen=True, eq=False)
class RelationModel(Component):
    """Made by `learn_relations` or `load`. It never changes, and threads may share it."""

    kind = "relations"

    families: tuple[Family, ...]

    @classmethod
    def fit(cls, parent: "RelationModel | None", data: TrainingData) -> "RelationModel | None":
        if not (data.relations and data.recipe.linking and data.spans):
            return parent
        barred, known = {*data.exclude, *data.spans.withheld}, parent.families if parent else ()
        families = learn_families(
            known, data.sources.values(), data.corrections, barred, data.seed, data.progress
        )
        return cls(families) if families else None

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        """Relate the spans of the labels that are asked for."""
        if not request.relations:
            return iter(predictions)
        types, stream = self.chosen_types(request.relations, request.labels), iter(predictions)
        wanted = (
            self.labels(self.types) if request.labels is None else set(map(standard_label, request.labels))
        )

        def related(batch: list[Prediction]) -> Iterator[Prediction]:
            given = [so_far.document for so_far in batch]
            seen = [
                replace(d, spans=tuple(s for s in d.spans if standard_label(s.label) in wanted))
                for d in given
            ]
            for so_far, relations in zip(batch, self.suggest(seen, types), strict=True):
                yield replace(so_far, document=replace(so_far.document, relations=relations))

        return chain.from_iterable(map(related, iter(lambda: list(islice(stream, _RELATED_AT_ONCE)), [])))

    def describe(self) -> Mapping[str, Any]:
        return {"relation_types": self.types}

    @cached_property
    def types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for family in self.families for name in family.types))

    def type_named(self, name: str) -> str | None:
        return type_named(name, self.types)

    def chosen_types(self, names: Collection[str], labels: Collection[str] | None = None) -> tuple[str, ...]:
        """The types that a user asks for. Those that are named, or one of "all", must join two of the `labels`."""
        chosen = chosen_types(names, self.types, "The model")
        if labels is None:
            return chosen
        given, classes = set(map(standard_label, labels)), [own for f in self.families for own in f.classes]
        joins = {name: sorted(joins_of([own for own in classes if own.type == name])) for name in chosen}
        usable = tuple(name for name in chosen if any(map(given.issuperset, joins[name])))
        for name in chosen:
            if name not in usable and (not usable or type_named(name, names)):
                needed = ", or ".join(" and ".join(dict.fromkeys(join)) for join in joins[name])
                raise UserError(f"These labels cannot have the relation {name}. It needs {needed}.")
        return usable

    def trained_on(self, types: Collection[str]) -> frozenset[str]:
        """The `text_hash` of each document of a corpus that taught these types."""
        return frozenset().union(*(family.seen for family in self._asked(types)))

    def labels(self, types: Collection[str]) -> frozenset[str]:
        """Those that the families of these types read."""
        return frozenset(label for family in self._asked(types) for join in family.joins for label in join)

    def suggest(
        self,
        documents: Sequence[Document],
        types: Iterable[str],
        *,
        heads: Mapping[str, str] | None = None,
        threshold: float = THRESHOLD,
    ) -> list[tuple[Relation, ...]]:
        """Each document's relations, the likeliest first. `types` are spelled as they are to be given.

        `heads` gives the model's label for a span's. A score is the probability that the pair has that type.
        """
        found: list[list[Relation]] = [[] for _ in documents]
        for pair in self.rank(documents, types, heads=heads, threshold=threshold):
            score = {SCORE: pair.score}
            found[pair.document].append(Relation(pair.types[0], (pair.first, pair.second), attributes=score))
        return [tuple(sorted(own, key=lambda relation: -relation.attributes[SCORE])) for own in found]

    def rank(
        self,
        documents: Sequence[Document],
        types: Iterable[str],
        *,
        heads: Mapping[str, str] | None = None,
        threshold: float = THRESHOLD,
        plausible: float | None = None,
    ) -> Iterator[RankedPair]:
        """The pairs that are suggested, and any others that are related with more than the `plausible` probability."""
        names = {own: name for name in types if (own := self.type_named(name))}
        families = self._asked(names)
        judging = Judging(self.families, documents if families else (), heads)
        for family in families:
            if not (judged := judging.judged(family)):
                continue
            batch, probabilities = judged[0].batch, family.adjusted(*judged)
            sure = _confidences(batch.concepts)
            related = probabilities[:, 1:] * (sure[batch.first] * sure[batch.second])[:, None]
            scores, totals = related.max(axis=1), related.sum(axis=1)
            suggested = scores > threshold * (scores + 1 - totals)
            for row in np.flatnonzero(
                suggested if plausible is None else suggested | (totals > plausible)
            ).tolist():
                order = np.argsort(-related[row], kind="stable").tolist()
                classes = [family.classes[n] for n in order if family.classes[n].type in names]
                is_suggested = bool(suggested[row]) and classes[0] is family.classes[order[0]]
                if is_suggested or plausible is not None:
                    first, second = batch.concepts[batch.first[row]], batch.concepts[batch.second[row]]
                    one, other = (first.spelling, second.spelling)[:: -1 if classes[0].is_backward else 1]
                    likeliest = tuple(dict.fromkeys(names[own.type] for own in classes))
                    score, total = round(float(scores[row]), 4), round(float(totals[row]), 4)
                    yield RankedPair(first.document, one, other, likeliest, score, total, is_suggested)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "RelationModel":
        return cls(storage.read(folder))

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        for name, content in storage.files(self.families).items():
            (folder / name).write_bytes(content)

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(storage.files(self.families).values())).hexdigest()[:16]

    def _asked(self, types: Collection[str]) -> list[Family]:
        return [family for family in self.families if any(name in types for name in family.types)]


def learn_relations(
    parent: RelationModel | None = None,
    *,
    sources: Mapping[str, Iterable[Document]] | None = None,
    corrections: Iterable[Document] = (),
    exclude: Collection[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> RelationModel | None:
    """Learn the types that the documents annotate, and keep the parent's. None if there is then no type.

    What the sources teach is added for good. What earlier corrections taught of a type is replaced by what these
    teach. A correction annotates only the `relation_types` that it states. No text of a test split is used.
    """
    known = parent.families if parent else ()
    families = learn_families(known, (sources or {}).values(), corrections, exclude, seed, progress)
    return parent if families is known else RelationModel(families) if families else None


def _confidences(concepts: Sequence[MentionedConcept]) -> Floats:
    """How sure the tagger is of each concept's surest mention. A span with no score is certain."""
    surest = (max(1 if span.score is None else span.score for span in own.mentions) for own in concepts)
    return np.clip(np.fromiter(surest, np.float32), 0, 1)
