"""A curator's tasks on the page: opening one as they may see it, and saving their work on it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.loop.intake.recording import preview
from backend.loop.projects import reload
from backend.loop.suggesters.blind import is_blind
from backend.loop.suggesters.serving import SuggestionService
from backend.store import annotations, projects, revisions, tasks
from backend.studio import payloads, rewriting, writer
from backend.studio.annotations import read_annotation
from backend.studio.api import Studio
from backend.studio.curating.assistance import Assistant
from backend.studio.curating.curator import Curator
from backend.studio.curating.sheet import (
    MOST_ITEMS,
    Answers,
    Mention,
    Mentions,
    MentionWriter,
    Pair,
    checked,
    lines_for,
    pairs_of,
)
from backend.studio.label_config import parse
from backend.studio.sync.arrivals import submissions
from corpora import Document, Span
from corpora.entities import counterpart, keys_by_span
from corpora.errors import UserError
from corpora.formats.label_studio.tasks import identify
from corpora.text.tokens import split_sentences, tokenize

_RECENT, _OPENING_WORDS = 10, 120
_LOST = "Your earlier marks do not fit this text any more. Submitting replaces them."


class Basis(BaseModel):
    """What the work on the page started from: an annotation, a draft, a prediction or nothing."""

    seen: writer.Seen
    result: payloads.Result = []
    prediction: payloads.Id | None = None


class Work(BaseModel):
    digest: str
    basis: Basis
    mentions: Mentions
    relations: Annotated[list[Pair], Field(max_length=MOST_ITEMS)]
    answers: Answers = {}
    seconds: Annotated[float, Field(ge=0, le=1e7)]
    skipped: bool = False


@dataclass(frozen=True, slots=True)
class _Start:
    """What the page opens with. `shown` has the suggested spans by id, and is None for the curator's own work."""

    basis: Basis
    document: Document
    shown: dict[str | None, Span] | None
    state: str
    # Whether the curator has work on the task that cannot be read any more.
    is_lost: bool = False


@dataclass(frozen=True)
class Desk:
    """Every call to Label Studio goes through a `Studio` that has the curator's own token."""

    suggester: SuggestionService
    curator: Curator

    @cached_property
    def project(self) -> Project:
        return reload(self.suggester.store, self.curator.project_id)

    def assistant(self, task_id: int, text_digest: str) -> Assistant:
        """For a task that has been opened with this text."""
        with self.suggester.store.read() as session:
            task = tasks.find(session, self.project.id, [task_id]).get(task_id)
        if task is None or digest(task.document.text) != text_digest:
            raise writer.Conflict("The task's text was edited in Label Studio. Open the task again.")
        return self._assistant(task)

    def open_next(self, studio: Studio) -> dict[str, Any] | None:
        task_id = studio.next_task(self.project.studio_id)
        return None if task_id is None else self.open(studio, task_id)

    def open(self, studio: Studio, task_id: int) -> dict[str, Any]:
        """The page's `Task`, with what the export would hold if the curator submitted it as it is."""
        listed = studio.task(self.project.studio_id, task_id)
        task = self._kept(studio, listed, task_id)
        assistant, text = self._assistant(task), task.document.text
        start = self._start(studio, listed, task, suggests=assistant.suggests)
        answers = rewriting.read_answers(start.basis.result, self.project.label_config)
        mentions = _mentions(start, assistant.writer, answers)
        tokens, passages = tokenize(text), start.document.passages
        sentences = split_sentences(text, tokens, breaks=[passage.start for passage in passages])
        return {
            "id": task_id,
            "name": self._name(task),
            "text": text,
            "digest": digest(text),
            "passages": [{"start": p.start, "end": p.end, "type": p.type} for p in passages],
            "sentences": [tokens.starts[sentence.start] for sentence in sentences],
            "blind": not assistant.suggests,
            "state": "draft" if start.is_lost else start.state,
            "notice": _LOST * start.is_lost,
            "basis": start.basis.model_dump() | {"seen": asdict(start.basis.seen)},
            "mentions": [mention.model_dump() for mention in mentions],
            "relations": [pair.model_dump() for pair in pairs_of(start.document, mentions)],
            "ranking": assistant.rank(mentions),
            "answers": answers.get(None, {}),
        }

    def save(self, studio: Studio, task_id: int, work: Work) -> None:
        store, project = self.suggester.store, self.project
        # A skip, like Label Studio's own, keeps what was on the screen and counts for nothing.
        result = self._result(self.assistant(task_id, work.digest).document, work)
        change = writer.Change(result, max(work.seconds, 0.1), work.skipped, work.basis.prediction)
        listed = studio.task(project.studio_id, task_id)
        opened, own = work.basis.seen.annotation, self._own(listed, task_id)
        if opened is not None and own and own.id != opened:
            raise writer.Conflict("The task was saved meanwhile, in another tab or in Label Studio.")
        saved = writer.write(store, studio, project, listed, work.basis.seen, change, by=self.curator.id)
        if work.basis.seen.annotation is None:
            with store.write() as session:
                annotations.note_on_page(
                    session, project.id, saved.id, clock=projects.tick(session, project.id)
                )

    def recent(self, studio: Studio) -> list[dict[str, Any]]:
        """The tasks that the curator was last served, on either screen, the newest first."""
        served = dict(reversed(studio.stream_history(self.project.studio_id)[-_RECENT:]))
        with self.suggester.store.read() as session:
            known = tasks.find(session, self.project.id, served)
        return [
            {
                "id": id,
                "name": self._name(known[id]),
                "words": known[id].document.text[:_OPENING_WORDS],
                "done": done,
            }
            for id, done in served.items()
            if id in known
        ]

    def _assistant(self, task: Task) -> Assistant:
        suggests = self.curator.shown.show_collab_predictions and not is_blind(
            task.id, self.project.settings.blind
        )
        return Assistant(self.suggester, self.project, task.document, suggests)

    def _own(self, listed: payloads.Task, task_id: int) -> payloads.Annotation | None:
        with self.suggester.store.read() as session:
            history = revisions.of_tasks(session, self.project.id, [task_id])
        return writer.own_annotation(listed, self.curator.id, history)

    def _start(self, studio: Studio, listed: payloads.Task, task: Task, *, suggests: bool) -> _Start:
        """The first that can be read of the curator's own work, the suggestion, and nothing."""
        own = self._own(listed, task.id)
        draft = writer.own_draft(listed, own)
        state = (
            "draft" if draft else "new" if own is None else "skipped" if own.was_cancelled else "submitted"
        )
        if own:
            writer.record(self.suggester.store, studio, self.project, listed, own)
        blank = Basis(seen=writer.Seen.of(listed, own, draft))
        if source := draft or (own if state == "submitted" else None):
            basis = Basis(seen=blank.seen, result=source.result)
            if found := self._read(listed, task, own, basis):
                return _Start(basis, found[0], None, state)
        starts = [self._suggested(listed, blank), blank] if suggests else [blank]
        basis, found = next((one, read) for one in starts if (read := self._read(listed, task, own, one)))
        return _Start(basis, *found, state, is_lost=source is not None)

    def _kept(self, studio: Studio, listed: payloads.Task, task_id: int) -> Task:
        """The task as Label Studio has it now, stored, so that the page's questions need not bring its text."""
        store, project = self.suggester.store, self.project
        task = writer.read_task(store, studio, project, listed).get(task_id)
        if task is None:
            raise UserError(f"Task {task_id} has no text that this page can show. Skip it in Label Studio.")
        if not task.stored:
            with store.write() as session:
                projects.lock(session, project.id)
                tasks.keep(session, project.id, [task])
        return task

    def _suggested(self, listed: payloads.Task, basis: Basis) -> Basis:
        """The prediction that Label Studio's own screen starts from: the project's version, or else the newest."""
        version = self.curator.shown.model_version
        found = max(listed.predictions, key=lambda p: (p.model_version == version, p.id or 0), default=None)
        if found is None:
            return basis
        result = [
            item if item.get("type") == "relation" else item | {"origin": "prediction"}
            for item in found.result
        ]
        return Basis(seen=basis.seen, result=result, prediction=found.id)

    def _read(
        self, listed: payloads.Task, task: Task, own: payloads.Annotation | None, basis: Basis
    ) -> tuple[Document, dict[str | None, Span]] | None:
        """What a result would be stored as, and the suggested spans behind it by id. None if it cannot be read."""
        annotation = payloads.Annotation(
            id=own.id if own else 0, result=basis.result, updated_at=now(), lead_time=1
        )
        config = parse(self.project.label_config)
        [submission] = submissions(
            self.project, config, [(listed, annotation)], {task.id: task}, "ANNOTATION_UPDATED"
        )
        revision, seen = preview(self.suggester.store, self.project, submission)
        if revision.document is None:
            return None
        shown = seen.document(task.document.text).spans if seen else ()
        return revision.document, {span.id: span for span in shown}

    def _result(self, document: Document, work: Work) -> list[Any]:
        xml, before = self.project.label_config, work.basis.result
        drawn = read_annotation(before, document, parse(xml)).relations
        rules = {} if work.skipped else self.project.schema.relation_rules
        lines = lines_for(work.relations, replace(document, relation_rules=rules), work.mentions, drawn)
        wanted = replace(document, spans=checked(work.mentions, document), relations=tuple(lines))
        answers: dict[str | None, Answers] = {mention.id: mention.answers for mention in work.mentions}
        return rewriting.rewrite(before, wanted, answers | {None: work.answers}, xml)

    def _name(self, task: Task) -> str:
        name = identify(task.document, id_field=self.project.settings.id_field, fallback=None).id
        return f"Task {task.id}" + (f" ({name})" if name else "")


def _mentions(start: _Start, made: MentionWriter, answers: Mapping[str | None, Answers]) -> list[Mention]:
    mentions = [
        made.mention(_as_suggested(span, start.shown or {}), doubting=start.shown is not None)
        for span in sorted(start.document.spans, key=lambda span: (span.start, -span.end))
    ]
    keys = {span.id: own for span, own in keys_by_span(start.document)}
    for mention in mentions:
        for concept in mention.concepts:
            concept.id = counterpart(concept.id, keys.get(mention.id, ()))
        mention.answers = answers.get(mention.id, {})
    return mentions


def _as_suggested(span: Span, shown: dict[str | None, Span]) -> Span:
    """A result keeps neither the model's candidates nor their scores."""
    suggested = shown.get(span.id)
    return replace(span, candidates=suggested.candidates, score=suggested.score) if suggested else span
