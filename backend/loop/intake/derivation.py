"""Completing a submission's concepts: ids for typed names, and a mention's id for its repeats.

Whatever is derived is marked so in the span's provenance, beside what the curator typed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from backend.domain.provenance import (
    CLEARED,
    DERIVED,
    DROPPED,
    LINKED_AS,
    REPLACED,
    SOUGHT,
    TYPED,
    UNLISTED,
    UNRESOLVED,
    without_hints,
)
from backend.loop.picker.choosing import (
    certain,
    is_none,
    is_unchecked_id,
    may_be_keys,
    outlives_relabelling,
    rightful_label,
)
from backend.loop.picker.namesakes import Namesakes
from backend.loop.vocabularies import LabelConcepts, ProjectVocabularies
from corpora import Document, Span
from corpora.concepts import NONE_FITS, normalise, verdict_of, verdict_set, with_verdict
from corpora.formats.label_studio.concept_boxes import read_concepts


def derive_concepts(
    document: Document, suggested: Sequence[Span], vocabularies: ProjectVocabularies
) -> Document:
    """`suggested` are the spans that the curator was shown, or none if that is not known."""
    offered = {(span.start, span.end, span.label): span.concepts for span in suggested}
    former: dict[tuple[int, int], dict[str, Any]] = {
        (span.start, span.end): {"label": span.label, "ids": span.concepts} for span in suggested
    }
    spans = []
    for span in document.spans:
        was = offered.get((span.start, span.end, span.label), ())
        if was and not verdict_of(span):
            span = _noted(span, {CLEARED: True})
        if verdict_of(span) and (
            linked := span.provenance.get(LINKED_AS) or former.get((span.start, span.end))
        ):
            span = _relabelled(
                span, linked["label"], [id for id in linked["ids"] if id not in was], vocabularies
            )
        if span.concepts or SOUGHT in span.provenance:
            span = _with_search(_with_box(span, was, vocabularies), vocabularies)
            span = _with_unlisted(span, vocabularies.of(span.label))
        spans.append(span)
    return replace(document, spans=tuple(map(without_hints, _spread(document.text, spans, vocabularies))))


def _relabelled(span: Span, former: str, ids: Sequence[str], vocabularies: ProjectVocabularies) -> Span:
    """Label Studio leaves a box as it is when its mention gets another label. `ids` are from the `former` one."""
    known = vocabularies.of(span.label)
    if not ids or vocabularies.of(former).label == known.label:
        return span
    # A `-` stays, as it does where it was typed into the box.
    dropped = [id for id in span.concepts if id in ids and not outlives_relabelling(id, known)]
    return _noted(
        with_verdict(span, [id for id in verdict_of(span) if id not in dropped]), {DROPPED: dropped}
    )


def _with_box(span: Span, suggested: Sequence[str], vocabularies: ProjectVocabularies) -> Span:
    """A name of one concept becomes its id. What is neither that nor an id is kept, but not as a concept."""
    known = vocabularies.of(span.label)
    concepts, derived, typed, unresolved = [], {}, [], []
    for words in verdict_of(span):
        if words == NONE_FITS or (not known.takes_any_words and is_none(words)):
            concepts.append(NONE_FITS)
        elif words in suggested and known.accepts(words):
            concepts.append(words)
        elif (
            known.checks_ids
            and (id := known.identify(words))
            and not rightful_label(id, span.label, vocabularies)
        ):
            concepts.append(id)
        elif not known.name(words) and (named := known.resolve(words)):
            concepts.append(named.id)
            derived[named.id] = "name"
            typed.append(words)
        elif is_unchecked_id(words, known):
            concepts.append(words)
        else:
            typed.append(words)
            unresolved.append(words)
    derived = {id: how for id, how in derived.items() if id not in span.concepts}
    notes = {DERIVED: derived, TYPED: typed, UNRESOLVED: unresolved}
    span = with_verdict(span, tuple(dict.fromkeys(concepts)))
    return _noted(span, {key: value for key, value in notes.items() if value})


def _with_search(span: Span, vocabularies: ProjectVocabularies) -> Span:
    """A search that was never answered is the curator's last word on the mention, if its meaning is certain.

    Label Studio submits whatever lies in the picker as if Enter had been pressed, so a number never is.
    """
    if not (words := span.provenance.get(SOUGHT)):
        return span
    known, before = vocabularies.of(span.label), span.provenance
    concepts = None if may_be_keys(words) else certain(words, (), known)
    notes: dict[str, Any] = {TYPED: [*before.get(TYPED, ()), words]}
    if concepts is None or any(rightful_label(id, span.label, vocabularies) for id in concepts):
        return _noted(span, notes | {UNRESOLVED: [*before.get(UNRESOLVED, ()), words]})
    if set(concepts or (NONE_FITS,)) != verdict_set(span):
        spelled_out = {normalise(piece, known.label) for piece in read_concepts([words])}
        derived = {id: "name" for id in concepts if id not in spelled_out}
        on_screen = [id for id in verdict_of(span) if id not in before.get(DERIVED, ())]
        notes |= {DERIVED: derived, REPLACED: on_screen, UNRESOLVED: None}
        span = with_verdict(span, concepts or (NONE_FITS,))
    return _noted(span, notes)


def _with_unlisted(span: Span, known: LabelConcepts) -> Span:
    return _noted(span, {UNLISTED: [id for id in span.concepts if known.status(id) == "unknown"]})


def _spread(text: str, spans: Sequence[Span], vocabularies: ProjectVocabularies) -> list[Span]:
    """Give an empty box that the curator never touched the verdict that its namesakes agree on."""
    linked = {span.label for span in spans if verdict_of(span)}
    empty = [
        s.label in linked and not (verdict_of(s) or s.provenance.keys() & {CLEARED, TYPED}) for s in spans
    ]
    if not any(empty):
        return list(spans)
    namesakes = Namesakes(text, spans)
    # One span for each verdict: by group, and by group and spelling.
    sources: dict[object, dict[frozenset[str], Span]] = defaultdict(dict)
    for span in spans:
        if verdict_of(span) and (group := namesakes.group(span, vocabularies)):
            for kin in (group, (group, namesakes.key(span))):
                sources[kin].setdefault(verdict_set(span), span)

    def filled(span: Span) -> Span:
        group = namesakes.group(span, vocabularies)
        repeats = sources[group, namesakes.key(span)]
        if len(models := repeats or sources[group]) != 1:
            return span
        model, how = next(iter(models.values())), "repeat" if repeats else "abbreviation"
        notes = {DERIVED: dict.fromkeys(verdict_of(model), how), UNLISTED: model.provenance.get(UNLISTED)}
        return _noted(with_verdict(span, verdict_of(model)), notes)

    return [filled(span) if is_empty else span for span, is_empty in zip(spans, empty, strict=True)]


def _noted(span: Span, notes: dict[str, Any]) -> Span:
    """An empty note takes its key away."""
    kept = {key: value for key, value in span.provenance.items() if key not in notes}
    return replace(span, provenance=kept | {key: value for key, value in notes.items() if value})
