"""What stands of the lead's decision on a task once its annotations have changed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from backend.domain.gold.adjudications import Adjudication
from backend.domain.revisions import Revision
from backend.loop.edits.carrying import carried
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import marked, place_of
from backend.loop.layers.polls import Precedent, Reading
from corpora import Document, Span


def precedent(decision: Adjudication, history: Sequence[Revision], text: str) -> Precedent | None:
    seen = [revision for revision in history if revision.id in decision.settles and revision.document]
    if not seen:
        return None
    regions = (list(carried(found, marked(seen[0]).text, text)) for found in _kept(decision, seen))
    kept = {place_of(span): found for span, found in zip(decision.spans, regions, strict=True) if found}
    return Precedent(decision, seen, Document(text, spans=tuple(own[0] for own in kept.values())), kept)


def newly_said(now: Mapping[Any, Reading], then: Mapping[Any, Reading], decided: Reading) -> set[Any]:
    """The keys on which a curator now says what neither they did then, nor the lead. Both are by curator."""
    keys = {key for reading in (*now.values(), *then.values(), decided) for key in reading.values}
    found = set()
    for curator, reading in now.items():
        # A curator who came later adds nothing by taking a side that the lead has already weighed.
        own = then.get(curator)
        weighed = [decided, *([own] if own else then.values())]
        for key in keys:
            speaks = reading.has_say(key) or (key in reading.values and own and own.has_say(key))
            if speaks and all(reading.values.get(key) != other.values.get(key) for other in weighed):
                found.add(key)
    return found


def with_rivals(layer: Layer, keys: set[Any], readings: Sequence[Reading]) -> set[Any]:
    """A mention is open as a whole, or the gold could have two readings of it."""
    found, waiting = set(keys), list(keys)
    others = {key for reading in readings for key in reading.values}
    while waiting:
        key = waiting.pop()
        rivals = {other for other in others - found if layer.are_rivals(key, other, readings)}
        found |= rivals
        waiting += rivals
    return found


def _kept(decision: Adjudication, seen: Sequence[Revision]) -> Iterator[list[Span]]:
    """The regions behind each span that the lead kept, as they read today: they may since have been mended."""
    documents = {revision.id: marked(revision) for revision in seen}
    for span, sources in zip(decision.spans, decision.sources, strict=True):
        found: list[Span] = []
        for revision, region in sources:
            spans = documents[revision].spans if revision in documents else ()
            # A region may have no id, or have become one with another when its label was renamed.
            near = [own for own in spans if own.label == span.label and own.overlaps(span)]
            same = [own for own in spans if region is not None and own.id == region]
            found += (
                same
                or sorted(near, key=lambda own: abs(own.start - span.start) + abs(own.end - span.end))[:1]
            )
        yield sorted(found, key=lambda own: place_of(own) != place_of(span)) if sources else [span]
