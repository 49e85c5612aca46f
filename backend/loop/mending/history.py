"""Telling curators' own work from the mends of it, and letting the lead's decision on a task follow those."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from backend.domain.gold.adjudications import Adjudication, RegionSource
from backend.domain.mends import Patch
from backend.domain.revisions import Revision
from backend.loop.layers import LAYERS
from backend.loop.layers.opinions import marked, place_of
from backend.loop.mending.patching import patch, patched_spans
from corpora import Span


def at_own_time(revision: Revision, history: Sequence[Revision]) -> Revision:
    """A mend does not make an annotation the latest, so its revision takes the time of the curator's last save."""
    if revision.mend is None:
        return revision
    own = (r.made_at for r in history if r.annotation_id == revision.annotation_id and r.mend is None)
    return replace(revision, made_at=max(own, default=revision.made_at))


def as_it_stood(opinion: Revision, history: Sequence[Revision], time: datetime) -> Revision:
    """The opinion without the mends that came after this time."""
    if opinion.mend is None:
        return opinion
    states = (r for r in reversed(history) if r.annotation_id == opinion.annotation_id and r.document)
    then = next((state for state in states if state.made_at <= time), opinion)
    return replace(opinion, document=then.document, lost_relations=then.lost_relations)


def without_undone(history: Sequence[Revision]) -> list[Revision]:
    """An undoing stays only where somebody saved the mended work again before it, without changing it."""
    kept: list[Revision] = []
    for revision in history:
        if revision.mend and not revision.mend.patches:
            own = [r for r in kept if r.annotation_id == revision.annotation_id]
            undone = [r for r in own if r.mend and r.mend.number == revision.mend.number]
            kept = [r for r in kept if r not in undone]
            if undone == own[-1:]:
                continue
        kept.append(revision)
    return kept


def following_mends(
    decision: Adjudication, history: Sequence[Revision]
) -> tuple[Adjudication, Sequence[Revision]]:
    """The decision and the revisions that the lead saw, as they would be had the later mends come before it."""
    if not any(revision.mend for revision in history):
        return decision, history
    seen = {r.annotation_id: r for r in history if r.id in decision.settles and r.document}
    by_mend: dict[int, dict[int, Sequence[Patch]]] = {}
    for revision in without_undone(history):
        own = seen.get(revision.annotation_id)
        if own and revision.mend and revision.id > own.id and marked(revision).text == marked(own).text:
            by_mend.setdefault(revision.mend.number, {})[revision.annotation_id] = revision.mend.patches
    for patches in by_mend.values():
        decision, seen = _followed(decision, seen, patches)
    by_id = {revision.id: revision for revision in seen.values()}
    return decision, [by_id.get(revision.id, revision) for revision in history]


def _followed(
    decision: Adjudication, seen: dict[int, Revision], patches: dict[int, Sequence[Patch]]
) -> tuple[Adjudication, dict[int, Revision]]:
    after = {id: patch(marked(revision), patches.get(id, ())) for id, revision in seen.items()}
    every = [one for own in patches.values() for one in own]
    spans: dict[object, tuple[Span, tuple[RegionSource, ...]]] = {}
    for span, sources in zip(decision.spans, decision.sources, strict=True):
        for new in patched_spans([span], [one for one in every if one.old])[0]:
            regions = (
                (seen[id].id, region.id)
                for id, done in after.items()
                for region in done.document.spans
                if (place_of(region), region.concepts) == (place_of(new), new.concepts)
            )
            spans.setdefault(place_of(new), (new, sources if new is span else tuple(regions)))
    for id, own_patches in patches.items():
        for added in (new for old, new in own_patches if new and not old):
            if not any(added.overlaps(span) for span, _ in spans.values()):
                spans[place_of(added)] = added, ((seen[id].id, added.id),)
    before = list(map(marked, seen.values()))
    verdicts = {
        layer.name: layer.mended(
            decision.verdicts[layer.name],
            before,
            every,
            lambda pair: {new for done in after.values() for new in done.successors(pair)},
        )
        for layer in LAYERS
        if layer.name in decision.verdicts
    }
    kept = spans.values()
    decision = replace(
        decision, spans=tuple(span for span, _ in kept), sources=tuple(s for _, s in kept), verdicts=verdicts
    )
    return decision, {id: replace(seen[id], document=done.document) for id, done in after.items()}
