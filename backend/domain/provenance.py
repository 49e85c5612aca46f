"""What a submitted span's provenance says of its concepts: which were derived, and what was typed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from corpora import Document, Span
from corpora.concepts import verdict_of, with_verdict

# Ids that Curaloop put in the span at submission, each with how it found them. A relation that it put back has
# this among its attributes.
DERIVED = "derived"
# What the curator typed, where that was not the id itself.
TYPED = "typed"
# Typing that no vocabulary takes. It is not among the span's concepts, so it teaches nothing.
UNRESOLVED = "unresolved"
# Well-formed ids that no vocabulary lists, which may be newer than they are.
UNLISTED = "unlisted"
# The ids that the box still held when a search was submitted before its answer came.
REPLACED = "replaced"
# The ids that the box still held from the mention's former label, and that its present one cannot have.
DROPPED = "dropped"
# The ids of the shorter suggestions that were left on the screen under this span, and gave way to it.
COVERS = "covers"

# Hints for derivation, which takes them away: the curator emptied the box, or left a search unanswered.
CLEARED = "cleared"
SOUGHT = "sought"
# Likewise: the label and the ids with which Curaloop last wrote the box, if the mention has another label now.
LINKED_AS = "linked_as"
# Likewise: the span is a "suggestion", or an offered "repeat", about which the curator has decided nothing.
UNTOUCHED = "untouched"
_HINTS = (CLEARED, SOUGHT, LINKED_AS, UNTOUCHED)


def derived_ids(span: Span) -> Mapping[str, str]:
    derived = span.provenance.get(DERIVED)
    known = derived if isinstance(derived, Mapping) else {}
    return {concept: known[concept] for concept in verdict_of(span) if concept in known}


def derivations(spans: Iterable[Span]) -> list[str]:
    """How Curaloop found each id that it derived."""
    return [way for span in spans for id, way in derived_ids(span).items() if id in span.concepts]


def without_hints(span: Span) -> Span:
    """The span without the notes that are only for derivation."""
    kept = {key: value for key, value in span.provenance.items() if key not in _HINTS}
    return replace(span, provenance=kept)


def as_submitted(span: Span) -> Span:
    """The span with only the ids that were on the curator's screen."""
    if not (derived := derived_ids(span)):
        return span
    kept = tuple(concept for concept in span.concepts if concept not in derived)
    provenance = {key: value for key, value in span.provenance.items() if key not in (DERIVED, REPLACED)}
    return with_verdict(replace(span, provenance=provenance), kept or span.provenance.get(REPLACED, ()))


def as_drawn(document: Document) -> Document:
    """The document with only the relations whose lines were on the curator's screen."""
    return replace(document, relations=tuple(r for r in document.relations if DERIVED not in r.attributes))
