"""The tasks of a large project that curators will see soon. Only their stored predictions are kept fresh.

Label Studio replaces predictions one at a time, so after a promotion the others keep their old scores. A newer model
is surer, and its true scores would put every fresh task behind the stale ones. The best of the rescored tasks are
therefore moved ahead: their scores are divided by a thousand.
"""

from backend.domain.projects import Project
from backend.loop.suggesters.serving import SuggestionService
from backend.store import projects, tasks
from backend.store.serving import waiting

# A project with more waiting tasks than this is large.
LARGE = 500
FRONT = 60
# How many tasks the network reads again in order to choose the next ones for the front.
CANDIDATES = 300
# Curators who click rows in the Data Manager work from its first page.
FIRST_ROWS = 30


def seen_soon(suggester: SuggestionService, project: Project) -> set[int] | None:
    """Top up the front, and give the tasks to keep fresh. In a project that is not large, None stands for all."""
    with suggester.store.read() as session:
        if not waiting.exceeds(session, project.id, LARGE):
            return None
        ahead = waiting.ahead(session, project.id)
    if len(ahead) <= FRONT // 2:
        ahead += _move_ahead(suggester, project, FRONT - len(ahead))
    with suggester.store.read() as session:
        # A few tasks that the lead has asked for are not yet a front.
        best = () if len(ahead) > FRONT // 2 else waiting.first_by_score(session, project.id, FRONT)
        return {*ahead, *best, *waiting.first_by_id(session, project.id, FIRST_ROWS)}


def _move_ahead(suggester: SuggestionService, project: Project, count: int) -> list[int]:
    """Nothing moves while Label Studio's own order is still the true one."""
    with suggester.store.read() as session:
        scores = waiting.best_candidates(session, project.id, CANDIDATES)
        candidates = list(tasks.find(session, project.id, scores).values())
    ranks = suggester.ranks(project, candidates)
    with suggester.store.write() as session:
        projects.lock(session, project.id)
        waiting.note_unsent(session, project.id, {t: rank for t, rank in ranks.items() if rank != scores[t]})
        if not waiting.has_unsent(session, project.id):
            return []
        chosen = sorted(ranks, key=lambda task_id: (ranks[task_id], task_id))[:count]
        waiting.move_ahead(session, project.id, chosen)
    return chosen
