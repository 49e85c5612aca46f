"""What the lines of a submission mean, given the lines that were on the screen before it.

Label Studio gives back only a line's ends and types, and removes a region's lines with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from backend.domain.projects import Project
from backend.domain.provenance import COVERS
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.intake.boundaries import with_lines_put_back
from backend.loop.layers.opinions import place_of
from corpora import Document
from corpora.document import Relation
from corpora.entities import mentions_by_entity
from corpora.labels import standard_label
from corpora.relations import (
    CONCEPTS,
    UNTYPED,
    TypedPair,
    entity_relations,
    rule_of,
    standard_type,
)


def with_relations(
    new: Revision, project: Project, seen: Suggestion | None, previous: Revision | None, *, fresh: bool
) -> Revision:
    """The revision with the types that it annotates, the pairs that its lines stand for, and what it has lost.

    `previous` is the annotation's last readable state. `fresh` says that it was made just now, under today's config.
    """
    if new.document is None:
        return new
    shown = seen.document(new.document.text) if seen else Document("")
    document = replace(new.document, relation_rules=project.schema.relation_rules)
    document = _typed(document, project, shown) if project.schema.suggested_relations else document
    before, lost = (previous.document or shown, previous.lost_relations) if previous else (shown, ())
    if new.explicit:
        lost = ()
    else:
        for earlier in (before, shown):
            document = replace(document, relations=tuple(_narrowed(document, earlier)))
        document = with_lines_put_back(document, before)
        lost = (*lost, *_gone_with_a_span(before, document))
    made = replace(new, document=document)
    types = annotated_relation_types(made, project, before, fresh=fresh)
    return replace(
        new,
        document=replace(document, relation_types=types),
        lost_relations=still_lost(lost, document) if types else (),
    )


def annotated_relation_types(
    revision: Revision, project: Project, before: Document, *, fresh: bool = False
) -> tuple[str, ...] | None:
    """An annotation says nothing about a type that came into the config after it was made.

    Saving it again to mend a span does not change that, but a line of such a type does. The revision's own
    `relation_types` are the most that it can be taken to annotate without a line.
    """
    document, offered = revision.document or before, project.relation_types
    made = revision.created_at or revision.made_at
    known = {
        *(before.relation_types or ()),
        *(
            type.name
            for type in offered
            if type.name in (document.relation_types or ())
            and (fresh or not type.since or type.since <= made)
        ),
    }
    drawn = {relation.type for relation in (*before.relations, *document.relations)} - known
    if shown := [type.since or made for type in offered if type.name in drawn]:
        known |= {t.name for t in offered if not t.since or t.since <= max(revision.made_at, *shown)}
    return tuple(type.name for type in offered if type.name in known) or None


def still_lost(lost: Sequence[Relation], document: Document) -> tuple[Relation, ...]:
    """Those of these relations whose entities the document has and does not relate."""
    if not lost:
        return ()
    entities, related = mentions_by_entity(document), {pair.ends for pair in entity_relations(document).pairs}
    by_pair = {TypedPair.stated_by(relation, document.relation_rules): relation for relation in lost}
    return tuple(
        relation
        for pair, relation in by_pair.items()
        if pair.ends not in related and all(end in entities for end in pair.ends)
    )


def _typed(document: Document, project: Project, shown: Document) -> Document:
    """Where the config has one type, a new line needs none. One with a fixed order may be drawn from either end.

    A rule that the project states is applied on reading, and not here.
    """
    meanings = project.schema.meanings
    labels = {span.id: meanings.get(span.label) or standard_label(span.label) for span in document.spans}
    offered, suggested = project.relation_names, {relation.arguments for relation in shown.relations}

    def typed(relation: Relation) -> Relation:
        # A suggested line has no type only if the curator took it away.
        is_new = relation.type == UNTYPED and relation.arguments not in suggested
        name = offered[0] if is_new and len(offered) == 1 else relation.type
        joined = () if standard_type(name) in document.relation_rules else rule_of(name).joins
        ends = tuple(map(labels.get, relation.arguments))
        if ends[::-1] in joined:
            return replace(relation, type=name, arguments=relation.arguments[::-1])
        is_misplaced = joined and len(set(ends)) == 1
        return relation if is_misplaced else replace(relation, type=name)

    return replace(document, relations=tuple(map(typed, document.relations)))


def _narrowed(document: Document, shown: Document) -> Iterator[Relation]:
    """On a span with several ids, a line stands for the pairs that it was suggested or saved for."""
    several = {span.id for span in document.spans if len(span.concepts) > 1}
    meant: dict[tuple[str, ...], list[tuple[str, Sequence[str]]]] = defaultdict(list)
    for relation in shown.relations:
        if CONCEPTS in relation.attributes:
            meant[relation.arguments].append((relation.type, relation.attributes[CONCEPTS]))
    drawn = {relation.arguments for relation in document.relations}
    for relation in document.relations:
        ends = relation.arguments
        turned = [] if ends[::-1] in drawn else [(type, pair[::-1]) for type, pair in meant[ends[::-1]]]
        earlier = (
            [*meant[ends], *turned]
            if several.intersection(ends) and CONCEPTS not in relation.attributes
            else []
        )
        pairs = [pair for type, pair in earlier if type == relation.type] or [pair for _, pair in earlier]
        for pair in dict.fromkeys(map(tuple, pairs)):
            yield replace(relation, attributes={**relation.attributes, CONCEPTS: list(pair)})
        if not pairs:
            yield relation


def _gone_with_a_span(before: Document, document: Document) -> Iterator[Relation]:
    """The earlier relations that the curator took no line of away, other than by removing one of its ends."""
    places = {place_of(span): span.id for span in before.spans}
    remaining = {span.id or places.get(place_of(span)) for span in document.spans}
    remaining.update(id for span in document.spans for id in span.provenance.get(COVERS, ()))
    for pair, sources in entity_relations(before).sources.items():
        if not any(remaining.issuperset(source.arguments) for source in sources):
            yield Relation(sources[0].type, (pair.first, pair.second))
