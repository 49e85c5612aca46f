"""What a submission would be stored as, for a page that shows work as the export will hold it."""

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.corrections.recording import Submission, _interpreted, _opened_vocabularies
from backend.store import Store, revisions


def preview(store: Store, project: Project, submission: Submission) -> tuple[Revision, Suggestion | None]:
    """The revision, and the suggestion that it is a correction of. Nothing is stored."""
    vocabularies, new = _opened_vocabularies(store, project, [submission]), submission.revision
    with store.read() as session:
        earlier = revisions.history(session, project.id, new.annotation_id)
        return _interpreted(session, project, submission, new, earlier, vocabularies)
