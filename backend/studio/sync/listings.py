"""Holding the stored annotations against a listing of a project, to find what was deleted, is back, or was lost."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.revisions import SET_ASIDE, AnnotationState, Loss
from backend.loop.intake import standing
from backend.loop.intake.recording import BATCH, delete_tasks
from backend.loop.mention_index import changing_gold
from backend.store import Store, annotations, projects, tasks
from backend.studio.sync import restores


@dataclass(slots=True)
class Listing:
    """What Label Studio had at `as_of` or later. It is `live` if it was fetched just now, not read from a file."""

    as_of: datetime
    live: bool
    whole: bool
    # When each task was last changed, and each annotation's task and time of saving.
    tasks: dict[int, datetime | None] = field(default_factory=dict)
    annotations: dict[int, tuple[int, datetime]] = field(default_factory=dict)
    tasks_created_at: list[datetime] = field(default_factory=list)

    def saved_at(self, state: AnnotationState) -> datetime | None:
        """The time of the listed state of this annotation, if it is listed."""
        task_id, saved_at = self.annotations.get(state.id, (None, None))
        return saved_at if task_id == state.task_id else None

    def predates(self, state: AnnotationState) -> bool:
        """Each time is compared with one from the same clock: ours if live, and else Label Studio's."""
        time = state.stored_at if self.live else state.made_at
        return time is None or time > self.as_of

    def shows_restore(self, state: AnnotationState) -> bool:
        """Whether time has gone backwards for a stored annotation. A deletion moves its task's time forwards."""
        if saved_at := self.saved_at(state):
            return state.made_at is not None and saved_at < state.made_at
        then, listed = state.task_updated_at, self.tasks.get(state.task_id or 0)
        return state.id in self.annotations or bool(self.live and then and listed and listed < then)

    def could_have_lost(self, missing: Iterable[AnnotationState]) -> Iterator[AnnotationState]:
        """Those that a backup from before their task would lack.

        Such a backup has no later task, and nothing from the time between that task's creation and the work.
        """
        times = sorted([*self.tasks_created_at, *(saved_at for _, saved_at in self.annotations.values())])
        newest = max(self.tasks, default=0)
        for state in missing if self.live else ():
            since, until = state.task_created_at or state.made_at, state.made_at
            is_later = (state.task_id or 0) > newest
            if is_later and since and until and bisect_right(times, since) >= bisect_right(times, until):
                yield state


@dataclass(frozen=True, slots=True)
class Differences:
    """`newer` annotations were saved after the listing was made. `found` ones are no longer lost.

    The `doubted` ones are among the deleted, but a restore would explain their absence as well.
    """

    deleted: tuple[AnnotationState, ...]
    doubted: frozenset[AnnotationState]
    newer: tuple[AnnotationState, ...]
    returned: tuple[AnnotationState, ...]
    lost: tuple[AnnotationState, ...]
    found: tuple[AnnotationState, ...]
    deleted_tasks: frozenset[int]

    def as_restore(self) -> "Differences":
        return replace(self, deleted=(), doubted=frozenset(), lost=self.deleted)


def compare(store: Store, project: Project, listing: Listing) -> Differences:
    with store.read() as session:
        stored = [s for s in annotations.every(session, project.id) if s.id < SET_ASIDE and s.revision_id]
        known = tasks.live_ids(session, project.id, stored_before=listing.as_of) if listing.live else set()
    listed = [state for state in stored if listing.saved_at(state)]
    absent = [
        state
        for state in stored
        if listing.whole and not (listing.saved_at(state) or state.deleted_at or state.lost == "annotation")
    ]
    missing = tuple(state for state in absent if not listing.predates(state))
    undone = tuple(
        state
        for state in listed
        if not (state.lost == "edit" or state.deleted_at or listing.predates(state))
        and listing.shows_restore(state)
    )
    restored = bool(undone) or any(map(listing.shows_restore, missing))
    return Differences(
        deleted=() if restored else missing,
        doubted=frozenset(() if restored else listing.could_have_lost(missing)),
        newer=tuple(s for s in stored if listing.whole and not s.deleted_at and listing.predates(s)),
        returned=tuple(s for s in listed if s.gone_since and s.gone_since <= listing.as_of),
        lost=undone + missing if restored else (),
        found=tuple(s for s in listed if s.lost and listing.live and listing.saved_at(s) == s.made_at),
        # An export may leave out the tasks that have no annotations.
        deleted_tasks=frozenset(known - listing.tasks.keys()),
    )


def lacks_only_the_newest(listing: Listing, differences: Differences) -> bool:
    """Whether all that is missing went with the newest tasks, while older ones are left."""
    made = [state.made_at for state in differences.doubted if state.made_at]
    if not made or len(made) < len(differences.deleted):
        return False
    # Ids rise with time, so this many of the lowest belong to tasks from before the missing work.
    first = min(made)
    older = sorted(listing.tasks)[: sum(created < first for created in listing.tasks_created_at)]
    return bool(older) and all(id > older[-1] for id in differences.deleted_tasks)


def apply(store: Store, project: Project, listing: Listing, differences: Differences) -> None:
    for session, state in _unchanged(store, project, differences.returned + differences.found):
        standing.keep(session, project.id, state, lost="edit" if listing.shows_restore(state) else None)
    for session, state in _unchanged(store, project, differences.lost):
        loss: Loss = "edit" if listing.saved_at(state) else "annotation"
        standing.keep(session, project.id, state, lost=loss)
        standing.retire_redone(session, project.id, state.task_id or 0)
    for session, state in _unchanged(store, project, differences.deleted):
        doubt: Loss | None = "possible" if state in differences.doubted else None
        standing.delete(session, project.id, state, missed_at=listing.as_of, lost=doubt)
    delete_tasks(store, project, differences.deleted_tasks, with_annotations=False)
    with store.write() as session:
        tasks.mark_live(session, project.id, listing.tasks, as_of=listing.as_of)
        reported = projects.get(session, project.id, lock=True).reported_annotations
        if reported and not listing.live:  # That count may be from before the deletions.
            projects.change(
                session, project.id, reported_annotations=max(0, reported - len(differences.deleted))
            )
        if differences.lost:
            restores.note_restore(session, project.id)


def _unchanged(
    store: Store, project: Project, states: Iterable[AnnotationState]
) -> Iterator[tuple[Session, AnnotationState]]:
    """Each annotation within a transaction, unless a webhook has brought newer word of it meanwhile."""
    for batch in batches(states, BATCH):
        with changing_gold(store, project) as session:
            for state in batch:
                if annotations.get(session, project.id, state.id) == state:
                    yield session, state
