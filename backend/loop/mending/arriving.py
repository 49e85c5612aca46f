"""Recognising a mend's own work when Label Studio reports it, by its webhook, its reply or a sync."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.mends import Mending, Step
from backend.domain.revisions import Revision
from backend.loop.intake.relations import still_lost
from backend.loop.layers.opinions import marked
from backend.loop.mending.patching import patch
from backend.store import revisions
from backend.store.mending import mends
from corpora.document import Relation
from corpora.relations import TypedPair


def as_mended(session: Session, project_id: int, new: Revision, result: Sequence[Any]) -> Revision | None:
    """If a mend wrote this result: the revision that it was made on, with just its patches, or as it was for an undo.

    Reading the result afresh would also claim that the curator had seen today's labels and types of relation.
    """
    written = digest(result)
    found = new.kind == "reviewed" and mends.being_written(session, project_id, new.annotation_id, written)
    if not found:
        return None
    number, step = found
    is_undo = step.state == "mended"
    base = revisions.get(session, project_id, step.base, renames={} if is_undo else None)
    finish(session, step, written)
    made = _as_drawn(base) if is_undo else mended(base, step)
    return replace(
        new,
        document=made.document,
        lost_relations=made.lost_relations,
        suggestion_id=base.suggestion_id,
        concepts_editable=base.concepts_editable,
        mend=Mending(number, () if is_undo else step.patches),
    )


def _as_drawn(revision: Revision) -> Revision:
    """The types' rules are applied on reading, so a mend must not write them into the work."""
    lines = revision.lines_as_drawn or marked(revision).relations
    return replace(revision, document=replace(marked(revision), relations=lines, relation_rules={}))


def finish(session: Session, step: Step, written: str) -> None:
    state = "restored" if step.state == "mended" else "mended"
    mends.change_step(session, step, state=state, reason="", writing=None, written=written)


def mended(base: Revision, step: Step) -> Revision:
    done = patch(marked(_as_drawn(base)), step.patches)
    lost = [
        Relation(relation.type, (pair.first, pair.second))
        for relation in base.lost_relations
        for pair in done.successors(TypedPair(relation.type, *relation.arguments))
    ]
    return replace(base, document=done.document, lost_relations=still_lost(lost, done.document))
