"""The data of the tasks that a document becomes, and which of them a project already has."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.sections import section_of
from backend.loop.articles.cutting import as_tasks
from backend.loop.articles.places import moved_span
from backend.loop.suggesters.from_file import SUGGESTED, suggestion_record
from backend.studio import payloads
from backend.studio.label_config import parse
from corpora import Document, Span
from corpora.errors import UserError
from corpora.formats.articles.meta import FULL_TEXT
from corpora.formats.label_studio.tasks import identify, read_data, write_data
from corpora.relations import concept_relations

Data = dict[str, Any]


def task_data(project: Project, document: Document, *, as_suggestions: bool = False) -> list[Data]:
    """The data of the document's one task, or of one for each of its sections."""
    keys = parse(project.label_config).keys
    if as_suggestions:
        # Once it is cut, a relation's spans may lie in another section than the one that can show it.
        document = replace(document, relations=tuple(concept_relations(document).pairs.values()))
    # A screen with several texts shares the passages out among them, and has no place for a section.
    tasks = as_tasks(document, project.settings.cut_at) if len(keys) == 1 else [document]
    written = [write_data(task, keys, id_field=project.settings.id_field) for task in tasks]
    if as_suggestions:
        for task, data in zip(tasks, written, strict=True):
            shown = read_data(data, keys)
            if spans := _spans_in(shown, task):
                data[SUGGESTED] = suggestion_record(replace(task, text=shown.text, spans=spans))
    # pandas writes NaN for an empty cell, and JSON, as Label Studio takes it, has no such number.
    plain: list[Data] = json.loads(json.dumps(written), parse_constant=lambda _: None)
    return plain


def _spans_in(shown: Document, task: Document) -> tuple[Span, ...]:
    """Several texts are read back with one space between them, whatever the file had there."""
    if shown.text == task.text:
        return task.spans
    spans, at = [], 0
    for passage in shown.passages:
        at = task.text.index(shown.text[passage.start : passage.end], at)
        end = at + passage.end - passage.start
        spans += [moved_span(s, passage.start - at) for s in task.spans if at <= s.start and s.end <= end]
        at = end
    return tuple(spans)


@dataclass(frozen=True, slots=True)
class HeldTask:
    """`id` is None for a task that is only about to be added."""

    id: int | None = None
    is_started: bool = False
    suggested: str = ""


class HeldTasks:
    """A project's tasks by document id and text. An article is one document, however it was cut."""

    def __init__(self, project: Project, listed: Iterable[payloads.Task]) -> None:
        self._keys, self._id_field = parse(project.label_config).keys, project.settings.id_field
        # By id, then by text, then by the number of sections and the number of this one.
        self._held: dict[str | None, dict[str, dict[tuple[int, int], HeldTask]]] = {}
        self.full_texts: set[str | None] = set()
        for task in listed:
            if isinstance(task.data, dict):
                self.add(task.data, HeldTask(task.id, task.is_annotated, digest(task.data.get(SUGGESTED))))

    def add(self, data: Data, task: HeldTask) -> HeldTask | None:
        """Note the task, or give the one that already stands for it."""
        try:
            document = identify(read_data(data, self._keys), id_field=self._id_field, fallback=None)
        except UserError:
            return None
        section = section_of(document)
        place = (section.count, section.number) if section else (1, 1)
        text = section.article if section else digest(document.text)
        parts = self._held.setdefault(document.id, {}).setdefault(text, {})
        if place in parts:
            return parts[place]
        if any(count != place[0] for count, _ in parts):
            return HeldTask()
        parts[place] = task
        if document.meta.get(FULL_TEXT):
            self.full_texts.add(document.id)
        return None

    def whole(self, ids: Sequence[str]) -> set[str]:
        """The ids of the documents that have all their tasks."""
        return {
            id
            for id in ids
            for parts in self._held.get(id, {}).values()
            if any(count == len(parts) for count, _ in parts)
        }
