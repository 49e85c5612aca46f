"""Agreement between curators on the tasks that they share."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.corrections.claims import claims_of
from backend.loop.corrections.gold import ResolvedTask
from backend.loop.corrections.opinions import by_place, marked
from backend.reports.corrections import CONDITIONS, Condition
from backend.reports.snapshot import curator
from corpora import Document, score
from corpora.concepts import verdict_set
from corpora.relations import UNTYPED, concept_relations
from corpora.scoring import Counts, LabelScores
from corpora.scoring.relations import relation_scores
from corpora.scoring.results import RelationScores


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


@dataclass(frozen=True)
class AgreementScores:
    """`relations` is None unless two curators of a task both had relations to draw."""

    tasks: int
    exact: LabelScores
    partial: LabelScores
    concepts: ConceptAgreement
    relations: RelationScores | None

    def to_json(self) -> dict[str, Any]:
        return {
            "exact": self.exact.to_json(),
            "partial": self.partial.to_json(),
            "concepts": {"accuracy": self.concepts.accuracy, **asdict(self.concepts)},
            "tasks": self.tasks,
        } | ({"relations": self.relations.to_json()} if self.relations else {})


@dataclass(frozen=True)
class CuratorPair(AgreementScores):
    """The first curator stands as gold. Swapping the two swaps precision and recall, and leaves F1."""

    curators: tuple[str, str]


@dataclass(frozen=True)
class Agreement(AgreementScores):
    """The sum over all pairs. It describes curators' own work, so no adjudication changes it.

    `conditions` has the part where both curators were blind, and that where both were assisted.
    """

    pairs: tuple[CuratorPair, ...]
    conditions: Mapping[Condition, AgreementScores]

    @property
    def apart(self) -> dict[Condition, AgreementScores]:
        """The conditions that have any tasks, provided that blind work is among them."""
        found = {name: part for name, part in self.conditions.items() if part.tasks}
        return found if "blind" in found else {}

    def to_json(self) -> dict[str, Any]:
        pairs = [{"curators": list(pair.curators)} | pair.to_json() for pair in self.pairs]
        return (
            super().to_json() | {"pairs": pairs} | {c: part.to_json() for c, part in self.conditions.items()}
        )


@dataclass(frozen=True, slots=True)
class _Comparison:
    """Two curators on one task. It has a `condition` if both worked under it."""

    task_id: int
    condition: Condition | None
    spans: tuple[Document, Document]
    relations: tuple[Document, Document] | None


def agreement(
    tasks: Iterable[ResolvedTask],
    conditions: Mapping[int, Condition | None] | None = None,
    *,
    name: Callable[[Revision], str] = curator,
) -> Agreement:
    """`conditions` says how each revision was made, by its id."""
    by_pair: dict[tuple[str, str], list[_Comparison]] = defaultdict(list)
    for task in tasks:
        voices = sorted(task.opinions, key=lambda opinion: (len(name(opinion)), name(opinion)))
        for one, other in combinations(voices, 2):
            by_pair[name(one), name(other)].append(_compare(one, other, conditions or {}))
    parts = {
        names: {c: _score([x for x in found if x.condition == c]) for c in (*CONDITIONS, None)}
        for names, found in sorted(by_pair.items(), key=lambda item: [(len(x), x) for x in item[0]])
    }
    every = [comparison for found in by_pair.values() for comparison in found]
    pairs = [
        CuratorPair(**vars(_sum(own.values(), by_pair[names])), curators=names)
        for names, own in parts.items()
    ]
    apart = {
        c: _sum([own[c] for own in parts.values()], [x for x in every if x.condition == c])
        for c in CONDITIONS
    }
    return Agreement(**vars(_sum(pairs, every)), pairs=tuple(pairs), conditions=apart)


def _compare(one: Revision, other: Revision, conditions: Mapping[int, Condition | None]) -> _Comparison:
    condition = conditions.get(one.id) if conditions.get(one.id) == conditions.get(other.id) else None
    first, second = marked(one), marked(other)
    return _Comparison(
        one.task_id, condition, (_under(first, second), _under(second, first)), _related(one, other)
    )


def _under(document: Document, other: Document) -> Document:
    """A curator is not held to a label that the config did not have for both."""
    labels = set(document.labels or ()).intersection(other.labels or ())
    return Document(document.text, spans=tuple(span for span in document.spans if span.label in labels))


def _related(one: Revision, other: Revision) -> tuple[Document, Document] | None:
    """Nor to a type of relation that one of them lacked, or to a line that they lost with a span."""
    both = claims_of([one, other])
    if not (types := both[0].types & both[1].types):
        return None
    first, second = (
        replace(
            own.document,
            relations=tuple(
                relation
                for pair, relation in concept_relations(own.document).pairs.items()
                if all(claims.annotates(pair) and claims.has_say(pair) for claims in both)
            ),
            relation_types=(*types, UNTYPED),
        )
        for own in both
    )
    return first, second


def _score(comparisons: Sequence[_Comparison]) -> AgreementScores:
    sides = ([replace(x.spans[side], id=str(n)) for n, x in enumerate(comparisons)] for side in (0, 1))
    scores = score(*sides) if comparisons else None
    return AgreementScores(
        len(comparisons),
        scores.exact if scores else LabelScores({}),
        scores.partial if scores else LabelScores({}),
        sum((_concepts(comparison.spans) for comparison in comparisons), ConceptAgreement()),
        relation_scores(comparison.relations for comparison in comparisons if comparison.relations),
    )


def _sum(parts: Collection[AgreementScores], comparisons: Iterable[_Comparison]) -> AgreementScores:
    related = [part.relations for part in parts if part.relations]
    relations = RelationScores(_summed([r.pairs for r in related]), _summed([r.typed for r in related]))
    return AgreementScores(
        len({comparison.task_id for comparison in comparisons}),
        _summed([part.exact for part in parts]),
        _summed([part.partial for part in parts]),
        sum((part.concepts for part in parts), ConceptAgreement()),
        relations if related else None,
    )


def _concepts(documents: tuple[Document, Document]) -> ConceptAgreement:
    shared = [tuple(map(verdict_set, spans)) for spans in by_place(documents).values() if len(spans) == 2]
    linked = [one == other for one, other in shared if one and other]
    return ConceptAgreement(sum(linked), len(linked), sum(bool(one) != bool(other) for one, other in shared))


def _summed(scores: Sequence[LabelScores]) -> LabelScores:
    labels = sorted({label for one in scores for label in one.labels})
    return LabelScores({x: sum((one.labels.get(x, Counts()) for one in scores), Counts()) for x in labels})
