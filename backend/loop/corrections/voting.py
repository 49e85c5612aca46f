"""Making one document of several curators' annotations, by the project's gold rule."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from backend.domain.project_settings import GoldRule
from backend.domain.provenance import derived_ids
from backend.domain.revisions import Revision
from backend.loop.corrections.claims import Claims, Lines, all_lines, claims_of
from backend.loop.corrections.opinions import Place, by_place, labels_of, marked, place_of, voter
from backend.loop.corrections.relation_voting import drawn_on
from corpora import Document, Span
from corpora.concepts import verdict_of, verdict_set, with_verdict
from corpora.relations import TypedPair


@dataclass(frozen=True, slots=True)
class Ballot:
    """The curators' documents in order of precedence. The first `truths` of them are marked as ground truth."""

    documents: tuple[Document, ...]
    truths: int
    rule: GoldRule
    # What each of the documents says about relations.
    claims: tuple[Claims, ...]

    @classmethod
    def of(cls, opinions: Sequence[Revision], rule: GoldRule, *, reviewed: Sequence[Revision]) -> Self:
        """`reviewed` also has the annotations that a curator's later ones have replaced."""
        ranked = list(reversed(opinions))
        if rule == "first":
            arrivals = [voter(revision) for revision in _in_order_of_creation(reviewed)]
            ranked.sort(key=lambda opinion: arrivals.index(voter(opinion)))
        truths = [opinion for opinion in reversed(opinions) if opinion.ground_truth]
        others = [opinion for opinion in ranked if not opinion.ground_truth]
        return cls(tuple(map(marked, truths + others)), len(truths), rule, claims_of(truths + others))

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
        """One span from those that curators have at one place. Whoever left the box empty abstains."""
        linked, first = [span for span in spans if verdict_of(span)], spans[0]
        winner = verdict_set(linked[0]) if linked else None
        if self._is_vote(first.label):
            first = replace(
                first, attributes=_commonest(with_verdict(s, ()).attributes for s in spans), concepts=()
            )
            if voters := [span for span in linked if not derived_ids(span)] or linked:
                winner, votes = Counter(map(verdict_set, voters)).most_common(1)[0]
                if not self._carries(votes, len(voters)):
                    return replace(first, candidates=(), provenance={})
        givers = [span for span in linked if verdict_set(span) == winner]
        source = min(givers, key=lambda span: len(derived_ids(span)), default=first)
        return with_verdict(replace(first, provenance=source.provenance), verdict_of(source))

    def relations(self) -> Lines:
        """Each pair and type is decided among the curators who have a say on it."""
        return {pair: lines for pair, lines in all_lines(self.claims).items() if self._has_won(pair)}

    def document(self, spans: Iterable[Span], decided: Lines | None = None, *, adjudicated: bool) -> Document:
        """The leading curator's own document where one leads in everything, and otherwise a merged one.

        Relations that the lead has `decided` take the place of the ballot's own.
        """
        lead, by_position = self.documents[0], {place_of(span): span for span in spans}
        labels = tuple(dict.fromkeys(label for document in self.documents for label in labels_of(document)))
        leads = self.truths > 0 or self.rule in ("latest", "first")
        if leads and not adjudicated and set(labels) <= set(labels_of(lead)) and self._leads_in_relations():
            return replace(lead, spans=tuple(by_position[place_of(span)] for span in lead.spans))
        types = (name for d in reversed(self.documents) for name in d.relation_types or ())
        merged = replace(
            lead,
            spans=tuple(replace(by_position[p], id=f"T{n}") for n, p in enumerate(sorted(by_position), 1)),
            labels=tuple(dict.fromkeys(x for d in reversed(self.documents) for x in d.labels or ())),
            relation_types=tuple(dict.fromkeys(types)) or None,
            meta=_commonest(d.meta for d in self.documents) | (dict(lead.meta) if leads else {}),
        )
        return replace(merged, relations=drawn_on(merged, self.relations() if decided is None else decided))

    def _has_won(self, pair: TypedPair) -> bool:
        voters = [number for number, own in enumerate(self.claims) if own.has_say(pair)]
        votes = [pair in self.claims[number].lines for number in voters]
        is_vote = self.rule in ("majority", "agreed") and voters[0] >= self.truths
        return self._carries(sum(votes), len(votes)) if is_vote else votes[0]

    def _leads_in_relations(self) -> bool:
        lead, *others = self.claims
        return all(
            other.types <= lead.types and all(map(lead.has_say, filter(other.annotates, other.lines)))
            for other in others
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
