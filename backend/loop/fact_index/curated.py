"""Keeping the curated facts true to the gold.

The index of mentions notes each task whose gold it has seen change. Its facts are read later, by a worker or by
the next reader, since their names need vocabularies, which a webhook should not wait for.
"""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.gold.fact_index import DonePart, HeldFact
from backend.domain.gold.mention_index import index_key
from backend.domain.projects import Project
from backend.domain.sections import section_of
from backend.loop import mention_index
from backend.loop.fact_index import standing
from backend.loop.gold.resolving import gold_of
from backend.loop.pool.papers import as_task
from backend.loop.vocabularies import ProjectVocabularies, project_vocabularies
from backend.store import Store, projects
from backend.store.fact_index import parts
from backend.store.pool import documents, queued
from corpora import Document
from corpora.facts import Names, facts_of
from corpora.formats.articles.meta import FULL_TEXT, PMCID

# Few enough that a transaction never keeps a webhook waiting for long.
_BATCH = 50


def catch_up(store: Store, project: Project) -> None:
    """This may have to write, so call it outside any transaction."""
    while True:
        # Two readers who went by different settings would undo each other's work for ever.
        with mention_index.reading_index(store, project) as session:
            project = projects.get(session, project.id)
            vocabularies, schema = project_vocabularies(store, project), project.schema
            basis = digest(
                [vocabularies.key, bool(schema.relation_types), schema.choices, project.settings.id_field]
            )
            if not parts.outdated(session, project.id, basis, 1):
                return
        names = names_of(project, vocabularies)
        with store.write() as session:
            present = projects.get(session, project.id, lock=True)
            _index(session, present, parts.outdated(session, project.id, basis, _BATCH), names, basis)


def names_of(project: Project, vocabularies: ProjectVocabularies) -> Names:
    """It opens the vocabularies at once, so that the names can be asked for within a transaction."""
    opened = {label: vocabularies.of(label) for label in project.label_names}
    return lambda label, id: opened[label].name(id) if label in opened else ""


def _index(session: Session, project: Project, task_ids: Sequence[int], names: Names, basis: str) -> None:
    numbers = queued.numbers_of(session, project.id, task_ids)
    pooled = documents.find(session, project.id, set(numbers.values()))
    done, found = dict[int, DonePart](), {id: list[HeldFact]() for id in task_ids}
    for task in gold_of(session, project, task_ids):
        if document := task.document:
            # The pool's own copy says which paper it is, even if somebody has edited the task.
            sent = as_task(project, pooled.get(numbers.get(task.task_id, -1), document))
            part = done[task.task_id] = _part(document, sent if sent.id in (None, document.id) else document)
            own = facts_of(
                document, concepts=not project.schema.relation_types, source="curated", names=names
            )
            found[task.task_id] = [HeldFact(part.paper, part.start, fact) for fact in own]
    papers = parts.papers_of(session, project.id, task_ids) | {part.paper for part in done.values()}
    parts.put(session, project.id, task_ids, done, basis)
    standing.put(session, project.id, found, papers, predicted=False)


def _part(document: Document, whole: Document) -> DonePart:
    """An abstract is the opening of its full text."""
    section = section_of(document)
    start, is_last = (section.start, section.number == section.count) if section else (0, True)
    is_abstract = whole.meta.get(PMCID) and not whole.meta.get(FULL_TEXT)
    stop = None if is_last and not is_abstract else start + len(document.text)
    return DonePart(standing.paper_of(whole), index_key(document.id or ""), start, stop)
