"""Forgetting the suggestions that Label Studio never got, or has long since replaced."""

from collections.abc import Sequence
from datetime import timedelta

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.store import Store, projects
from backend.store.serving import unused_suggestions
from backend.studio import payloads
from backend.studio.results import carried_suggestion

# A task may have been left open in a browser, with no draft as yet, over a long weekend.
KEPT_FOR = timedelta(days=7)


def prune_suggestions(store: Store, project: Project, page: Sequence[payloads.Task]) -> None:
    """A task with a draft or an annotation keeps all of its own, since the curator may have seen any of them."""
    untouched = [task for task in page if not (task.drafts or task.annotations)]
    held = {carried_suggestion(stored.result) for task in untouched for stored in task.predictions}
    task_ids = [task.id or 0 for task in untouched]
    with store.read() as session:
        found = unused_suggestions.on_untouched_tasks(session, project.id, task_ids)
    if all((is_latest or id in held) and not since for id, (is_latest, since) in found.items()):
        return
    with store.write() as session:
        projects.lock(session, project.id)
        found = unused_suggestions.on_untouched_tasks(session, project.id, task_ids)
        unused = {id: since for id, (is_latest, since) in found.items() if not (is_latest or id in held)}
        back = [id for id, (_, since) in found.items() if since and id not in unused]
        expired = [id for id, since in unused.items() if since and since < now() - KEPT_FOR]
        unused_suggestions.mark(session, project.id, back, unused=False)
        unused_suggestions.mark(session, project.id, [id for id in unused if not unused[id]], unused=True)
        unused_suggestions.remove(session, project.id, expired)
