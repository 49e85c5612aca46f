"""Agreement between curators on the tasks that they share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.corrections.gold import ResolvedTask
from backend.loop.corrections.opinions import by_place, marked
from backend.reports.snapshot import curator
from corpora import Document, score
from corpora.concepts import concept_set
from corpora.scoring import Counts, LabelScores


@dataclass(frozen=True, slots=True)
class ConceptAgreement:
    """Of the spans that two curators both marked, both linked `total`, and `correct` of those alike.

    On `missing` more, only one of the two gave a concept.
    """

    correct: int = 0
    total: int = 0
    missing: int = 0

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.total if self.total else None

    def __add__(self, other: "ConceptAgreement") -> "ConceptAgreement":
        return ConceptAgreement(
            self.correct + other.correct, self.total + other.total, self.missing + other.missing
        )


@dataclass(frozen=True, slots=True)
class CuratorPair:
    """The first curator stands as gold. Swapping the two swaps precision and recall, and leaves F1."""

    curators: tuple[str, str]
    tasks: int
    exact: LabelScores
    partial: LabelScores
    concepts: ConceptAgreement


@dataclass(frozen=True, slots=True)
class Agreement:
    """The sum over all pairs. It describes curators' own work, so no adjudication changes it."""

    tasks: int
    exact: LabelScores
    partial: LabelScores
    concepts: ConceptAgreement
    pairs: tuple[CuratorPair, ...]

    def to_json(self) -> dict[str, Any]:
        return _json(self) | {"pairs": [{"curators": list(p.curators)} | _json(p) for p in self.pairs]}


def agreement(tasks: Iterable[ResolvedTask], *, name: Callable[[Revision], str] = curator) -> Agreement:
    sides: dict[tuple[str, str], list[tuple[Document, Document]]] = defaultdict(list)
    shared = [task for task in tasks if len(task.opinions) > 1]
    for task in shared:
        voices = [(name(opinion), marked(opinion)) for opinion in task.opinions]
        voices.sort(key=lambda voice: (len(voice[0]), voice[0]))
        for (first, one), (second, other) in combinations(voices, 2):
            both = sides[first, second]
            both.append((_under(one, other, len(both)), _under(other, one, len(both))))
    pairs = []
    for names, both in sorted(sides.items(), key=lambda item: [(len(x), x) for x in item[0]]):
        scores = score((one for one, _ in both), (other for _, other in both))
        concepts = sum(map(_concepts, both), ConceptAgreement())
        pairs.append(CuratorPair(names, len(both), scores.exact, scores.partial, concepts))
    exact, partial = _summed([pair.exact for pair in pairs]), _summed([pair.partial for pair in pairs])
    concepts = sum((pair.concepts for pair in pairs), ConceptAgreement())
    return Agreement(len(shared), exact, partial, concepts, tuple(pairs))


def _under(document: Document, other: Document, number: int) -> Document:
    """A curator is not held to a label that the config did not have for both."""
    labels = set(document.labels or ()).intersection(other.labels or ())
    spans = tuple(span for span in document.spans if span.label in labels)
    return replace(document, id=str(number), spans=spans, labels=None)


def _concepts(documents: tuple[Document, Document]) -> ConceptAgreement:
    shared = [tuple(map(concept_set, spans)) for spans in by_place(documents).values() if len(spans) == 2]
    linked = [one == other for one, other in shared if one and other]
    return ConceptAgreement(sum(linked), len(linked), sum(bool(one) != bool(other) for one, other in shared))


def _summed(scores: Sequence[LabelScores]) -> LabelScores:
    labels = sorted({label for one in scores for label in one.labels})
    return LabelScores({x: sum((one.labels.get(x, Counts()) for one in scores), Counts()) for x in labels})


def _json(found: Agreement | CuratorPair) -> dict[str, Any]:
    return {
        "exact": found.exact.to_json(),
        "partial": found.partial.to_json(),
        "concepts": {"accuracy": found.concepts.accuracy, **asdict(found.concepts)},
        "tasks": found.tasks,
    }
