"""Adding documents to a project as tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from backend.domain.digests import digest
from backend.domain.learning.versions import NO_MODEL
from backend.domain.projects import Project
from backend.loop.suggesters.from_file import SUGGESTED, project_labels, recorded
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.suggesters.relations import lines
from backend.studio.api import Studio
from backend.studio.label_config import parse
from backend.studio.sync.task_data import Data, HeldTask, HeldTasks, task_data
from corpora import Document
from corpora.errors import UserError
from corpora.formats.label_studio.tasks import read_data
from corpora.progress import Progress, silent
from corpora.relations import concept_relations

if TYPE_CHECKING:
    from corpora.pubmed.papers import Papers

_BATCH = 200


@dataclass(slots=True)
class Pushed:
    """Counts of tasks, but for `already_there`, in which a paper that was not fetched again counts once."""

    added: int = 0
    already_there: int = 0
    blank: int = 0
    spans_left_out: int = 0
    spans_suggested: int = 0
    relations_left_out: int = 0
    # The tasks that were there already, and have now been given their file's spans.
    updated: int = 0
    # The files' labels that the project lacks.
    unknown_labels: list[str] = field(default_factory=list)
    # The papers whose full text was asked for, and which the project has as abstracts.
    there_as_abstracts: int = 0


def push(
    studio: Studio,
    project: Project,
    documents: Iterable[Document],
    *,
    papers: "Papers | None" = None,
    as_suggestions: bool = False,
    progress: Progress = silent,
) -> Pushed:
    """Add the documents that the project lacks, by id and text, so that a push can be repeated or resumed.

    Papers are added as they arrive, and one whose PMID the project has is not fetched.
    """
    if any(text.is_url for text in parse(project.label_config).texts):
        raise UserError('This project\'s texts are files (valueType="url"). Upload them in Label Studio.')
    every = list(documents)  # A file that is wrong anywhere adds nothing.
    pipeline = Pipeline.of(project.schema, NO_MODEL, None)
    unknown = _unknown_labels(pipeline, every) if as_suggestions else []
    held = HeldTasks(project, (task for page in studio.pages(project.studio_id) for task in page))
    sender = _Sender(studio, project, pipeline, held, Pushed(unknown_labels=unknown))
    for number, document in enumerate(every):
        progress("Adding tasks", number, len(every))
        sender.add(document, as_suggestions=as_suggestions)
    sender.send()
    if papers is not None:

        def passed_over(pmids: Sequence[str]) -> set[str]:
            sender.send()  # What has been fetched is safe before more is asked for.
            there = held.whole(pmids)
            sender.pushed.already_there += len(there)
            sender.pushed.there_as_abstracts += len(there - held.full_texts) if papers.full_text else 0
            return there

        papers.held, papers.progress = passed_over, progress
        for document in papers:
            sender.add(document, as_suggestions=False)
        sender.send()
    return sender.pushed


def _unknown_labels(pipeline: Pipeline, documents: Sequence[Document]) -> list[str]:
    labels = {span.label for document in documents for span in document.spans}
    known = project_labels(pipeline, labels)
    if not labels:
        raise UserError("The files have no spans to suggest. Leave --as-suggestions out.")
    if not known:
        raise UserError(
            f"The files' labels ({', '.join(sorted(labels))}) are none of the project's "
            f"({', '.join(pipeline.settings.heads)}). Rename them with --map OLD=NEW."
        )
    return sorted(labels - known.keys())


@dataclass(slots=True)
class _Sender:
    studio: Studio
    project: Project
    pipeline: Pipeline
    held: HeldTasks
    pushed: Pushed
    waiting: list[Data] = field(default_factory=list)

    def add(self, document: Document, *, as_suggestions: bool) -> None:
        """An article's tasks go in one call, so that a push which is killed leaves none half there."""
        self.pushed.spans_left_out += len(document.spans)
        if not document.text.strip():
            self.pushed.blank += 1
            return
        related = set[object]()
        for data in task_data(self.project, document, as_suggestions=as_suggestions):
            there = self.held.add(data, HeldTask())
            if there is None:
                self.waiting.append(data)
            else:
                self.pushed.already_there += 1
            if as_suggestions and (there is None or self._suggests(there, data)):
                related.update(self._count_suggested(data))
        if as_suggestions:
            found = concept_relations(document)
            unshown = len(found.pairs) - len(related) + len(found.without_id) + len(found.not_binary)
            self.pushed.relations_left_out += unshown
        if len(self.waiting) >= _BATCH:
            self.send()

    def send(self) -> None:
        if self.waiting:
            with self.studio.asking("import the tasks"):
                self.studio.client.projects.import_tasks(
                    id=self.project.studio_id, request=[{"data": data} for data in self.waiting]
                )
            self.pushed.added += len(self.waiting)
            self.waiting = []

    def _suggests(self, there: HeldTask, data: Data) -> bool:
        """Give a task that nobody has annotated its file's spans, and say whether it has them."""
        if there.suggested == digest(data.get(SUGGESTED)):
            return True
        if there.id is None or there.is_started or SUGGESTED not in data:
            return False
        for task in self.studio.tasks(self.project.studio_id, [there.id]):
            with self.studio.asking("give a task its suggestions"):
                self.studio.client.tasks.update(
                    id=str(task.id), data={**task.data, SUGGESTED: data[SUGGESTED]}
                )
            self.pushed.updated += 1
        return True

    def _count_suggested(self, data: Data) -> set[tuple[str, tuple[str, str]]]:
        """Count the spans that the task will show, and give its relations."""
        config = parse(self.project.label_config)
        if (own := recorded(read_data(data, config.keys), self.pipeline)) is None:
            return set()
        shown = replace(own, spans=tuple(span for span in own.spans if config.fits(own, span)))
        self.pushed.spans_suggested += len(shown.spans)
        self.pushed.spans_left_out -= len(shown.spans)
        return {(line.type, line.concepts) for line in lines(shown)}
