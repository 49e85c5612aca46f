"""Which of a task's annotations count, and where their spans are."""

from collections.abc import Hashable, Iterable
from datetime import datetime

from backend.domain.revisions import Revision
from corpora import Document, Span

# Two curators have marked the same span when its start, end and label are the same.
Place = tuple[int, int, str]


def place_of(span: Span) -> Place:
    return span.start, span.end, span.label


def marked(revision: Revision) -> Document:
    """The document of a revision that is known to be readable."""
    if revision.document is None:
        raise ValueError(f"Expected a readable revision, got one that is {revision.kind}")
    return revision.document


def labels_of(document: Document) -> tuple[str, ...]:
    """The labels that a curator had. Label Studio submits a predicted label even if the config lacks it."""
    return tuple(dict.fromkeys((*(document.labels or ()), *(span.label for span in document.spans))))


def voter(revision: Revision) -> Hashable:
    """Annotations without an author count as the work of so many curators."""
    return revision.author or revision.annotation_id


def saved(revision: Revision) -> tuple[datetime, int]:
    return revision.made_at, revision.id


def one_each(reviewed: Iterable[Revision]) -> tuple[Revision, ...]:
    """One annotation for each curator, in the order of saving: their ground truth, or else their last."""
    best = {voter(r): r for r in sorted(reviewed, key=lambda r: (r.ground_truth, saved(r)))}
    return tuple(sorted(best.values(), key=saved))


def by_place(documents: Iterable[Document]) -> dict[Place, list[Span]]:
    found: dict[Place, list[Span]] = {}
    for document in documents:
        for span in document.spans:
            found.setdefault(place_of(span), []).append(span)
    return found
