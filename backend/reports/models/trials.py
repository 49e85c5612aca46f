"""Running a model version for a report, as it would be served. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label, Project
from backend.domain.versions import NO_MODEL, STARTER
from backend.loop.memory.term_memory import Memory
from backend.loop.suggesters.pipeline import Policy, read, suggest
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.models import Models, Served
from corpora import Document, Span
from corpora.errors import UserError

LONGEST_TRIAL = 20_000


@dataclass(frozen=True, slots=True)
class Trial:
    version: str
    spans: tuple[Span, ...]


def as_served(models: Models, project: Project, version: str) -> Served:
    tagger = None if version == NO_MODEL else models.open(version)
    return Served(
        Policy.of(project.labels, project.settings, version, tagger.labels if tagger else ()), tagger
    )


def model_spans(served: Served, texts: Sequence[str], memory: Memory | None = None) -> list[tuple[Span, ...]]:
    """What would be suggested for each text, in the project's labels; by default without term memory."""
    readings = read(map(Document, texts), served.tagger, served.policy)
    return [
        suggest(text, reading, served.policy, memory or Memory())
        for text, reading in zip(texts, readings, strict=True)
    ]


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
        served, memory = suggester.models.serve(project), suggester.memory(project)
    else:
        tagger, memory = suggester.models.open(STARTER), Memory()
        served = Served(
            Policy.of(map(Label, tagger.labels), ProjectSettings(), STARTER, tagger.labels), tagger
        )
    return Trial(served.policy.version, model_spans(served, [text], memory)[0])
