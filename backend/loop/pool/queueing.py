"""Which of a pool's documents become tasks next, and the claims that keep any from being sent twice."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import timedelta
from math import ceil, log

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.learning.pools import Pool, TaskCounts
from backend.domain.projects import Project
from backend.loop.pool.ranking import sketch
from backend.loop.pool.scoring import Needs
from backend.loop.pool.shortlist import is_growing
from backend.loop.pool.words import OPENING
from backend.store import Store
from backend.store.pool import documents, pools, project_tasks, queued
from backend.store.serving import waiting
from corpora import Document
from corpora.errors import UserError

# A claim holds its place in the queue for this long. After that, other documents are sent in its stead.
_SENDING = timedelta(seconds=15)
# And only after this long, beyond Label Studio's timeout, is it certain that its tasks will not turn up.
_GIVEN_UP = timedelta(seconds=60)
# What is queued can never be withdrawn, so only this share is filled while better documents may be on their way.
_SHARE_AT_ONCE = 0.2
# When only one document in this many is relevant, relevance counts as much as doubt.
_RARE = 30
_COST_OF_MOST_DOUBTED = 0.1


def is_active(project: Project, pool: Pool) -> bool:
    return not project.schema.is_empty and (project.connection is not None or not pool.stopped)


def task_counts(session: Session, project: Project) -> TaskCounts:
    return queued.counts(session, project.id, sending_since=now() - _SENDING)


def is_sending(store: Store, project: Project, count: int) -> bool:
    """Whether this many tasks are on their way to Label Studio."""
    with store.read() as session:
        return 0 < count == queued.count_sending(session, project.id, since=now() - _SENDING)


def room(store: Store, project: Project, needs: Needs) -> int:
    """How many tasks to add now."""
    if all(listed.rank is None for listed in needs.shortlist):
        return 0
    is_early = needs.redraw or needs.stale or is_growing(needs.pool)
    length = ceil(project.settings.queue * (_SHARE_AT_ONCE if is_early else 1))
    with store.read() as session:
        return max(0, length - task_counts(session, project).queued)


def want(store: Store, project: Project, number: int) -> None:
    """Have a document put at the front of the queue, however full that is, and even if its task was once deleted."""
    with store.write() as session:
        pool = pools.get(session, project.id, lock=True)
        if not documents.find(session, project.id, [number]):
            raise UserError("That document is no longer in the pool.")
        if number in queued.deleted(session, project.id):
            queued.release(session, project.id, [number])
        pools.change(session, project.id, wanted=list(dict.fromkeys((*pool.wanted, number))))


def unsent_wanted(store: Store, project: Project) -> list[tuple[int, Document]]:
    with store.read() as session:
        wanted = pools.get(session, project.id).wanted
        unsent = set(wanted) - queued.taken(session, project.id) if wanted else ()
        return list(documents.find(session, project.id, unsent).items())


def settle_wanted(store: Store, project: Project) -> list[int]:
    """Move the wanted documents' tasks ahead, and give them. A document whose claim is open stays wanted."""
    with store.read() as session:
        if not pools.get(session, project.id).wanted:
            return []
    with store.write() as session:
        wanted = pools.get(session, project.id, lock=True).wanted
        sent = queued.tasks_of(session, project.id, wanted)
        left = documents.find(
            session, project.id, set(wanted) - sent.keys() - queued.deleted(session, project.id)
        )
        pools.change(session, project.id, wanted=[number for number in wanted if number in left])
        task_ids = [task_id for own in sent.values() for task_id in own]
        waiting.move_ahead(session, project.id, task_ids)
    return task_ids


def best_first(store: Store, project: Project, needs: Needs) -> Iterator[tuple[int, Document]]:
    """The shortlist's scored documents. Near-copies of tasks come last."""
    seen: set[int] = set()
    copies = []
    for group in batches(_in_order(needs, only_screens=project.schema.only_screens), 20):
        with store.read() as session:
            found = documents.find(session, project.id, group)
            bands = {number: sketch(document.text[:OPENING]) for number, document in found.items()}
            seen |= project_tasks.known_bands(session, project.id, set().union(*bands.values()))
        for number in filter(found.__contains__, group):
            if project.settings.strategy != "random" and seen & bands[number]:
                copies.append((number, found[number]))
            else:
                yield number, found[number]
            seen |= bands[number]
    yield from copies


def _in_order(needs: Needs, *, only_screens: bool = False) -> list[int]:
    """The relevant documents by the model's doubt, and then the others by relevance.

    The rarer the subject, the more junk passes for relevant, and it is junk that a model doubts most. So a
    document's place by relevance then counts too.
    """
    draw, scored = needs.pool.draw, [listed for listed in needs.shortlist if listed.rank is not None]
    if only_screens:  # Their ranks are the model's word on their relevance.
        return [listed.number for listed in sorted(scored, key=lambda listed: listed.rank or 0)]
    rarity = min(1, log(draw.documents / draw.relevant, _RARE)) if draw and draw.relevant else 0
    relevant = [listed for listed in scored if listed.relevant]
    ranks = sorted(listed.rank or 0 for listed in relevant)
    costs = {
        listed.number: place**rarity
        * (bisect_left(ranks, listed.rank or 0) / len(ranks) + _COST_OF_MOST_DOUBTED)
        for place, listed in enumerate(relevant, 1)
    }
    return sorted(costs, key=costs.__getitem__) + [listed.number for listed in scored if not listed.relevant]


def settle_claims(store: Store, project: Project) -> list[int]:
    """Match the open claims with the stored tasks that have their texts, and give those tasks.

    The caller has just stored Label Studio's newest tasks, so an old claim with no match was never sent.
    """
    with store.read() as session:
        claims = queued.open_claims(session, project.id)
        hashes = [text for claim in claims for text in claim.text_hashes]
        found = project_tasks.with_texts(session, project.id, hashes) if hashes else {}
    # Sections such as "Funding" recur in other articles, so the first part decides.
    matched = {c.number: list(map(found.get, c.text_hashes)) for c in claims if c.text_hashes[0] in found}
    too_old = now() - _GIVEN_UP - timedelta(seconds=store.settings.label_studio_timeout)
    unsent = [claim.number for claim in claims if claim.number not in matched and claim.sent_at < too_old]
    if matched or unsent:
        with store.write() as session:
            pools.get(session, project.id, lock=True)
            for number, task_ids in matched.items():
                queued.settle(session, project.id, number, task_ids)
            if unsent:
                queued.release(session, project.id, unsent)
                pools.change(session, project.id, draw=None)
    return [task_id for task_ids in matched.values() for task_id in task_ids if task_id]
