"""A file's own spans and relations as a task's suggestion. They travel in its data, which no model changes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from backend.domain.digests import digest
from backend.domain.schema.renames import renamed
from backend.loop.suggesters.pipeline import Pipeline
from corpora import Document, Span
from corpora.concepts import concept_set, normalise, verdict_of, with_verdict
from corpora.document import Candidate, Relation
from corpora.errors import UserError
from corpora.formats.jsonl.records import from_json, to_json
from corpora.labels import BIORED_TYPES, looked_up, standard_label
from corpora.relations import concept_relations, type_named, under_rules

# The key, in a task's data and so in its document's `meta`.
SUGGESTED = "curaloop_suggested"
# Stands in reports where the version of the model that made a suggestion would.
FROM_FILE = "from-file"


def suggestion_record(task: Document) -> dict[str, Any]:
    """The task's spans, and the relations between the concepts that they mention. `text` is a digest."""
    mentioned = {concept for span in task.spans for concept in concept_set(span)}
    relations = (
        Relation(relation.type, relation.arguments)
        for pair, relation in concept_relations(task).pairs.items()
        if mentioned.issuperset(pair.ends)
    )
    spans = (
        with_verdict(Span(s.start, s.end, s.label, fragments=s.fragments), verdict_of(s)) for s in task.spans
    )
    types = task.relation_types or tuple(dict.fromkeys(relation.type for relation in task.relations)) or None
    kept = Document(digest(task.text), spans=tuple(spans), relations=tuple(relations), relation_types=types)
    return to_json(kept)


def without_record(document: Document) -> Document:
    return replace(document, meta={key: value for key, value in document.meta.items() if key != SUGGESTED})


def recorded(task: Document, pipeline: Pipeline) -> Document | None:
    """What the task's record holds under the project's labels and types, unless its text has been edited."""
    record = task.meta.get(SUGGESTED)
    if not isinstance(record, Mapping) or record.get("text") != digest(task.text):
        return None
    try:
        kept = from_json({**record, "text": task.text})
    except UserError:
        return None
    names = project_labels(pipeline, (span.label for span in kept.spans))
    spans = sorted((_spelled(span) for span in kept.spans if span.label in names), key=lambda s: s.extents)
    types = {name: own for own, head in pipeline.settings.relation_types.items() for name in (head, own)}
    relations = tuple(
        Relation(own, (pair.first, pair.second))
        for pair in concept_relations(kept).pairs
        if (own := types.get(type_named(pair.type, types) or ""))
    )
    shown = renamed(replace(task, spans=tuple(spans)), names)
    related = replace(shown, relations=relations, relation_types=kept.relation_types)
    return under_rules(related, pipeline.settings.relation_rules, misfits=False) if spans else None


def suggested_by_file(task: Document, pipeline: Pipeline) -> Document | None:
    """`recorded`, with candidates. The model links under a label that has no ids, and relates if the file does not.

    The lead's guidelines overrule the file. Curators' votes do not.
    """
    if (own := recorded(task, pipeline)) is None:
        return None
    file_links = {span.label for span in own.spans if verdict_of(span)}
    given = {(span.extents, span.label) for span in own.spans}
    own = replace(pipeline.terms, remembered=()).apply(own)
    linked = {(span.extents, span.label): span for span in pipeline.link(own).spans}

    def offered(span: Span) -> Span:
        found = linked.get((span.extents, span.label), span)
        if span.label not in file_links or (span.extents, span.label) not in given:
            return found
        known = pipeline.vocabularies and pipeline.vocabularies.of(span.label)
        first = (Candidate(id, known.name(id) if known else "") for id in span.concepts)
        return replace(span, candidates=(*first, *(c for c in found.candidates if c.id not in span.concepts)))

    own = replace(pipeline.linking, remembered=()).as_taught(
        replace(own, spans=tuple(map(offered, own.spans)))
    )
    own = pipeline.choosing.apply(pipeline.guiding.apply(own))
    return own if own.relation_types else pipeline.relate(own)


def project_labels(pipeline: Pipeline, labels: Iterable[str]) -> dict[str, str]:
    """The project's name for each of a file's labels that it has: in any case, renamed, or as a standard one."""
    heads = reversed(list(pipeline.settings.heads.items()))
    known = {BIORED_TYPES.get(head, head): name for name, head in heads}

    def own(label: str) -> str | None:
        return pipeline.schema.label(label) or looked_up(known, label)

    found = {label: own(label) or own(standard_label(label)) for label in labels}
    return {label: name for label, name in found.items() if name}


def _spelled(span: Span) -> Span:
    """With its ids as the model's suggestions spell them, so that a corpus has one spelling."""
    ids = (normalise(id, span.label) for id in span.concepts)
    return replace(span, concepts=tuple(dict.fromkeys(ids)))
