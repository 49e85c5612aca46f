"""Doubts about what was noted at submission: typing that is no known id, and a label that was put back."""

from collections.abc import Iterator

from backend.domain.provenance import UNLISTED, UNRESOLVED
from backend.reports.audit.findings import Doubt
from corpora import Document
from corpora.formats.label_studio.regions import RELABELLED


def slips(document: Document) -> Iterator[Doubt]:
    for span in document.spans:
        if typed := span.provenance.get(UNRESOLVED):
            quoted = ", ".join(f"“{words}”" for words in typed)
            reason = f"No {span.label} vocabulary takes {quoted} for an id or for one concept's name."
            yield Doubt("id", span.start, span.end, span.label, 0.99, f"{reason} It counts as no concept.")
        elif ids := span.provenance.get(UNLISTED):
            reason = f"No {span.label} vocabulary has {', '.join(ids)}. It is kept, since it may be newer."
            yield Doubt("id", span.start, span.end, span.label, 0.6, reason)
        if other := span.provenance.get(RELABELLED):
            reason = f"Label Studio made this {other} while an answer was on its way. The label was put back."
            yield Doubt("label", span.start, span.end, span.label, 0.5, reason)
