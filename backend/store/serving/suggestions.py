"""Queries over the suggestions that were sent."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, astuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from backend.domain.schema.renames import renamed_spans
from backend.domain.suggestions import Edition, Line, Suggestion
from backend.store import projects
from backend.store.tables.lessons import EditionRow
from backend.store.tables.projects import SuggestionRow
from corpora.formats.jsonl.records import span_from_json, span_to_json


def keep(session: Session, project_id: int, suggestions: Collection[Suggestion]) -> list[Suggestion]:
    """Store the new ones. One that was sent before is given back as it was then."""
    stored = find(session, project_id, [suggestion.id for suggestion in suggestions])
    for new in suggestions:
        if new.id not in stored:
            stored[new.id] = new
            row = SuggestionRow(project_id=project_id, id=new.id, task_id=new.task_id, rank=new.rank)
            row.model_version, row.spans = new.model_version, [span_to_json(span) for span in new.spans]
            row.text_digest, row.blind = new.text_digest, new.blind
            row.relations = list(map(astuple, new.relations)) or None
            row.answers = dict(new.answers) or None
            session.add(row)
    return [stored[suggestion.id] for suggestion in suggestions]


def find(session: Session, project_id: int, ids: Collection[str]) -> dict[str, Suggestion]:
    query = select(SuggestionRow).filter_by(project_id=project_id).where(SuggestionRow.id.in_(ids))
    return {found.id: found for found in _suggestions(session, project_id, session.scalars(query).all())}


def for_task(session: Session, project_id: int, task_id: int) -> list[Suggestion]:
    """Oldest first."""
    rows = session.scalars(select(SuggestionRow).filter_by(project_id=project_id, task_id=task_id))
    return _suggestions(session, project_id, sorted(rows, key=lambda row: row.sent_at))


def tasks_sent(session: Session, project_id: int, version: str) -> set[int]:
    """The tasks for which this model version has made a suggestion."""
    query = select(SuggestionRow.task_id).filter_by(project_id=project_id, model_version=version)
    return set(session.scalars(query))


def edition(session: Session, project_id: int, version: str) -> Edition | None:
    row = session.get(EditionRow, (project_id, version))
    return Edition(row.model_version, row.number, row.settings, row.clock) if row else None


def keep_edition(session: Session, project_id: int, edition: Edition) -> None:
    session.merge(EditionRow(project_id=project_id, **asdict(edition)))


def _suggestions(session: Session, project_id: int, rows: Sequence[SuggestionRow]) -> list[Suggestion]:
    if not rows:
        return []
    renames, rules = projects.renames(session, project_id), projects.relation_rules(session, project_id)
    return [
        Suggestion(
            row.id,
            row.task_id,
            row.text_digest,
            row.model_version,
            renamed_spans(map(span_from_json, row.spans), renames),
            row.rank,
            row.sent_at,
            tuple(
                Line(renames.get(type, type), tuple(concepts), tuple(ends), score)
                for type, concepts, ends, score in row.relations or ()
            ),
            row.blind,
            rules,
            row.answers or {},
        )
        for row in rows
    ]
