"""Running a model version for a report, as it would be served. Nothing is stored."""

from dataclasses import dataclass

from backend.domain.learning.versions import NO_MODEL, STARTER
from backend.domain.projects import Project
from backend.domain.schema import Label, Schema
from backend.domain.suggestions import Line
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.relations import lines
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.models import Models
from corpora import Document, Span
from corpora.errors import UserError
from model.card import starter_version

LONGEST_TRIAL = 20_000


@dataclass(frozen=True, slots=True)
class Trial:
    """What one model version, with the rest of its pipeline, suggests for a pasted text."""

    version: str
    spans: tuple[Span, ...]
    relations: tuple[Line, ...]


def as_served(models: Models, project: Project, version: str) -> Pipeline:
    """The project's pipeline around this version, without term memory."""
    return pipeline_for(models.store, project, version, None if version == NO_MODEL else models.open(version))


def try_text(suggester: SuggestionService, project: Project | None, text: str) -> Trial:
    """What a project's curators would be shown for this text or, without a project, what the starter finds."""
    if not text.strip():
        raise UserError("Paste some text first.")
    if len(text) > LONGEST_TRIAL:
        raise UserError(
            f"This text has {len(text):,} characters, and the box takes {LONGEST_TRIAL:,}. "
            "`curaloop predict` tags longer ones."
        )
    if project:
        pipeline = suggester.pipeline(project)
    else:
        starter = suggester.models.open(STARTER)
        pipeline = Pipeline.of(Schema(tuple(map(Label, starter.card.labels))), starter_version(), starter)
    found = next(pipeline.suggest([Document(text)]))
    return Trial(pipeline.settings.version, found.spans, lines(found))
