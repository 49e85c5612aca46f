"""Work under the present names of its labels and types of relation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora import Document, Span
from corpora.document import Relation, RelationRule, RelationRules
from corpora.relations import standard_type


def renamed_spans(spans: Iterable[Span], renames: Mapping[str, str]) -> tuple[Span, ...]:
    return tuple(
        replace(span, label=renames[span.label]) if span.label in renames else span for span in spans
    )


def renamed_relations(relations: Iterable[Relation], renames: Mapping[str, str]) -> tuple[Relation, ...]:
    return tuple(replace(r, type=renames[r.type]) if r.type in renames else r for r in relations)


def renamed_rules(rows: Iterable[Sequence[Any]], renames: Mapping[str, str]) -> RelationRules:
    """Each row has a type, whether it has a direction, and the labels that it joins."""
    types = {standard_type(old): standard_type(new) for old, new in renames.items()}
    return {
        types.get(type, type): RelationRule(
            directed, tuple((renames.get(a, a), renames.get(b, b)) for a, b in joins)
        )
        for type, directed, joins in rows
    }


def renamed(document: Document, renames: Mapping[str, str]) -> Document:
    """A mention that was marked under both names of a label becomes one span, with the relations of both."""
    if not renames:
        return document
    spans = renamed_spans(document.spans, renames)
    kept: dict[tuple[object, str], Span] = {}
    for span in spans:
        first = kept.setdefault((span.extents, span.label), span)
        concepts = tuple(dict.fromkeys(first.concepts + span.concepts))
        kept[span.extents, span.label] = replace(first, concepts=concepts)
    ids = {span.id: kept[span.extents, span.label].id for span in spans}
    relations = (
        replace(relation, arguments=tuple(ids.get(id) or id for id in relation.arguments))
        if relation.drawn
        else relation
        for relation in document.relations
    )
    # Work that was first read after the config changed has spans under a name that its labels lack.
    joined = [span.label for span in document.spans if span.label in renames]
    labels = document.labels and tuple(dict.fromkeys(renames.get(n, n) for n in (*document.labels, *joined)))
    types = document.relation_types
    return replace(
        document,
        spans=tuple(kept.values()),
        relations=renamed_relations(relations, renames),
        labels=labels,
        relation_types=types and tuple(dict.fromkeys(renames.get(name, name) for name in types)),
    )
