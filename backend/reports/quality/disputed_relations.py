"""The relations on which a task's curators differ, described for the lead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from backend.loop.corrections.claims import claims_of
from backend.loop.corrections.gold import ResolvedTask
from corpora import Document
from corpora.entities import is_term, mentions_by_entity
from corpora.errors import UserError
from corpora.relation_mentions import best_mentions
from corpora.relations import TypedPair, entity_relations, is_directed


@dataclass(frozen=True, slots=True)
class RelationEnd:
    """One of a relation's entities, by a mention of it. `concept` is None where that has no id."""

    mention: str
    label: str
    concept: str | None


@dataclass(frozen=True, slots=True)
class MarkedRelation:
    """`type` is the project's name for it. `voters` are the revisions with a say, of which `marked_by` have it."""

    pair: TypedPair
    type: str
    ends: tuple[RelationEnd, RelationEnd]
    marked_by: tuple[int, ...]
    voters: tuple[int, ...]
    in_gold: bool
    open: bool

    @property
    def words(self) -> str:
        return f"{self.ends[0].mention} {'→' if is_directed(self.type) else '↔'} {self.ends[1].mention}"


def disputed_relations(task: ResolvedTask) -> tuple[MarkedRelation, ...]:
    """Those on which curators differ, or on which the lead's decision differs from what they now have."""
    claims = dict(zip((opinion.id for opinion in task.opinions), claims_of(task.opinions), strict=True))
    gold = task.document or Document("")
    in_gold = entity_relations(gold).pairs
    decided = task.adjudication.relations if task.adjudication else {}
    described = {
        pair: (name, ends)
        for document in (*(own.document for own in claims.values()), gold)
        for pair, name, ends in _described(document)
    }
    found = []
    for pair, (name, ends) in sorted(described.items()):
        by = tuple(revision for revision, own in claims.items() if pair in own.lines)
        if pair in task.differing or (pair in decided and bool(by) != (pair in in_gold)):
            voters = tuple(revision for revision, own in claims.items() if own.has_say(pair))
            found.append(
                MarkedRelation(pair, name, ends, by, voters, pair in in_gold, pair in task.unsettled)
            )
    return tuple(found)


def check_ends(relations: Iterable[MarkedRelation], document: Document) -> None:
    for relation in relations:
        if not best_mentions(document, [relation.pair]):
            ends = " and ".join(
                f"“{e.mention}”{f' as {e.concept}' if e.concept else ''}" for e in relation.ends
            )
            raise UserError(
                f"The relation {relation.type} needs both {ends}. Keep a span for each, or leave the relation out."
            )


def _described(document: Document) -> Iterator[tuple[TypedPair, str, tuple[RelationEnd, RelationEnd]]]:
    mentions = mentions_by_entity(document)

    def end(concept: str, drawn: tuple[str, ...]) -> RelationEnd:
        span = min(mentions[concept], key=lambda span: span.id not in drawn)
        return RelationEnd(
            document.text[span.start : span.end], span.label, None if is_term(concept) else concept
        )

    for pair, (line, *_) in entity_relations(document).sources.items():
        if all(concept in mentions for concept in pair.ends):
            yield pair, line.type, (end(pair.first, line.arguments), end(pair.second, line.arguments))
