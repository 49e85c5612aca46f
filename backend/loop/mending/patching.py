"""A document with some mentions changed, and its relations following them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from backend.domain.mends import Patch
from backend.loop.layers.claims import DrawnLine
from backend.loop.layers.drawing import drawn_on, once_each
from backend.loop.layers.opinions import Place, place_of
from corpora import Document, Span
from corpora.concepts import verdict_set
from corpora.document import Relation
from corpora.entities import entities_of, entity_keys, mentions_by_entity
from corpora.relations import CONCEPTS, TypedPair, entity_relations


@dataclass(frozen=True, slots=True)
class Patched:
    """`heirs` has, for each entity that has lost its last mention, those that its mentions stand for now.

    Its relations pass to them, and are then among the `moved`, or else they are `gone`. Those of an entity that keeps
    a mention stay with it, on whichever mention they were drawn.
    """

    document: Document
    heirs: Mapping[str, Sequence[str]]
    moved: frozenset[TypedPair] = frozenset()
    gone: frozenset[TypedPair] = frozenset()

    def successors(self, pair: TypedPair) -> list[TypedPair]:
        """What a pair has become. Two entities that have become one are no longer related."""
        firsts, seconds = (self.heirs.get(end, [end]) for end in (pair.first, pair.second))
        return [
            TypedPair.of(pair.type, first, second, self.document.relation_rules)
            for first in firsts
            for second in seconds
            if first != second or pair.first == pair.second
        ]


def patched(document: Document, patches: Sequence[Patch]) -> Document:
    return patch(document, patches).document if patches else document


def patch(document: Document, patches: Sequence[Patch]) -> Patched:
    """A patch of a mention that the document does not have in that form does nothing."""
    spans, places = patched_spans(document.spans, patches)
    after = replace(document, spans=spans)
    heirs, paired = _heirs(document, after, patches), entity_relations(document)
    ends = {span.id: place_of(span) for span in document.spans}
    named = {e.key: e.spelling for span in spans for e in entities_of(span, document.text)}
    lines: dict[TypedPair, list[DrawnLine]] = {}
    stated: dict[TypedPair, Relation] = {}
    successors = {pair: Patched(after, heirs).successors(pair) for pair in paired.sources}
    for pair, sources in paired.sources.items():
        for new in successors[pair]:
            for source in sources:
                if source.drawn:
                    own = {name: value for name, value in source.attributes.items() if name != CONCEPTS}
                    line = replace(source, attributes=own) if new != pair else source
                    at = tuple(
                        places.get(ends[id], ends[id]) if id in ends else None for id in source.arguments
                    )
                    lines.setdefault(new, []).append(DrawnLine(line, at, follows_spans=False))
                else:
                    arguments = tuple(named.get(end, end) for end in (new.first, new.second))
                    stated[new] = source if new == pair else replace(source, arguments=arguments)
    if heirs or any(ends.get(id) in places for line in document.relations for id in line.arguments):
        after = once_each(replace(after, relations=(*drawn_on(after, lines), *stated.values())))
    present = entity_relations(after).pairs
    gone = frozenset(pair for pair, new in successors.items() if not any(one in present for one in new))
    return Patched(after, heirs, frozenset(paired.sources.keys() - present.keys() - gone), gone)


def patched_spans(
    spans: Sequence[Span], patches: Sequence[Patch]
) -> tuple[tuple[Span, ...], dict[Place, Place | None]]:
    """The spans, and where each that has changed is now. One that lands on another gives way to it."""
    wanted = {(place_of(old), verdict_set(old)): new for old, new in patches if old}
    changed = {
        n: wanted[key] for n, s in enumerate(spans) if (key := (place_of(s), verdict_set(s))) in wanted
    }
    taken, kept = {place_of(span) for n, span in enumerate(spans) if n not in changed}, []
    for n, span in enumerate(spans):
        if n not in changed:
            kept.append(span)
        elif (new := changed[n]) and place_of(new) not in taken:
            taken.add(place_of(new))
            kept.append(replace(new, id=span.id))
    for new in (new for old, new in patches if new and not old and place_of(new) not in taken):
        kept.insert(next((n for n, span in enumerate(kept) if span.start > new.start), len(kept)), new)
    return tuple(kept), {place_of(spans[n]): place_of(new) if new else None for n, new in changed.items()}


def _heirs(before: Document, after: Document, patches: Sequence[Patch]) -> dict[str, list[str]]:
    text = before.text
    heirs: dict[str, list[str]] = {
        key: [] for key in mentions_by_entity(before).keys() - mentions_by_entity(after)
    }
    for old, new in patches:
        if old and new:
            had, has = entity_keys(old, text), entity_keys(new, text)
            for key in heirs.keys() & had:
                heirs[key] = sorted({*heirs[key], *(set(has).difference(had) or has)})
    return heirs
