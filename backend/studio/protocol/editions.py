"""Numbering a model version's suggestions anew when some that were sent are out of date.

With no token, nothing can replace a prediction that Label Studio has stored. It asks again only when the
backend reports a version that the task lacks. It lists every version among a project's settings and filters, and
keeps each one's predictions, so the number goes up only when a waiting task's suggestion would change.
"""

from dataclasses import asdict
from itertools import islice, takewhile
from weakref import WeakKeyDictionary

from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.learning.term_evidence import Term
from backend.domain.projects import Project
from backend.domain.suggestions import Edition
from backend.loop.suggesters.serving import shape_of
from backend.loop.versions.models import serving_settings
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, projects, tasks, taught_terms
from backend.store.mending import guidelines
from backend.store.serving import suggestions
from backend.store.serving.stamps import stamp
from corpora.text.phrases import Phrases

# Label Studio waits only three seconds. Among more tasks than this, some are taken to have the term.
_MOST_SEARCHED = 200
# For each store and project, its last edition with what that was worked out from.
_LAST = WeakKeyDictionary[Store, dict[int, tuple[object, str]]]()


def current_edition(store: Store, project: Project) -> str:
    """The serving version, with `+1`, `+2` and so on once a change has outdated what it sent.

    No model is loaded, and while nothing changes it takes one query.
    """
    basis, last = (stamp(store, project.id), shape_of(project)), _LAST.setdefault(store, {})
    known, name = last.get(project.id, (None, ""))
    if known != basis:
        last[project.id] = basis, (name := _work_out(store, project))
    return name


def _work_out(store: Store, project: Project) -> str:
    vocabularies = project_vocabularies(store, project).key
    with store.read() as session:
        serving, clock = serving_settings(session, project), projects.clock(session, project.id)
        patterns = (one.rule.to_json() for one in guidelines.patterns(session, project.id))
        version = serving.version
        settings = digest([asdict(serving), project.label_config, vocabularies, *patterns])
        last = suggestions.edition(session, project.id, version)
        if last is None:
            number = 0
        elif last.settings != settings:
            number = last.number + bool(suggestions.tasks_sent(session, project.id, version))
        elif swayed := taught_terms.changed_since(session, project.id, last.clock, swayed=True):
            number = last.number + _is_in_sent_task(session, project, version, swayed)
        else:
            return last.name
    with store.write() as session:
        projects.lock(session, project.id)
        if suggestions.edition(session, project.id, version) == last:
            edition = Edition(version, number, settings, clock)
            suggestions.keep_edition(session, project.id, edition)
            return edition.name
    return _work_out(store, project)  # Another request noticed the change first.


def _is_in_sent_task(session: Session, project: Project, version: str, swayed: list[Term]) -> bool:
    """Whether a task that has this version's suggestion, and is still to be annotated, holds one of the terms."""
    shown = takewhile(lambda task: task.suggestion_id, tasks.pool(session, project.id))
    waiting = list(islice(shown, _MOST_SEARCHED + 1))
    if not (waiting and (sent := suggestions.tasks_sent(session, project.id, version))):
        return False
    phrases = Phrases((term.key for term in swayed), any_case=True)
    return len(waiting) > _MOST_SEARCHED or any(
        task.id in sent and any(phrases.find(task.document.text)) for task in waiting
    )
