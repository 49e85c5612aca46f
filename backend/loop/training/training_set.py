"""A project's gold, divided between a training and its gate."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass, replace

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.provenance import UNRESOLVED
from backend.domain.sections import article_hash
from backend.library.corpora import held_out_hashes
from backend.loop.edits.spans import carried_ids
from backend.loop.gold.held_out import is_held_out
from backend.loop.gold.resolving import ResolvedTask, distinct_gold
from backend.loop.labels import relabelled
from backend.loop.layers.choices import Choices
from backend.loop.training.sources import LinkedSources
from backend.loop.vocabularies import ProjectVocabularies, project_vocabularies
from backend.store import Store, tasks
from corpora import Document, Span
from corpora.concepts import normalise
from corpora.document import text_hash
from corpora.relations import UNTYPED, entity_relations


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """`corrections` and `held_out` are in the project's labels, and `taught` is what the model gets of the former."""

    corrections: list[Document]
    taught: list[Document]
    held_out: list[Document]
    held_out_tasks: frozenset[int]
    # The hashes of the texts that no source may teach.
    barred: frozenset[str]

    @property
    def digest(self) -> str:
        """Changes when there is something else to learn, which saving an annotation again is not."""
        lessons = [
            (d.text, sorted(d.labels or ()), sorted((s.extents, s.label, s.concepts) for s in d.spans))
            + (
                (sorted(d.relation_types), sorted(map(astuple, entity_relations(d).pairs)))
                if d.relation_types
                else ()
            )
            + ((sorted(map(str, answers.items())),) if (answers := Choices().values(d)) else ())
            for d in self.taught
        ]
        return digest(sorted(lessons))

    def without(self, documents: Sequence[Document]) -> "TrainingSet":
        texts = {text_hash(document.text) for document in documents}
        corrections, taught = (
            [d for d in some if text_hash(d.text) not in texts] for some in (self.corrections, self.taught)
        )
        return replace(self, corrections=corrections, taught=taught, barred=self.barred | texts)


def training_set(store: Store, project: Project, sources: LinkedSources) -> TrainingSet:
    vocabularies, tests = project_vocabularies(store, project), held_out_hashes(store)
    gold = {
        text: with_usable_relations(
            with_usable_ids(task.document, vocabularies), task, sources.relation_types
        )
        for text, task in distinct_gold(store, project).items()
        if task.document
    }
    # The sections of an article are all held out, or none is.
    held = {text: is_held_out(article_hash(document)) for text, document in gold.items()}
    with store.read() as session:
        texts = tasks.text_hashes(session, project.id)
    hidden = [(task, text) for task, text in texts if held.get(text, is_held_out(text))]
    corrections = [d for text, d in gold.items() if not held[text] and text not in tests]
    decided = (replace(d, spans=tuple(map(_decided, d.spans)), split=None) for d in corrections)
    return TrainingSet(
        corrections=corrections,
        taught=[relabelled(document, sources.heads, sources.relation_types) for document in decided],
        held_out=[document for text, document in gold.items() if held[text]],
        held_out_tasks=frozenset(task for task, _ in hidden),
        # A linked corpus may have the same text as a task that is held out, annotated or not.
        barred=tests | {text for _, text in hidden},
    )


def with_usable_ids(document: Document, vocabularies: ProjectVocabularies) -> Document:
    """With current ids for retired ones, and with no id on a span that has a slip among its ids."""

    def mended(span: Span) -> Span:
        known = vocabularies.of(span.label)
        sound = all(map(known.accepts, span.concepts)) and UNRESOLVED not in span.provenance
        # An id that has no successor keeps the curator's spelling.
        ids = (
            id if (new := known.current(id)) == normalise(id, known.label) else new for id in span.concepts
        )
        return replace(span, concepts=tuple(ids) if sound else ())

    return replace(document, spans=tuple(mended(span) if span.concepts else span for span in document.spans))


def with_usable_relations(document: Document, task: ResolvedTask, types: Collection[str]) -> Document:
    """With the relations of these types between entities. A pair whose line was lost is left undecided."""
    annotated = tuple(name for name in document.relation_types or () if name in types)
    # Where that word is a type of the project, it cannot also mark a pair as undecided.
    if not annotated or (task.lost_relations and UNTYPED in annotated):
        return replace(document, relations=(), relation_types=None)
    drawn = (r for r in entity_relations(document).pairs.values() if r.type in (*annotated, UNTYPED))
    lost = (replace(relation, type=UNTYPED) for relation in task.lost_relations)
    return replace(document, relations=(*drawn, *lost), relation_types=annotated)


def _decided(span: Span) -> Span:
    """A link that was carried over from another mention is no curator's word on this one."""
    return replace(span, concepts=()) if carried_ids(span) else span
