"""A sync, and the rescoring that it finds to be needed, cut into shares that any worker can take."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.jobs.leases import holding
from backend.loop.projects import note_problem, reload
from backend.loop.suggesters.serving import SuggestionService
from backend.store import Store, projects
from backend.studio import payloads
from backend.studio.api import Studio, StudioError
from backend.studio.sync import refresh
from backend.studio.sync.front import seen_soon
from backend.studio.sync.pruning import prune_suggestions
from backend.studio.sync.pulling import Pulled, look_up, pull
from corpora.progress import Progress, silent

# A share is a fixed range of task ids, so that two plans made at once contend for the same leases.
_SHARE = 5000


def sync(
    suggester: SuggestionService, studio: Studio, project: Project, *, progress: Progress = silent
) -> tuple[Pulled, list[list[int]]]:
    """Pull the project's work, and return the shares of tasks whose predictions are stale."""
    shares: dict[int, list[int]] = defaultdict(list)

    @cache
    def renewed_front() -> set[int] | None:
        """Listing a large project takes minutes, so its front is renewed as soon as it is known to be the same one."""
        current = reload(suggester.store, project.id)
        if soon := seen_soon(suggester, current) if current.connection else None:
            refresh.renew(suggester, studio, current, soon)
        return soon

    def collect(current: Project, page: Sequence[payloads.Task], readable: dict[int, Task]) -> None:
        prune_suggestions(suggester.store, current, page)
        for task_id in refresh.stale(suggester, current, page, readable, renewed_front()):
            shares[task_id // _SHARE].append(task_id)

    pulled = pull(suggester.store, studio, project, watcher=collect, progress=progress)
    if not shares:
        note_problem(suggester.store, reload(suggester.store, project.id), "predictions", None)
    return pulled, list(shares.values())


def rescore(
    suggester: SuggestionService,
    studio: Studio,
    project_id: int,
    share: Sequence[int],
    *,
    progress: Progress = silent,
) -> None:
    store = suggester.store
    with holding(store, f"rescore:{project_id}:{share[0] // _SHARE}", wait=True):
        project = reload(store, project_id)
        try:
            refresh.rescore(suggester, studio, project, share, progress=progress)
        except StudioError as error:
            note_problem(store, project, "predictions", f"Stored predictions could not be refreshed. {error}")
            raise
        note_problem(store, project, "predictions", None)


def sync_and_rescore(
    suggester: SuggestionService, studio: Studio, project: Project, *, progress: Progress = silent
) -> Pulled:
    """Both steps in this process, for a command that should not depend on a worker."""
    pulled, shares = sync(suggester, studio, project, progress=progress)
    rescore_all(suggester, studio, project, shares, progress=progress)
    return pulled


def rescore_all(
    suggester: SuggestionService,
    studio: Studio,
    project: Project,
    shares: Sequence[Sequence[int]],
    *,
    progress: Progress = silent,
) -> None:
    before, total = 0, sum(map(len, shares))

    def overall(stage: str, done: int, _: int | None) -> None:
        progress(stage, before + done, total)

    for share in shares:
        rescore(suggester, studio, project.id, share, progress=overall)
        before += len(share)


def sync_projects(
    store: Store, studio_id: int | None, *, progress: Progress = silent
) -> tuple[list[Pulled], list[str]]:
    """Sync one project or all that are known, and return the failures too: one does not stop the others."""
    suggester, pulled, failures = SuggestionService(store), [], []
    with Studio(store.settings) as studio:
        with store.read() as session:
            known = projects.all_projects(session)
        for project in known if studio_id is None else [look_up(store, studio, studio_id)]:
            try:
                pulled.append(sync_and_rescore(suggester, studio, project, progress=progress))
            except StudioError as error:
                failures.append(f"Project {project.studio_id}: {error}")
    return pulled, failures


def refresh_now(store: Store, project: Project, *, progress: Progress = silent) -> str | None:
    """Bring a connected project's predictions up to date after a change of model, or say why they are not."""
    if project.connection is None:
        return None
    try:
        with Studio(store.settings) as studio:
            sync_and_rescore(SuggestionService(store), studio, project, progress=progress)
    except StudioError as error:
        return f"Stored predictions were not refreshed; a worker will try again. {error}"
    return None
