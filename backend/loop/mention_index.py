"""Keeping the index of mentions true to the gold.

The store notes each task whose revisions or decisions are written. `changing_gold` indexes those again before it
commits. What is too much for one transaction stays noted, and `reading_index` catches up on it first.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from operator import attrgetter

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.gold.mention_index import IndexedTask, Treatment, index_key, index_term, word_code
from backend.domain.projects import Project
from backend.loop.gold.resolving import ResolvedTask, gold_of
from backend.store import Store, mention_index, projects
from backend.store.fact_index import parts
from corpora import Document, Span
from corpora.concepts import verdict_set
from corpora.progress import Progress, silent
from corpora.text.tokens import split_words, tokenize

log = logging.getLogger(__name__)

# Few enough that a transaction never keeps a webhook waiting for long.
_BATCH = 50
# All in a project's own row on which the gold's mentions and relations depend.
_OF_THE_GOLD = attrgetter("settings.gold_rule", "settings.renames", "schema.relation_rules")


@contextmanager
def changing_gold(store: Store, project: Project) -> Iterator[Session]:
    """A transaction for which the project's other writers wait, and with which the index is committed."""
    with store.write() as session:
        projects.lock(session, project.id)
        yield session
        session.flush()
        try:
            with session.begin_nested():
                _index(session, project.id, sorted(mention_index.outdated_here(session, project.id)))
        except Exception:  # A curator's work is stored whatever goes wrong here, and its task stays noted.
            log.exception("The mentions of project %s could not be indexed.", project.studio_id)


def follow_settings(session: Session, before: Project, project: Project) -> None:
    """Call it in the transaction that changes a project's settings or its config."""
    if _OF_THE_GOLD(before) != _OF_THE_GOLD(project):
        mention_index.outdate_all(session, project.id)
        _index(session, project.id, mention_index.outdated(session, project.id, _BATCH))


@contextmanager
def reading_index(store: Store, project: Project) -> Iterator[Session]:
    """A session in which the index is current. This may have to write, so call it outside any transaction."""
    for _ in _catching_up(store, project.id):
        pass
    with store.read() as session:
        yield session


def catch_up(store: Store, progress: Progress = silent) -> None:
    """Index every project's outdated tasks. It can be interrupted, or shared by several processes."""
    with store.read() as session:
        behind = mention_index.count_outdated(session)
    done = 0
    for count in (count for project_id in behind for count in _catching_up(store, project_id)):
        progress("Indexing mentions", done := done + count, sum(behind.values()))


def shared_gold(store: Store, project: Project) -> list[ResolvedTask]:
    """The tasks on which the work of several curators counts."""
    with reading_index(store, project) as session:
        return list(gold_of(session, project, mention_index.shared_tasks(session, project.id)))


def treatments_of(document: Document, span: Span) -> list[Treatment]:
    term, label = index_term(document.text[span.start : span.end]), index_key(span.label)
    return [Treatment(term, label, index_key(concept)) for concept in verdict_set(span) or [""]]


def _catching_up(store: Store, project_id: int) -> Iterator[int]:
    while True:
        with store.read() as session:
            if not mention_index.outdated(session, project_id, 1):
                return
        with store.write() as session:
            projects.lock(session, project_id)
            _index(session, project_id, task_ids := mention_index.outdated(session, project_id, _BATCH))
        yield len(task_ids)


def _index(session: Session, project_id: int, task_ids: Collection[int]) -> None:
    for batch in batches(task_ids, _BATCH):
        tasks = gold_of(session, projects.get(session, project_id), batch)
        gold = {task.task_id: _indexed(task, task.document) for task in tasks if task.document}
        mention_index.put(session, project_id, batch, gold)
        parts.outdate(session, project_id, batch)


def _indexed(task: ResolvedTask, document: Document) -> IndexedTask:
    return IndexedTask(
        mentions=Counter(one for span in document.spans for one in treatments_of(document, span)),
        words=_words(document),
        # Annotations without an author count as the work of so many curators.
        curators=frozenset(index_key(one.author or f"#{n}") for n, one in enumerate(task.opinions)),
    )


def _words(document: Document) -> dict[int, bool]:
    """A mention may cut a word of the text, so its own words are among them."""
    text, tokens, is_marked = document.text, tokenize(document.text), bytearray(len(document.text))
    marked = set(tokens.words)
    for span in document.spans:
        is_marked[span.start : span.end] = b"\1" * (span.end - span.start)
        marked.update(split_words(text[span.start : span.end]))
    places = zip(tokens.words, tokens.starts, tokens.ends, strict=True)
    unmarked = {word for word, start, end in places if is_marked.find(1, start, end) < 0}
    codes = {word_code(word): False for word in marked if word.isalnum()}
    return codes | {word_code(word): True for word in unmarked if word.isalnum()}
