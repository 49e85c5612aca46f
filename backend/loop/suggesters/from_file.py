"""A file's own spans and relations as a task's suggestion. They travel in its data, which no model changes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.loop.labels import heads
from corpora import Document, Span
from corpora.concepts import concept_set
from corpora.document import Relation
from corpora.errors import UserError
from corpora.formats.jsonl.records import from_json, to_json
from corpora.labels import STANDARD_LABELS, standard_label
from corpora.relations import concept_relations

# The key, in a task's data and so in its document's `meta`.
SUGGESTED = "curaloop_suggested"
# Stands in reports where the version of the model that made a suggestion would.
FROM_FILE = "from-file"


def with_own_suggestion(task: Document) -> Document:
    """The task with its spans in its `meta`, and with the relations between the concepts that it mentions."""
    if not task.spans:
        return task
    mentioned = {concept for span in task.spans for concept in concept_set(span)}
    relations = (
        Relation(relation.type, relation.arguments)
        for pair, relation in concept_relations(task).pairs.items()
        if mentioned.issuperset(pair.ends)
    )
    spans = (Span(s.start, s.end, s.label, fragments=s.fragments, concepts=s.concepts) for s in task.spans)
    record = to_json(Document(digest(task.text), spans=tuple(spans), relations=tuple(relations)))
    return replace(task, meta={**task.meta, SUGGESTED: record})


def own_suggestion(task: Document, project: Project) -> Document | None:
    """What `with_own_suggestion` kept, under the project's labels, unless the text has been edited since."""
    record: Any = task.meta.get(SUGGESTED)
    if not isinstance(record, Mapping) or record.get("text") != digest(task.text):
        return None
    try:
        kept = from_json({**record, "text": task.text})
    except UserError:
        return None
    names = project_labels(project, (span.label for span in kept.spans))
    spans: dict[object, Span] = {}
    for span in kept.spans:
        if span.label in names:
            first = spans.setdefault(
                (span.extents, names[span.label]), replace(span, label=names[span.label])
            )
            concepts = tuple(dict.fromkeys(first.concepts + span.concepts))
            spans[span.extents, first.label] = replace(first, concepts=concepts)
    ordered = tuple(sorted(spans.values(), key=lambda span: (span.start, span.end)))
    return replace(task, spans=ordered, relations=kept.relations) if ordered else None


def project_labels(project: Project, labels: Iterable[str]) -> dict[str, str]:
    """The project's name for each of a file's labels that it has: in any case, renamed, or as a standard one."""
    standing_for = heads(project.labels, project.settings.label_map, STANDARD_LABELS)
    known = {head.casefold(): name for name, head in reversed(standing_for.items())}
    known |= {name.casefold(): label.name for label in project.labels for name in label.names}
    found = {
        label: known.get(label.casefold()) or known.get(standard_label(label).casefold()) for label in labels
    }
    return {label: name for label, name in found.items() if name}


def without_own_suggestion(document: Document) -> Document:
    return replace(document, meta={key: value for key, value in document.meta.items() if key != SUGGESTED})
