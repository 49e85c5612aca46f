"""A correction's relations, as the difference between the suggested lines and the submitted ones."""

from backend.domain.revisions import Revision
from backend.domain.suggestions import Line, Suggestion
from backend.loop.edits.spans import Change
from corpora.document import RelationRules
from corpora.entities import keys_by_span
from corpora.relations import TypedPair, entity_relations


def relation_edits(seen: Suggestion | None, revision: Revision) -> list[Change]:
    """One edit for each pair and type, or none at all if the revision says nothing about relations.

    A relation is `lost` if its line went with a span and both concepts remain, which is no rejection.
    """
    if revision.document is None or not revision.document.relation_types:
        return []
    unpaired = dict(entity_relations(revision.document).pairs)
    keys = {span.id: own for span, own in keys_by_span(revision.document)}
    lost = {TypedPair.stated_by(relation).ends for relation in revision.lost_relations}

    readings = {
        line: _readings(line, [keys.get(seen.span_id(end)) for end in line.ends], seen.relation_rules)
        for line in (seen.relations if seen else ())
        if seen
    }
    edits: list[Change] = []
    for kind in ("accepted", "retyped"):
        for line, pairs in list(readings.items()):
            ends = {pair.ends for pair in pairs}
            fitting = pairs if kind == "accepted" else [pair for pair in unpaired if pair.ends in ends]
            if pair := next((pair for pair in fitting if pair in unpaired), None):
                new_type = unpaired.pop(pair).type
                edits.append(Change(line.type, kind, new_type if kind == "retyped" else ""))
                del readings[line]
    edits += (
        Change(line.type, "lost" if own[0].ends in lost else "removed") for line, own in readings.items()
    )
    return edits + [Change(relation.type, "added") for relation in unpaired.values()]


def _readings(line: Line, ends: list[list[str] | None], rules: RelationRules) -> list[TypedPair]:
    """The pair that was suggested, and then those that the line stands for if an end has got another concept."""
    firsts, seconds = (
        [concept] if keys is None or concept in keys else keys
        for concept, keys in zip(line.concepts, ends, strict=True)
    )
    pairs = [line.concepts, *((first, second) for first in firsts for second in seconds)]
    return [TypedPair.of(line.type, *pair, rules) for pair in pairs]
