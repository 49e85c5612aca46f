"""Where each gold span came from, with curators under pseudonyms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.projects import Project
from backend.loop.corrections.gold import Work
from backend.reports.snapshot import UNKNOWN, Correction, curator
from backend.store import Store, activity
from corpora import Document, Span


def pseudonyms(store: Store, project: Project) -> dict[str, str]:
    """`curator-A`, `curator-B` and so on, by Label Studio's user id. They hold from one export to the next."""
    with store.read() as session:
        authors = activity.authors(session, project.id)
    return {author: f"curator-{_letters(number)}" for number, author in enumerate(authors)}


def with_provenance(
    work: Work, corrections: Sequence[Correction], names: Mapping[str, str]
) -> Document | None:
    """A span's time, origin and model are those of the first annotation that has it."""
    if work.document is None:
        return None
    records: dict[tuple[int, int, str], dict[str, Any]] = {}
    for correction in corrections:
        revision = correction.revision
        origins = {_place(edit.submitted): edit.kind for edit in correction.edits if edit.submitted}
        for place in map(_place, revision.document.spans if revision.document else ()):
            origin = origins.get(place, "added")
            first = {"curators": [], "at": revision.made_at.isoformat(), "origin": origin}
            model = {} if origin == "added" else {"model": correction.model_version}
            records.setdefault(place, first | model)["curators"].append(names.get(curator(revision), UNKNOWN))
    settled = {"adjudicated_at": work.adjudication.made_at.isoformat()} if work.adjudication else {}
    spans = (replace(s, provenance=records.get(_place(s), {}) | settled) for s in work.document.spans)
    return replace(work.document, spans=tuple(spans))


def _place(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label


def _letters(number: int) -> str:
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)
