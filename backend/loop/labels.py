"""A document under the model's names for its labels and types of relation."""

from collections.abc import Mapping
from dataclasses import replace

from corpora import Document
from corpora.document import RelationRule, RelationRules
from corpora.relations import UNTYPED, standard_type


def directions(rules: RelationRules, types: Mapping[str, str]) -> RelationRules:
    """The rules under other names for their types. Their labels, to which gold is already held, are left out."""
    found = {new: rules.get(standard_type(old)) for old, new in types.items()}
    return {standard_type(name): RelationRule(rule.directed) for name, rule in found.items() if rule}


def relabelled(
    document: Document, names: Mapping[str, str], types: Mapping[str, str] | None = None
) -> Document:
    """The document under other names, without the labels that `names` lacks or the relations that `types` lacks."""
    spans = {
        (span.start, span.end, names[span.label]): replace(span, label=names[span.label])
        for span in document.spans
        if span.label in names
    }
    annotated = names.keys() if document.labels is None else set(document.labels)
    # A head that several labels share is fully annotated only where all of them are.
    partial = {head for name, head in names.items() if name not in annotated}
    labels = tuple(dict.fromkeys(head for head in names.values() if head not in partial))
    renamed = replace(document, spans=tuple(spans.values()), labels=labels, relations=(), relation_types=None)
    if not (types and document.relation_types):
        return renamed
    known = {UNTYPED: UNTYPED, **types}
    relations = (replace(r, type=known[r.type]) for r in document.relations if r.type in known)
    covered = tuple(dict.fromkeys(types[name] for name in document.relation_types if name in types))
    rules = directions(document.relation_rules, types)
    related = replace(renamed, relations=tuple(relations), relation_types=covered, relation_rules=rules)
    return related if covered else renamed
