"""What a submitted span's provenance says of its concepts: which were derived, and what was typed."""

from collections.abc import Mapping
from dataclasses import replace

from corpora import Span
from corpora.concepts import verdict_of, with_verdict

# Ids that Curaloop put in the span at submission, each with how it found them.
DERIVED = "derived"
# What the curator typed, where that was not the id itself.
TYPED = "typed"
# Typing that no vocabulary takes. It is not among the span's concepts, so it teaches nothing.
UNRESOLVED = "unresolved"
# Well-formed ids that no vocabulary lists, which may be newer than they are.
UNLISTED = "unlisted"
# The ids that the box still held when a search was submitted before its answer came.
REPLACED = "replaced"

# Hints for derivation, which takes them away: the curator emptied the box, or left a search unanswered.
CLEARED = "cleared"
SOUGHT = "sought"


def derived_ids(span: Span) -> Mapping[str, str]:
    derived = span.provenance.get(DERIVED)
    known = derived if isinstance(derived, Mapping) else {}
    return {concept: known[concept] for concept in verdict_of(span) if concept in known}


def without_hints(span: Span) -> Span:
    """The span without the notes that are only for derivation."""
    kept = {key: value for key, value in span.provenance.items() if key not in (CLEARED, SOUGHT)}
    return replace(span, provenance=kept)


def as_submitted(span: Span) -> Span:
    """The span with only the ids that were on the curator's screen."""
    if not (derived := derived_ids(span)):
        return span
    kept = tuple(concept for concept in span.concepts if concept not in derived)
    provenance = {key: value for key, value in span.provenance.items() if key not in (DERIVED, REPLACED)}
    return with_verdict(replace(span, provenance=provenance), kept or span.provenance.get(REPLACED, ()))
