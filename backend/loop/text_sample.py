"""A bounded sample of a project's own texts, from its tasks and its pool."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.store import Store, tasks
from backend.store.pool import documents

MOST_TEXTS = 2000  # Of the tasks, and again of the pool.
MOST_CHARACTERS = 3_000_000
_LONGEST_TEXT = 100_000
_BATCH = 50


def sample_texts(store: Store, project: Project) -> list[str]:
    """Each text once, and the same ones for as long as the tasks and the pool stay the same."""
    texts: dict[str, None] = {}
    size = 0
    with store.read() as session:
        in_turn = zip_longest(_of_tasks(session, project.id), _of_pool(session, project.id))
        for text in (text[:_LONGEST_TEXT] for text in chain.from_iterable(in_turn) if text):
            size += len(text) * (text not in texts)
            if size > MOST_CHARACTERS:
                break
            texts[text] = None
    return list(texts)


def _of_tasks(session: Session, project_id: int) -> Iterator[str]:
    ids = sorted(tasks.live_ids(session, project_id, stored_before=now()))
    for batch in batches(Random(0).sample(ids, min(len(ids), MOST_TEXTS)), _BATCH):
        found = tasks.find(session, project_id, batch)
        yield from (found[id].document.text for id in sorted(found))


def _of_pool(session: Session, project_id: int) -> Iterator[str]:
    numbers = list(chain.from_iterable(documents.shards(session, project_id)))
    for batch in batches(Random(0).sample(numbers, min(len(numbers), MOST_TEXTS)), _BATCH):
        found = documents.find(session, project_id, batch)
        yield from (found[number].text for number in sorted(found))
