"""Making one document of several curators' annotations, by the project's gold rule."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from backend.domain.project_settings import GoldRule
from backend.domain.provenance import derived_ids
from backend.domain.revisions import Revision
from backend.loop.corrections.opinions import Place, by_place, labels_of, marked, place_of, voter
from corpora import Document, Span
from corpora.concepts import concept_set


@dataclass(frozen=True, slots=True)
class Ballot:
    """The curators' documents in order of precedence. The first `truths` of them are marked as ground truth."""

    documents: tuple[Document, ...]
    truths: int
    rule: GoldRule

    @classmethod
    def of(cls, opinions: Sequence[Revision], rule: GoldRule, *, reviewed: Sequence[Revision]) -> Self:
        """`reviewed` also has the annotations that a curator's later ones have replaced."""
        ranked = list(reversed(opinions))
        if rule == "first":
            arrivals = [voter(revision) for revision in _in_order_of_creation(reviewed)]
            ranked.sort(key=lambda opinion: arrivals.index(voter(opinion)))
        truths = [opinion for opinion in reversed(opinions) if opinion.ground_truth]
        others = [opinion for opinion in ranked if not opinion.ground_truth]
        return cls(tuple(map(marked, truths + others)), len(truths), rule)

    def spans(self) -> dict[Place, Span]:
        """Each label is decided among the curators who had it."""
        had, chosen = list(map(labels_of, self.documents)), {}
        holders = by_place(self.documents)
        places = [set(map(place_of, document.spans)) for document in self.documents]
        for place, spans in holders.items():
            voters = [number for number, labels in enumerate(had) if place[2] in labels]
            if (
                self._carries(len(spans), len(voters))
                if self._is_vote(place[2])
                else place in places[voters[0]]
            ):
                chosen[place] = self.combined(spans)
        return chosen

    def combined(self, spans: Sequence[Span]) -> Span:
        """One span from those that curators have at one place. Whoever gave no concept abstains."""
        linked, first = [span for span in spans if span.concepts], spans[0]
        winner = concept_set(linked[0]) if linked else None
        if self._is_vote(first.label):
            first = replace(first, attributes=_commonest(span.attributes for span in spans))
            if voters := [span for span in linked if not derived_ids(span)] or linked:
                winner, votes = Counter(map(concept_set, voters)).most_common(1)[0]
                if not self._carries(votes, len(voters)):
                    return replace(first, concepts=(), candidates=(), provenance={})
        givers = [span for span in linked if concept_set(span) == winner]
        source = min(givers, key=lambda span: len(derived_ids(span)), default=first)
        return replace(first, concepts=source.concepts, provenance=source.provenance)

    def document(self, spans: Iterable[Span], *, adjudicated: bool) -> Document:
        """The leading curator's own document where one leads under every label, and otherwise a merged one."""
        lead, by_position = self.documents[0], {place_of(span): span for span in spans}
        labels = tuple(dict.fromkeys(label for document in self.documents for label in labels_of(document)))
        leads = self.truths > 0 or self.rule in ("latest", "first")
        if leads and not adjudicated and set(labels) <= set(labels_of(lead)):
            return replace(lead, spans=tuple(by_position[place_of(span)] for span in lead.spans))
        ids = {place: f"T{number}" for number, place in enumerate(sorted(by_position), 1)}
        relations = {}
        for document in reversed(self.documents):
            renamed = {span.id: ids.get(place_of(span)) for span in document.spans}
            for relation in document.relations:
                arguments = tuple(filter(None, map(renamed.get, relation.arguments)))
                if len(arguments) == len(relation.arguments):
                    relations[relation.type, arguments] = replace(relation, arguments=arguments)
        return replace(
            lead,
            spans=tuple(replace(by_position[place], id=id) for place, id in ids.items()),
            labels=tuple(dict.fromkeys(x for d in reversed(self.documents) for x in d.labels or ())),
            relations=tuple(relations.values()),
            meta=_commonest(d.meta for d in self.documents) | (dict(lead.meta) if leads else {}),
        )

    def _is_vote(self, label: str) -> bool:
        truths = self.documents[: self.truths]
        return self.rule in ("majority", "agreed") and not any(label in labels_of(d) for d in truths)

    def _carries(self, votes: int, voters: int) -> bool:
        return votes == voters if self.rule == "agreed" else 2 * votes > voters


def _in_order_of_creation(revisions: Sequence[Revision]) -> list[Revision]:
    """Where a creation time was not stored, Label Studio's ids tell: it gives them out in order."""
    timed = all(revision.created_at for revision in revisions)
    return sorted(revisions, key=lambda r: (r.created_at if timed else None, r.annotation_id))


def _commonest(answers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """For each key, the value that was given most often, or else first."""
    given: dict[str, list[Any]] = {}
    for answer in answers:
        for key, value in answer.items():
            given.setdefault(key, []).append(value)
    return {key: max(values, key=values.count) for key, values in given.items()}
