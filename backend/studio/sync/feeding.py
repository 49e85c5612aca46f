"""Topping up a project's queue in Label Studio from its pool.

A document is claimed before it is sent. If no answer is recorded, the next top-up looks for its text among the
newest tasks, so that it is neither lost nor sent twice.
"""

from collections.abc import Iterable

from backend.domain.clock import now
from backend.domain.learning.pools import Claim
from backend.domain.projects import Project
from backend.loop.pool import queueing
from backend.loop.pool.scoring import Needs
from backend.loop.projects import observe
from backend.store import Store, projects, tasks
from backend.store.pool import pools, project_tasks, queued
from backend.studio import reading
from backend.studio.api import Studio
from backend.studio.label_config import parse
from backend.studio.sync import restores
from backend.studio.sync.task_data import Data, task_data
from corpora import Document
from corpora.document import text_hash
from corpora.errors import UserError

_MOST_AT_ONCE = 250  # tasks

# By the number of each document, the data of its tasks.
Chosen = dict[int, list[Data]]


def top_up(store: Store, studio: Studio, project: Project, needs: Needs) -> list[int]:
    """Give the tasks that are new, or moved ahead. The caller sees to it that nobody else tops up this project."""
    project = observe(store, reading.observed_project(studio.same_project(project)))
    after = _store_newest(store, studio, project, _listed_through(store, project))
    new = queueing.settle_claims(store, project)
    room = min(queueing.room(store, project, needs), _MOST_AT_ONCE)
    chosen = _claim(store, project, queueing.unsent_wanted(store, project), _MOST_AT_ONCE)
    best = (one for one in queueing.best_first(store, project, needs) if one[0] not in chosen)
    chosen |= _claim(store, project, best, max(0, room - len(chosen)))
    # Some may have been pushed, or queued after the backup that this database was restored from.
    new += queueing.settle_claims(store, project)
    with store.read() as session:
        still_open = {claim.number for claim in queued.open_claims(session, project.id)}
    unsent = {number: parts for number, parts in chosen.items() if number in still_open}
    new += _send(store, studio, project, unsent, after) if unsent else []
    return sorted({*new, *queueing.settle_wanted(store, project)})


def _claim(store: Store, project: Project, best: Iterable[tuple[int, Document]], room: int) -> Chosen:
    """An article is queued whole, even if its sections overfill the queue."""
    config, chosen = parse(project.label_config), Chosen()
    if any(text.is_url for text in config.texts):
        raise UserError('This project\'s texts are files (valueType="url"), and a pool has only plain texts.')
    for number, document in best if room else ():
        chosen[number] = task_data(project, document)
        if (room := room - len(chosen[number])) <= 0:
            break
    claims = [
        Claim(
            number,
            [text_hash(reading.read_document(data, project, config, None).text) for data in parts],
            now(),
        )
        for number, parts in chosen.items()
    ]
    with store.write() as session:
        pools.get(session, project.id, lock=True)
        return {number: chosen[number] for number in queued.claim(session, project.id, claims)}


def _send(store: Store, studio: Studio, project: Project, chosen: Chosen, after: int) -> list[int]:
    task_ids = studio.add_tasks(project.studio_id, [data for parts in chosen.values() for data in parts])
    # A Label Studio that was restored from a backup gives out lower ids again.
    _store_newest(store, studio, project, min(after, task_ids[0] - 1))
    given = iter(task_ids)
    with store.write() as session:
        projects.lock(session, project.id)
        for number, parts in chosen.items():
            queued.settle(session, project.id, number, [next(given) for _ in parts])
        deleted_at_once = set(task_ids) - tasks.find(session, project.id, task_ids).keys()
        tasks.mark_deleted(session, project.id, deleted_at_once)
    return task_ids


def _listed_through(store: Store, project: Project) -> int:
    with store.read() as session:
        known = pools.get(session, project.id).listed_through
        if known is None and project.synced_at:
            return project_tasks.last_id(session, project.id, stored_before=project.synced_at)
    return known or 0


def _store_newest(store: Store, studio: Studio, project: Project, after: int) -> int:
    """Store the tasks past this id, without their annotations, and give the last id."""
    config, began = parse(project.label_config), now()
    for page in studio.pages(project.studio_id, after=after):
        found = reading.read_tasks(store, project, config, page, studio)
        with store.write() as session:
            projects.lock(session, project.id)
            tasks.keep(session, project.id, [task for task in found.values() if not task.stored])
            tasks.mark_live(session, project.id, found, as_of=began)
        texts = {
            t.id: (found[t.id].document.text, t.created_at) for t in page if t.id in found and t.created_at
        }
        restores.make_room_for_tasks(store, project, texts)
        after = page[-1].id or after
    with store.write() as session:
        pools.change(session, project.id, listed_through=after)
    return after
