"""What each of a task's annotations says about relations, in a form in which they can be compared."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from backend.domain.revisions import Revision
from backend.loop.corrections.opinions import Place, by_place, marked, place_of
from corpora import Document
from corpora.concepts import verdict_of, verdict_set, with_verdict
from corpora.document import Relation
from corpora.relations import UNTYPED, TypedPair, annotated_types, entity_relations


@dataclass(frozen=True, slots=True)
class DrawnLine:
    """A curator's relation, with the places of its ends.

    It `follows_spans`, whatever ids they come to have, if an end has no id or the config lacked its type.
    """

    relation: Relation
    ends: tuple[Place | None, ...]
    follows_spans: bool


Lines = Mapping[TypedPair, Sequence[DrawnLine]]


@dataclass(frozen=True, slots=True)
class Claims:
    """One annotation's relations. `lost` are the `ends` of lost pairs."""

    document: Document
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
    return tuple(claims_with(opinion, agreed) for opinion in opinions)


def claims_with(opinion: Revision, verdicts: Mapping[Place, Sequence[str]]) -> Claims:
    """The annotation's claims, with these `verdicts` in its empty boxes."""
    spans = tuple(
        with_verdict(s, verdict_of(s) or verdicts.get(place_of(s), ())) for s in marked(opinion).spans
    )
    document = replace(marked(opinion), spans=spans)
    lost = frozenset(TypedPair.of(r.type, *r.arguments).ends for r in opinion.lost_relations)
    filled = {place_of(span): verdict_of(span) for span in spans}
    return Claims(document, dict(_lines(document)), annotated_types(document), lost, filled)


def all_lines(claims: Iterable[Claims]) -> dict[TypedPair, list[DrawnLine]]:
    lines: dict[TypedPair, list[DrawnLine]] = {}
    for own in claims:
        for pair, drawn in own.lines.items():
            lines.setdefault(pair, []).extend(drawn)
    return lines


def differing_pairs(claims: Sequence[Claims]) -> frozenset[TypedPair]:
    """Those that one curator drew, and another who had a say did not."""
    return frozenset(
        pair for pair in all_lines(claims) if any(c.has_say(pair) and pair not in c.lines for c in claims)
    )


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
