"""Which suggestion a curator had on the screen."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.store.serving import suggestions

_CLOCK_SKEW = timedelta(seconds=30)


def suggestion_seen(
    session: Session,
    project_id: int,
    new: Revision,
    earlier: Sequence[Revision],
    prefilled_at: datetime | None,
) -> Suggestion | None:
    """With every suggested span removed, no region is left to say.

    Of the suggestions that can then have been on the screen, it is the one whose spans all of them have, or else
    the last one sent before the task was opened.
    """
    text = digest(new.document.text) if new.document else ""
    sent = [s for s in suggestions.for_task(session, project_id, new.task_id) if s.text_digest == text]
    for named in (new.suggestion_id, *(revision.suggestion_id for revision in earlier)):
        for suggestion in sent:
            if suggestion.id == named:
                return suggestion
    if new.seconds and sent and all(suggestion.blind for suggestion in sent):
        return sent[-1]
    if prefilled_at is None or not sent:
        return None
    opened, saved = prefilled_at, new.created_at or new.made_at
    before = [s for s in sent if s.sent_at and s.sent_at < opened - _CLOCK_SKEW]
    meanwhile = [s for s in sent[len(before) :] if s.sent_at and s.sent_at < saved + _CLOCK_SKEW]
    possible = (before[-1:] + meanwhile) or sent
    places = [{(span.start, span.end, span.label) for span in s.spans} for s in possible]
    common = set.intersection(*places)
    if common in places:
        return possible[places.index(common)]
    return next((s for s in reversed(possible) if s.sent_at and s.sent_at < opened), None)


def suggestion_named(session: Session, project_id: int, new: Revision) -> Suggestion | None:
    """The one that the revision's regions came from, even if the task's text has been edited since."""
    if new.suggestion_id is None:
        return None
    return suggestions.find(session, project_id, [new.suggestion_id]).get(new.suggestion_id)
