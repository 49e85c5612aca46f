"""Doubts about what was typed in a concept box."""

from collections.abc import Iterator

from backend.domain.provenance import UNLISTED, UNRESOLVED
from backend.reports.audit.findings import Doubt
from corpora import Document


def slips(document: Document) -> Iterator[Doubt]:
    for span in document.spans:
        if typed := span.provenance.get(UNRESOLVED):
            quoted = ", ".join(f"“{words}”" for words in typed)
            reason = f"No {span.label} vocabulary takes {quoted} for an id or for one concept's name."
            yield Doubt("id", span.start, span.end, span.label, 0.99, f"{reason} It counts as no concept.")
        elif ids := span.provenance.get(UNLISTED):
            reason = f"No {span.label} vocabulary has {', '.join(ids)}. It is kept, since it may be newer."
            yield Doubt("id", span.start, span.end, span.label, 0.6, reason)
