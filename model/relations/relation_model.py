"""A relation model: documents with mentions in, scored relations out."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from corpora.document import Document, Relation
from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.progress import Progress, silent
from corpora.relations import SCORE, chosen_types, type_named
from model.component import Component, Request, TrainingData
from model.pipeline import Prediction
from model.relations import storage
from model.relations.family import Family, joins_of
from model.relations.judging import Judging
from model.relations.learning import learn_families
from model.relations.ranking import RankedPair, ranked_pairs
from model.relations.weights import Linear

# Suggesting a relation saves an edit if it is right, and costs one if the pair has none; a wrong type does neither.
# It is suggested when the first of those two outcomes has this share of their probability.
THRESHOLD = 0.35
# Pairs that are related with more than this probability are listed for a curator.
PLAUSIBLE = 0.05
_RELATED_AT_ONCE = 64  # documents


@dataclass(frozen=True, eq=False)
class RelationModel(Component):
    """Made by `learn_relations` or `load`. It never changes, and threads may share it."""

    kind = "relations"

    families: tuple[Family, ...]
    language: str = "en"  # That of the cues which deny and hedge.

    @classmethod
    def fit(cls, parent: "RelationModel | None", data: TrainingData) -> "RelationModel | None":
        if not (data.relations and data.recipe.linking and data.spans):
            return parent
        barred, known = {*data.exclude, *data.spans.withheld}, parent.families if parent else ()
        families = learn_families(
            known, data.sources.values(), data.corrections, barred, data.seed, data.progress, data.language
        )
        return cls(families, data.language) if families else None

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
        if not (families := self._asked(names)):
            return iter(())
        judging = Judging(self.families, documents, heads, self.language)
        return iter(ranked_pairs(judging, families, documents, names, threshold, plausible))

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "RelationModel":
        return cls(*storage.read(folder))

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        for name, content in storage.files(self.families, self.language).items():
            (folder / name).write_bytes(content)

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(storage.files(self.families, self.language).values())).hexdigest()[:16]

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
    language: str = "en",
    wording: Linear | None = None,
) -> RelationModel | None:
    """Learn the types that the documents annotate, and keep the parent's. None if there is then no type.

    What the sources teach is added for good. What earlier corrections taught of a type is replaced by what these
    teach. A correction annotates only the `relation_types` that it states. No text of a test split is used.
    New types read the `wording` that `learn_wording` gave, or else the parent's.
    """
    known = parent.families if parent else ()
    families = learn_families(
        known, (sources or {}).values(), corrections, exclude, seed, progress, language, wording
    )
    return parent if families is known else RelationModel(families, language) if families else None
