"""A correction's relations, as the difference between the suggested lines and the submitted ones."""

from dataclasses import dataclass
from typing import Literal

from backend.domain.revisions import Revision
from backend.domain.suggestions import Line, Suggestion
from corpora.document import Relation
from corpora.entities import entity_keys
from corpora.relations import TypedPair, entity_relations

RelationKind = Literal["accepted", "retyped", "removed", "added", "lost"]
RELATION_KINDS: tuple[RelationKind, ...] = ("accepted", "retyped", "removed", "added", "lost")


@dataclass(frozen=True, slots=True)
class RelationEdit:
    """`type` is the suggested one, or that of the relation that was added. `submitted` joins entities.

    A relation is `lost` if its line went with a span and both concepts remain, which is no rejection.
    It is `ambiguous` if it is one of the pairs that a line drawn on several ids stands for.
    """

    kind: RelationKind
    type: str
    suggested: Line | None
    submitted: Relation | None
    ambiguous: bool = False


def relation_edits(seen: Suggestion | None, revision: Revision) -> list[RelationEdit]:
    """One edit for each pair and type, or none at all if the revision says nothing about relations."""
    if revision.document is None or not revision.document.relation_types:
        return []
    found, text = entity_relations(revision.document), revision.document.text
    unpaired = dict(found.pairs)
    keys = {span.id: entity_keys(span, text) for span in revision.document.spans}
    lost = {TypedPair.of(relation.type, *relation.arguments).ends for relation in revision.lost_relations}

    def edit(kind: RelationKind, line: Line | None, pair: TypedPair) -> RelationEdit:
        relation = unpaired.pop(pair)
        ambiguous = all(source in found.ambiguous for source in found.sources[pair])
        return RelationEdit(kind, (line or relation).type, line, relation, ambiguous)

    readings = {
        line: _readings(line, [keys.get(seen.span_id(end)) for end in line.ends])
        for line in (seen.relations if seen else ())
        if seen
    }
    edits: list[RelationEdit] = []
    for kind in ("accepted", "retyped"):
        for line, pairs in list(readings.items()):
            ends = {pair.ends for pair in pairs}
            fitting = pairs if kind == "accepted" else [pair for pair in unpaired if pair.ends in ends]
            if pair := next((pair for pair in fitting if pair in unpaired), None):
                edits.append(edit(kind, line, pair))
                del readings[line]
    edits += [
        RelationEdit("lost" if pairs[0].ends in lost else "removed", line.type, line, None)
        for line, pairs in readings.items()
    ]
    return edits + [edit("added", None, pair) for pair in list(unpaired)]


def _readings(line: Line, ends: list[list[str] | None]) -> list[TypedPair]:
    """The pair that was suggested, and then those that the line stands for if an end has got another concept."""
    firsts, seconds = (
        [concept] if keys is None or concept in keys else keys
        for concept, keys in zip(line.concepts, ends, strict=True)
    )
    pairs = [line.concepts, *((first, second) for first in firsts for second in seconds)]
    return [TypedPair.of(line.type, *pair) for pair in pairs]
