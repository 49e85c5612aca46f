"""Telling two versions of one paper from two texts that merely have one id, as rows of two tables do."""

from dataclasses import dataclass, replace
from typing import Self

from backend.domain.projects import Project
from corpora import Document
from corpora.formats.articles.meta import FULL_TEXT, PMCID
from corpora.formats.label_studio.tasks import identify

_OPENING = 400  # characters


@dataclass(frozen=True, slots=True)
class PaperVersion:
    """`number` is its place in the pool, if it waits there."""

    opening: str
    pmcid: object
    is_whole: bool
    number: int | None = None

    @classmethod
    def of(cls, document: Document, number: int | None = None) -> Self:
        meta = document.meta
        return cls(_letters(document.text), meta.get(PMCID), bool(meta.get(FULL_TEXT)), number)

    def is_version_of(self, paper: Document) -> bool:
        """Given that they have one id."""
        title = next((_letters(paper.text[p.start : p.end]) for p in paper.passages if p.type == "title"), "")
        return bool(title and self.opening.startswith(title)) or bool(
            self.pmcid and self.pmcid == paper.meta.get(PMCID)
        )


def as_task(project: Project, document: Document) -> Document:
    """With the id that it has, or will have, as a task."""
    if not document.meta:
        return document
    field = project.settings.id_field
    data = document.meta if document.id is None else {**document.meta, field or "id": document.id}
    return replace(document, id=identify(replace(document, meta=data), id_field=field, fallback=None).id)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[: 2 * _OPENING].casefold()))[:_OPENING]
