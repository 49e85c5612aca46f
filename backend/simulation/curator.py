"""A simulated curator, who asks for suggestions and submits the gold, as Label Studio would on their behalf."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.tasks import Task
from backend.loop.edits.concepts import concept_edits
from backend.loop.edits.spans import Edit, compare
from backend.loop.intake.recording import Submission, record
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.serving import SuggestionService, suggestion_for
from backend.loop.training.training_set import with_usable_ids
from backend.loop.vocabularies import project_vocabularies
from backend.store import tasks
from corpora import Document, Span
from corpora.relations import concept_relations, typed_pairs
from corpora.scoring.relations import relation_edits


class SimulatedCurator:
    """`totals` are the counts of a `RoundResult`, so far."""

    def __init__(self, service: SuggestionService, project: Project, pool: Sequence[Document]) -> None:
        self._service, self._project = service, project
        self._waiting = dict(enumerate(self.answers(pool), 1))
        self._gives_ids = any(span.concepts for document in pool for span in document.spans)
        self.totals = Counter[str]()

    def answers(self, gold: Iterable[Document]) -> list[Document]:
        """What this curator would submit: where the corpus has a retired id, they give today's."""
        vocabularies = project_vocabularies(self._service.store, self._project)
        return [self._between_concepts(with_usable_ids(replace(d, split=None), vocabularies)) for d in gold]

    def _between_concepts(self, document: Document) -> Document:
        """Spans without an id count as the suggested ones at their place, so no line is taken for lost with them."""
        types = tuple(name for name in document.relation_types or () if name in self._project.relation_names)
        relations = tuple(r for r in concept_relations(document).pairs.values() if r.type in types)
        spans = tuple(replace(span, id=None) for span in document.spans)
        return replace(document, spans=spans, relations=relations, relation_types=types or None)

    def correct_next(self, count: int) -> tuple[str, ...]:
        """The tasks at the head of the queue, each suggested for once the one before it has been submitted.

        It gives their documents' ids.
        """
        queue = list(self._waiting)
        # A project's random order is fixed by its texts. The pool's order stands in for it, so that seeds differ.
        if self._service.pipeline(self._project).settings.strategy != "random":
            queue.sort(key=self._service.ranks(self._project, list(map(self._new_task, queue))).__getitem__)
        read = tuple(self._waiting[number].id or "" for number in queue[:count])
        for number in queue[:count]:
            self._correct(number)
        return read

    def _correct(self, number: int) -> None:
        service, project = self._service, self._project
        _, [shown] = service.suggest(project, [self._stored_task(number)], _fits, shown=True)
        task, gold = self._stored_task(number), self._waiting.pop(number)
        unaided = suggestion_for(task, replace(service.pipeline(project), memory=TermMemory()), _fits)
        revision = Revision(number, number, "reviewed", now(), gold, suggestion_id=shown.id)
        record(service.store, project, [Submission(revision, task, [], concepts_editable=self._gives_ids)])
        edits = compare(shown.spans, gold.spans)
        kinds = [edit.kind for edit in concept_edits(edits)]
        self.totals.update(kinds, documents=1, words=len(gold.text.split()), spans=len(gold.spans))
        self.totals.update(
            edits=_count(edits), edits_without_memory=_count(compare(unaided.spans, gold.spans))
        )
        self.totals.update(concepts=len(kinds))
        if gold.relation_types:
            pairs, drawn = typed_pairs(gold), typed_pairs(shown.document(gold.text))
            self.totals.update(relations=len(pairs), relation_edits=relation_edits(pairs, drawn).total)

    def _new_task(self, number: int) -> Task:
        return Task(number, unannotated(self._waiting[number]), source=str(number))

    def _stored_task(self, number: int) -> Task:
        """With the prediction that has been cached for it, if any."""
        with self._service.store.read() as session:
            return tasks.find(session, self._project.id, [number]).get(number) or self._new_task(number)


def unannotated(gold: Document) -> Document:
    return replace(gold, spans=(), labels=None, relations=(), relation_types=None)


def _fits(document: Document, span: Span) -> bool:
    return True


def _count(edits: Iterable[Edit]) -> int:
    return sum(edit.kind != "accepted" for edit in edits)
