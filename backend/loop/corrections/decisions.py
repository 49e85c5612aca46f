"""What stands of the lead's decision on a task once its annotations have changed."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from backend.domain.adjudications import Adjudication
from backend.domain.revisions import Revision
from backend.loop.corrections.carrying import carried
from backend.loop.corrections.claims import Claims, Lines, all_lines, claims_of, claims_with
from backend.loop.corrections.opinions import Place, are_rivals, by_place, labels_of, marked, place_of, voter
from backend.loop.corrections.voting import Ballot
from corpora import Span
from corpora.concepts import verdict_set
from corpora.relations import TypedPair

_Reading = Mapping[Place, frozenset[str]]


@dataclass(frozen=True, slots=True)
class AppliedDecision:
    """The task's spans and relations, and the places and pairs where later work has taken over from the decision."""

    spans: tuple[Span, ...]
    relations: Lines
    touched: frozenset[Place | TypedPair]


def apply_decision(
    decision: Adjudication, history: Sequence[Revision], opinions: Sequence[Revision], ballot: Ballot
) -> AppliedDecision | None:
    """The decision holds wherever no curator has since done something new. Elsewhere the ballot does."""
    seen = [revision for revision in history if revision.id in decision.settles and revision.document]
    if not seen:
        return None
    text = ballot.documents[0].text
    regions = [list(carried(found, marked(seen[0]).text, text)) for found in _kept(decision, seen)]
    kept = {place_of(found[0]): found[0] for found in regions if found}
    before = {voter(r): _reading(carried(marked(r).spans, marked(r).text, text)) for r in seen}
    decided, holders = _reading(kept.values()), by_place(ballot.documents)
    redrawn: set[Place] = set()
    # Regions that looked alike to the lead may have turned out to differ when they were read again.
    relinked = {place_of(found[0]) for found in regions if len(set(map(verdict_set, found))) > 1}
    readings = [_reading(marked(opinion).spans) for opinion in opinions]
    for opinion, now in zip(opinions, readings, strict=True):
        # A curator who came later adds nothing by taking a side that the lead has already weighed.
        own, labels = before.get(voter(opinion)), labels_of(marked(opinion))
        known = [decided, *(before.values() if own is None else [own])]
        for place in {place for reading in (now, *known) for place in reading if place[2] in labels}:
            gave_or_cleared = now.get(place) or (place in now and own and own.get(place))
            if all((place in now) != (place in reading) for reading in known):
                redrawn.add(place)
            elif gave_or_cleared and all(now[place] != reading.get(place) for reading in known):
                relinked.add(place)
    redrawn = _with_rivals(redrawn, [decided, *readings])
    spans = [span for place, span in ballot.spans().items() if place in redrawn]
    for place, span in kept.items():
        if place in relinked and place not in redrawn and place in holders:
            spans.append(ballot.combined(holders[place]))
        elif place not in redrawn:
            spans.append(_as_it_is_now(span, holders.get(place, ()), ballot))
    relations, reopened = _relations(decision, seen, opinions, ballot)
    return AppliedDecision(tuple(spans), relations, frozenset(redrawn | relinked | reopened))


def _relations(
    decision: Adjudication, seen: Sequence[Revision], opinions: Sequence[Revision], ballot: Ballot
) -> tuple[Lines, set[TypedPair]]:
    """The relations that stand, and the pairs on which a curator has since done something new."""
    today = dict(zip(map(voter, opinions), claims_of(opinions), strict=True))
    then, text = claims_of(seen), ballot.documents[0].text
    before, verdicts = {}, {p: kept for p, kept in decision.relations.items() if p not in all_lines(then)}
    for revision, claims in zip(seen, then, strict=True):
        own_first = [today[c] for c in sorted(today, key=lambda curator: curator != voter(revision))]
        before[voter(revision)] = own = _filled_in(revision, claims, own_first, text)
        for pair in own.lines:
            verdicts[pair] = verdicts.get(pair) or decision.relations.get(_former(pair, own, claims), True)
    # The lines as they are drawn today come first, since a note on one may have been edited.
    lines = all_lines(before.values()) | all_lines(ballot.claims)
    touched = set()
    for curator, now in today.items():
        known = [before[curator]] if curator in before else before.values()
        for pair in filter(now.has_say, {*lines, *verdicts}):
            weighed = {verdicts.get(pair, False), *(pair in claims.lines for claims in known)}
            if (pair in now.lines) not in weighed:
                touched.add(pair)
    standing = {pair: lines.get(pair, []) for pair, kept in verdicts.items() if kept and pair not in touched}
    return standing | {pair: drawn for pair, drawn in ballot.relations().items() if pair in touched}, touched


def _filled_in(seen: Revision, then: Claims, today: Sequence[Claims], text: str) -> Claims:
    """What the lead saw, with the ids that its empty boxes have got since: filling one in draws no new relation.

    The first of `today` that has a span says what its box holds now.
    """
    old, verdicts = marked(seen), dict(then.verdicts)
    for span in old.spans if old.relations else ():
        for place in map(place_of, carried([span], old.text, text)):
            held = (claims.verdicts[place] for claims in today if place in claims.verdicts)
            verdicts[place_of(span)] = next(held, verdicts[place_of(span)])
    return claims_with(seen, verdicts)


def _former(pair: TypedPair, filled: Claims, then: Claims) -> TypedPair:
    """The pair that the same line stood for before a box at its end was filled in."""
    drawn = [line.relation for line in filled.lines[pair]]
    earlier = (old for old, lines in then.lines.items() if any(line.relation in drawn for line in lines))
    return max(earlier, key=lambda old: len({*old.ends} & {*pair.ends}))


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


def _reading(spans: Iterable[Span]) -> _Reading:
    return {place_of(span): verdict_set(span) for span in spans}


def _with_rivals(places: Collection[Place], readings: Sequence[_Reading]) -> set[Place]:
    """A mention is open as a whole, or the gold could have two readings of it."""
    found, waiting = set(places), list(places)
    others = {place for reading in readings for place in reading}
    while waiting:
        place = waiting.pop()
        rivals = {other for other in others - found if are_rivals(place, other, readings)}
        found |= rivals
        waiting += rivals
    return found


def _as_it_is_now(span: Span, holders: Sequence[Span], ballot: Ballot) -> Span:
    """A decision is about spans and concepts, so a note that was edited since is still taken."""
    alike = [own for own in holders if verdict_set(own) == verdict_set(span)]
    return replace(ballot.combined(alike), id=span.id) if alike else span
