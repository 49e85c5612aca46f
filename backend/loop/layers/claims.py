"""What each of a task's annotations says about relations, in a form in which they can be compared."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.edits.carrying import carried
from backend.loop.layers.opinions import Place, by_place, marked, place_of
from backend.loop.layers.polls import Precedent, Reading
from corpora import Document
from corpora.concepts import verdict_of, verdict_set, with_verdict
from corpora.document import Relation
from corpora.relations import UNTYPED, TypedPair, annotated_types, entity_relations, under_rules


@dataclass(frozen=True, slots=True)
class DrawnLine:
    """A curator's relation, with the places of its ends.

    It `follows_spans`, whatever ids they come to have, if an end has no id or the config lacked its type.
    """

    relation: Relation
    ends: tuple[Place | None, ...]
    follows_spans: bool


Lines = Mapping[TypedPair, Sequence[DrawnLine]]


@dataclass(frozen=True, kw_only=True)
class Claims(Reading):
    """One annotation's relations. `lost` are the `ends` of lost pairs."""

    lines: Lines
    types: frozenset[str]
    lost: frozenset[tuple[str, str]]
    # What each span's box holds, or is taken to hold.
    verdicts: Mapping[Place, Sequence[str]]

    def annotates(self, pair: TypedPair) -> bool:
        """Wherever a config has types, a line can be left without one."""
        return pair.type in self.types or (pair.type == UNTYPED and bool(self.types))

    def has_say(self, pair: TypedPair) -> bool:
        """Whether the curator drew it, or can be taken to have decided against it."""
        return pair in self.lines or (self.annotates(pair) and pair.ends not in self.lost)


def claims_of(opinions: Sequence[Revision]) -> tuple[Claims, ...]:
    """An empty concept box is no dissent, so it takes the ids on which the other curators agree."""
    documents = list(map(marked, opinions))
    given = {
        place: {verdict_set(span): verdict_of(span) for span in spans if verdict_of(span)}
        for place, spans in (by_place(documents) if any(d.relations for d in documents) else {}).items()
    }
    agreed = {place: found.popitem()[1] for place, found in given.items() if len(found) == 1}
    return tuple(_claims(opinion, agreed) for opinion in opinions)


def _claims(opinion: Revision, verdicts: Mapping[Place, Sequence[str]]) -> Claims:
    """The annotation's claims, with these `verdicts` in its empty boxes."""
    spans = tuple(
        with_verdict(s, verdict_of(s) or verdicts.get(place_of(s), ())) for s in marked(opinion).spans
    )
    document = replace(marked(opinion), spans=spans)
    lost = frozenset(TypedPair.stated_by(r).ends for r in opinion.lost_relations)
    filled = {place_of(span): verdict_of(span) for span in spans}
    lines, types = dict(_lines(document)), annotated_types(document)
    return Claims(document, dict.fromkeys(lines, True), lines=lines, types=types, lost=lost, verdicts=filled)


def all_lines(claims: Iterable[Claims]) -> dict[TypedPair, list[DrawnLine]]:
    lines: dict[TypedPair, list[DrawnLine]] = {}
    for own in claims:
        for pair, drawn in own.lines.items():
            lines.setdefault(pair, []).extend(drawn)
    return lines


def filled_in(seen: Revision, then: Claims, today: Sequence[Claims], text: str) -> Claims:
    """What the lead saw, with the ids that its empty boxes have got since: filling one in draws no new relation.

    The first of `today` that has a span says what its box holds now.
    """
    old, verdicts = marked(seen), dict(then.verdicts)
    for span in old.spans if old.relations else ():
        for place in map(place_of, carried([span], old.text, text)):
            held = (claims.verdicts[place] for claims in today if place in claims.verdicts)
            verdicts[place_of(span)] = next(held, verdicts[place_of(span)])
    return _claims(seen, verdicts)


def former(pair: TypedPair, filled: Claims, then: Claims) -> TypedPair:
    """The pair that the same line stood for before a box at its end was filled in."""
    drawn = [line.relation for line in filled.lines[pair]]
    earlier = (old for old, lines in then.lines.items() if any(line.relation in drawn for line in lines))
    return max(earlier, key=lambda old: len({*old.ends} & {*pair.ends}))


def under_present_rules(
    verdicts: dict[TypedPair, Any], past: Precedent, seen: Sequence[Claims]
) -> dict[TypedPair, Any]:
    """If the types' rules have changed since a decision, a pair is kept if any line that now stands for it was."""
    found, moved = dict[TypedPair, Any](), set[TypedPair]()
    for revision, claims in zip(past.seen, seen, strict=True):
        both = past.decision.relation_rules, claims.document.relation_rules
        for line in (revision.lines_as_drawn or claims.document.relations) if both[0] != both[1] else ():
            alone = replace(claims.document, relations=(line,), relation_rules={})
            old, new = ({p.ends: p for p in entity_relations(under_rules(alone, own)).pairs} for own in both)
            moved.update(old.values())
            for ends, pair in new.items():
                found[pair] = found.get(pair) or verdicts.get(old[ends], True)
    return {pair: kept for pair, kept in verdicts.items() if pair not in moved} | found


def _lines(document: Document) -> Iterator[tuple[TypedPair, list[DrawnLine]]]:
    if not document.relations:
        return
    places, types = {span.id: place_of(span) for span in document.spans}, annotated_types(document)
    unlinked = {span.id for span in document.spans if not span.concepts}
    for pair, relations in entity_relations(document).sources.items():
        is_foreign = not types if pair.type == UNTYPED else pair.type not in types
        yield (
            pair,
            [
                DrawnLine(
                    r, tuple(map(places.get, r.arguments)), is_foreign or not unlinked.isdisjoint(r.arguments)
                )
                for r in relations
            ],
        )
