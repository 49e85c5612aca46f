"""What scoring finds."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    def to_json(self) -> dict[str, Any]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **asdict(self)}


@dataclass(frozen=True, slots=True)
class LabelScores:
    """Scores under one way of matching. `interval` is the 95% bootstrap interval of the micro F1."""

    labels: Mapping[str, Counts]
    interval: tuple[float, float] | None = None
    # DIANN's negated disabilities, when the labels for them are scored.
    negated: Counts | None = None

    @property
    def micro(self) -> Counts:
        return sum(self.labels.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "micro": self.micro.to_json(),
            "labels": {label: counts.to_json() for label, counts in self.labels.items()},
        }
        if self.interval:
            record["f1_interval"] = list(self.interval)
        if self.negated:
            record["negated"] = self.negated.to_json()
        return record


@dataclass(frozen=True, slots=True)
class RelationScores:
    """`pairs` asks only which concepts are related, by the labels that they have. `typed` is by type."""

    pairs: LabelScores
    typed: LabelScores

    def to_json(self) -> dict[str, Any]:
        return {"pairs": self.pairs.to_json(), "typed": self.typed.to_json()}


@dataclass(frozen=True, slots=True)
class ConceptScores:
    """Of the `total` exactly found spans that have gold concepts, how many were given just those concepts."""

    correct: int
    total: int

    @property
    def accuracy(self) -> float:
        return self.correct / self.total if self.total else 0.0


@dataclass(frozen=True, slots=True)
class Mistake:
    """One mistake and how often it was made. The side that has no span is None."""

    gold: str | None
    gold_label: str | None
    predicted: str | None
    predicted_label: str | None
    count: int


@dataclass(frozen=True, slots=True)
class Mistakes:
    total: int
    commonest: tuple[Mistake, ...]


@dataclass(frozen=True, slots=True)
class Pairing:
    """How the documents paired up. The spans of a `missing` or `altered` one all count as missed."""

    paired: int
    missing: tuple[str, ...] = ()
    altered: tuple[str, ...] = ()
    # Predicted documents that the gold lacks. They are not scored.
    unexpected: tuple[str, ...] = ()
    # Paired, although their white space differs.
    respaced: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Scores:
    exact: LabelScores
    partial: LabelScores
    documents: Pairing
    concepts: ConceptScores | None = None
    # By kind: missed, spurious, wrong_boundary and wrong_label.
    errors: Mapping[str, Mistakes] | None = None
    tags: LabelScores | None = None
    relations: RelationScores | None = None

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "exact": self.exact.to_json(),
            "partial": self.partial.to_json(),
            "documents": {
                key: list(value) if isinstance(value, tuple) else value
                for key, value in asdict(self.documents).items()
            },
        }
        if self.concepts:
            record["concepts"] = {"accuracy": self.concepts.accuracy, **asdict(self.concepts)}
        if self.errors is not None:
            record["errors"] = {
                kind: {"total": found.total, "commonest": [asdict(mistake) for mistake in found.commonest]}
                for kind, found in self.errors.items()
            }
        if self.tags:
            record["tags"] = self.tags.to_json()
        if self.relations:
            record["relations"] = self.relations.to_json()
        return record
