"""The few hundred documents of a pool from which the queue is filled, and which alone are kept freshly scored.

The documents that a model is least sure of are often a pool's junk, so relevance chooses first. One worker judges
that for a million documents in seconds, which is less than sharing it out would cost.
"""

from collections.abc import Iterator
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.learning.pools import Draw, Pool, Shortlisted
from backend.domain.projects import Project
from backend.loop.gold.resolving import gold_of
from backend.loop.pool.relevance import Relevance, Scores, learn
from backend.loop.pool.words import pack, unpack
from backend.store import Store, projects, tasks
from backend.store.pool import documents, pools, project_tasks, queued, scores

_LENGTH = 500
# With fewer relevant documents than this, the next most relevant ones are listed too.
_LEAST_LENGTH = 100
_TASKS_LEARNED_FROM = 300  # the latest annotated ones, and as many skipped ones
_SAMPLE = 500
_SHARDS_AT_ONCE = 50
# A large project is not learned again for every task, but when its work has grown by this share.
_NEW_WORK = 0.05


def is_growing(pool: Pool) -> bool:
    return pool.growing_until is not None and now() < pool.growing_until


def is_outdated(project: Project, pool: Pool, *, left: int, is_being_scored: bool) -> bool:
    """`left` documents of the shortlist have not been queued. While a count rises, only a doubling matters."""
    if (draw := pool.draw) is None:
        return pool.documents > 0

    def has_changed(count: int, drawn: int, is_rising: bool) -> bool:
        return count > 2 * drawn if is_rising else count != drawn

    return (
        has_changed(pool.documents, draw.documents, is_growing(pool))
        or has_changed(pool.shards_scored, draw.shards_scored, is_being_scored)
        or project.clock - draw.clock >= max(1, _NEW_WORK * draw.finished)
        or _by_relevance(project) != draw.by_relevance
        or project.settings.queue > draw.queue
        or 2 * left < draw.listed
    )


def redraw(store: Store, project: Project) -> None:
    """Read the words of the whole pool, and list its most promising documents. No network is run."""
    with store.read() as session:
        pool, clock = pools.get(session, project.id), projects.clock(session, project.id)
        shards = [shard for shard in documents.shards(session, project.id) if shard.stop <= pool.next_number]
        finished, taken = _finished(session, project), queued.taken(session, project.id)
        ranks = np.full(pool.next_number, np.nan, np.float32)
        for number, rank in scores.every(session, project.id):
            ranks[number : number + 1] = rank
    waiting = np.zeros(pool.next_number, bool)
    for shard in shards:
        waiting[shard.start : shard.stop] = True
    waiting[[number for number in taken if number < len(waiting)]] = False
    # Arbitrary but stable, so that what has been scored stays listed.
    relevance = np.random.default_rng(project.id).random(len(waiting), np.float32)
    relevant = waiting
    sample = _sample(waiting) if finished and _by_relevance(project) else []
    if sample and (learned := _learn(store, project, finished, sample)):
        for start, found in _sift(store, project, shards, learned):
            relevance[start : start + len(found)] = found
        relevance[sample[: len(learned.of_sample)]] = learned.of_sample
        if not project.schema.only_screens:  # There the model's own ranks say what is relevant.
            relevant = waiting & (relevance >= learned.bar)
    listed = _choose(waiting, relevant, relevance, ranks, project.settings.queue)
    draw = Draw(
        documents=pool.documents,
        shards_scored=pool.shards_scored,
        clock=clock,
        finished=len(finished),
        queue=project.settings.queue,
        by_relevance=_by_relevance(project),
        listed=len(listed),
        relevant=int(relevant.sum()) if relevant is not waiting else None,
    )
    with store.write() as session:
        pools.get(session, project.id, lock=True)
        scores.replace_shortlist(session, project.id, listed)
        pools.change(session, project.id, draw=draw)


def _finished(session: Session, project: Project) -> list[tuple[int, bool]]:
    """The latest first, each with whether it is off the subject: skipped, or screened as not relevant."""
    finished = project_tasks.finished(session, project.id)
    if not (screening := project.schema.screening):
        return finished
    gold = gold_of(session, project, sorted(task_id for task_id, _ in finished))
    excluded = {task.task_id for task in gold if task.document and screening.verdict(task.document) is False}
    return [(task_id, is_skipped or task_id in excluded) for task_id, is_skipped in finished]


def _by_relevance(project: Project) -> bool:
    """Whoever asks for a random order wants a fair sample of the pool."""
    return project.settings.strategy != "random"


def _sample(waiting: NDArray[np.bool_]) -> list[int]:
    """Documents from all over the pool, in order."""
    numbers = np.flatnonzero(waiting)
    return [int(number) for number in numbers[:: -(-len(numbers) // _SAMPLE) or 1]]


def _learn(
    store: Store, project: Project, finished: list[tuple[int, bool]], sample: list[int]
) -> Relevance | None:
    examples = []
    with store.read() as session:
        for kind in (False, True):
            latest = [task_id for task_id, skipped in finished if skipped == kind][:_TASKS_LEARNED_FROM]
            examples.append([task.document for task in tasks.find(session, project.id, latest).values()])
        found = documents.find(session, project.id, sample)
        examples.append([found[number] for number in sample if number in found])
    return learn(*(unpack(pack(document.text for document in group)) for group in examples))


def _sift(
    store: Store, project: Project, shards: list[range], learned: Relevance
) -> Iterator[tuple[int, Scores]]:
    for group in batches(shards, _SHARDS_AT_ONCE):
        with store.read() as session:
            packed = list(documents.words(session, project.id, [shard.start for shard in group]))
        yield from ((start, learned.scores(unpack(words))) for start, words in packed)


def _choose(
    waiting: NDArray[np.bool_], relevant: NDArray[np.bool_], relevance: Scores, ranks: Scores, queue: int
) -> list[Shortlisted]:
    """By relevance: the most relevant, the most relevant that no model has seen, and those that one doubted most."""
    length, unscored = max(_LENGTH, 2 * queue), np.isnan(ranks)

    def lowest(values: Scores, among: NDArray[np.bool_], count: int) -> list[int]:
        numbers = np.flatnonzero(among)
        return [int(number) for number in numbers[np.argsort(values[numbers], kind="stable")[:count]]]

    turns = zip_longest(
        lowest(-relevance, relevant, length),
        lowest(-relevance, relevant & unscored, length),
        lowest(ranks, relevant & ~unscored, length),
    )
    numbers = list(dict.fromkeys(number for number in chain.from_iterable(turns) if number is not None))[
        :length
    ]
    numbers.sort(key=lambda number: -relevance[number])
    numbers += lowest(-relevance, waiting & ~relevant, max(0, max(_LEAST_LENGTH, 2 * queue) - len(numbers)))
    return [Shortlisted(number, place, bool(relevant[number])) for place, number in enumerate(numbers)]
