"""The layer of relations: typed pairs of concepts, on whichever mentions they were drawn."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.relations import RELATION_KINDS, relation_edits
from backend.loop.edits.spans import Edit
from backend.loop.layers.claims import Claims, Lines, all_lines, claims_of, filled_in, former
from backend.loop.layers.drawing import drawn_on
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import voter
from backend.loop.layers.parts import (
    Change,
    Figure,
    Measures,
    Option,
    Poll,
    Precedent,
    Published,
    Reading,
    Section,
)
from corpora import Document
from corpora.entities import entity_key, is_term, mentions_by_entity
from corpora.errors import UserError
from corpora.relation_mentions import best_mentions
from corpora.relations import (
    UNTYPED,
    TypedPair,
    annotated_types,
    concept_relations,
    entity_relations,
    is_directed,
    standard_type,
)
from corpora.scoring import Counts
from corpora.scoring.relations import relation_scores

_COLUMNS = ("documents", "relations", "distinct_pairs")


class Relations(Layer):
    """A key is a `TypedPair`."""

    name, unit, grouped_by = "relations", "relation", "relation"
    kinds = RELATION_KINDS
    explanation = (
        "A pair of concepts counts once for each type. By type, a retyped relation is also added to its new type. "
        "A lost relation went with a span that was removed, and is listed in the audit."
    )
    headings = "Relation", "Type", "Concepts", "Drawn by"

    def values(self, document: Document) -> dict[Any, Any]:
        return dict.fromkeys(entity_relations(document).pairs, True)

    def read(self, opinions: Sequence[Revision]) -> Sequence[Claims]:
        return claims_of(opinions)

    def recall(
        self, past: Precedent, now: Mapping[Any, Reading]
    ) -> tuple[Sequence[Reading], Reading, set[Any]]:
        """A relation that the lead saw and was not asked about is kept."""
        names = {standard_type(old): new for old, new in past.decision.renames.items()}
        rows, then = past.decision.verdicts.get(self.name, ()), claims_of(past.seen)
        stored = {
            TypedPair.of(names.get(type, type), *map(entity_key, ends)): kept
            for type, *ends, kept in sorted(rows, key=lambda row: bool(row[-1]))
        }
        decided = {pair: kept for pair, kept in stored.items() if not any(pair in own.lines for own in then)}
        before = []
        for revision, claims in zip(past.seen, then, strict=True):
            own_first = [now[curator] for curator in sorted(now, key=lambda c: c != voter(revision))]
            before.append(own := filled_in(revision, claims, cast(list[Claims], own_first), past.text))
            for pair in own.lines:
                decided[pair] = decided.get(pair) or stored.get(former(pair, own, claims), True)
        return before, Reading(Document(""), {pair: kept or None for pair, kept in decided.items()}), set()

    def write(self, gold: Document, poll: Poll) -> Document:
        lead, *others = readings = cast(Sequence[Claims], poll.readings)
        if poll.led and all(
            other.types <= lead.types and all(map(lead.has_say, filter(other.annotates, other.lines)))
            for other in others
        ):
            return gold
        types = dict.fromkeys(
            name for own in reversed(readings) for name in own.document.relation_types or ()
        )
        return replace(gold, relations=drawn_on(gold, _won(poll)), relation_types=tuple(types) or None)

    def stranded(self, gold: Document, poll: Poll, places: Collection[Any]) -> set[Any]:
        ending = {
            pair: own
            for pair, own in _won(poll).items()
            if any(e in places for line in own for e in line.ends)
        }
        return {pair for pair, own in ending.items() if not drawn_on(gold, {pair: own})}

    def fields(self, key: Any) -> tuple[Any, ...]:
        return key.type, key.first, key.second

    def option(self, key: Any, value: Any, source: Reading) -> Option | None:
        mentions, text = mentions_by_entity(source.document), source.document.text
        if not mentions.keys() >= set(key.ends):
            return None
        line, ends = cast(Claims, source).lines[key][0].relation, (key.first, key.second)
        spans = [min(mentions[end], key=lambda span: span.id not in line.arguments) for end in ends]
        words = [text[span.start : span.end] for span in spans]
        ids = [None if is_term(end) else end for end in ends]
        details = [(span.label, id) if id else ("", "No id") for span, id in zip(spans, ids, strict=True)]
        joined = (" → " if is_directed(line.type) else " ↔ ").join(words)
        return Option(
            key, value, joined, line.type, details, {"type": line.type, "arguments": ids, "mentions": words}
        )

    def check(self, option: Option, gold: Document) -> None:
        if not best_mentions(gold, [option.key]):
            ends = zip(option.facts["mentions"], option.facts["arguments"], strict=True)
            both = " and ".join(f"“{words}”{f' as {id}' if id else ''}" for words, id in ends)
            raise UserError(
                f"The relation {option.group} needs both {both}. Keep a span for each, or leave it out."
            )

    def shown(self, document: Document) -> object:
        return [(line.type, line.arguments, line.attributes) for line in document.relations]

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        for edit in relation_edits(seen, revision):
            yield Change(
                edit.type,
                edit.kind,
                edit.submitted.type if edit.kind == "retyped" and edit.submitted else None,
            )

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, dict[str, Any]]:
        if not (found := relation_scores(pair for pair in pairs if pair[0].relation_types)):
            return 0, {}
        counts = found.typed.micro
        return counts.fp + counts.fn, {"relations": counts.to_json()}

    def agree(self, pairs: Sequence[tuple[Revision, Revision]]) -> Measures:
        """A curator is not held to a type that one of the two lacked, or to a line that they lost with a span."""

        def shared(own: Claims, both: Sequence[Claims]) -> Document:
            found = concept_relations(own.document).pairs.items()
            kept = (line for pair, line in found if all(c.annotates(pair) and c.has_say(pair) for c in both))
            return replace(
                own.document,
                relations=tuple(kept),
                relation_types=(*(both[0].types & both[1].types), UNTYPED),
            )

        claims = (both for both in map(claims_of, pairs) if both[0].types & both[1].types)
        found = relation_scores((shared(both[0], both), shared(both[1], both)) for both in claims)
        return {"typed": found.typed, "pairs": found.pairs} if found else {}

    def agreement_json(self, measures: Measures) -> dict[str, Any]:
        return (
            {"relations": {name: scores.to_json() for name, scores in measures.items()}} if measures else {}
        )

    def figures(self, measures: Measures) -> list[Figure]:
        typed, pairs = (measures[name].micro if measures else Counts() for name in ("typed", "pairs"))
        note = f"Same pair and type; {100 * pairs.f1:.1f} for the pair alone"
        return [
            Figure("Drawn by both", typed.tp),
            Figure("By only one", typed.fp + typed.fn),
            Figure("Relations' F1", None if typed == Counts() else typed.f1, note),
        ]

    def agreement_words(self, measures: Measures) -> str:
        pairs, typed = (f"{100 * measures[name].micro.f1:.1f}" for name in ("pairs", "typed"))
        return f"On relations, their F1 is {pairs} for pairs of concepts, and {typed} with the types."

    def describe(self, corpus: Published) -> tuple[dict[str, Any], Section | None]:
        """A type's documents are those annotated for it. A pair is counted once in each document that has it."""
        found = list(map(concept_relations, corpus.documents))
        pairs = [pair for own in found for pair in own.pairs]
        annotated = Counter(
            name
            for document, own in zip(corpus.documents, found, strict=True)
            for name in annotated_types(document).union(pair.type for pair in own.pairs)
        )
        every, distinct = (Counter(pair.type for pair in some) for some in (pairs, set(pairs)))
        rows = [(name, annotated[name], every[name], distinct[name]) for name in sorted(annotated)]
        unlinked, ambiguous = (
            sum(len(getattr(own, kind)) for own in found) for kind in ("without_id", "ambiguous")
        )
        suggested = {kind: corpus.suggested[kind] for kind in self.kinds}
        facts = {
            "total": len(pairs),
            "without_id": unlinked,
            "ambiguous": ambiguous,
            "dropped": corpus.dropped,
        }
        types = {name: dict(zip(_COLUMNS, counts, strict=True)) for name, *counts in rows}
        outcomes = ", ".join(f"{count:,} {kind}" for kind, count in suggested.items() if count)
        sentences = [
            f"Relations between concepts: {len(pairs):,}, each counted once in a document.",
            f"Lines on a mention with no id, which relate no concepts: {unlinked:,}." * bool(unlinked),
            f"Lines on a mention with several ids, which stand for every pair: {ambiguous:,}."
            * bool(ambiguous),
            outcomes and f"Where curators corrected suggestions: {outcomes}.",
        ]
        section = Section("Relations", sentences, ("Type", "Documents", "Relations", "Distinct pairs"), rows)
        return {
            "relations": facts | {"types": types, "suggested": suggested}
        }, section if rows or unlinked else None


def _won(poll: Poll) -> Lines:
    """The lines as they are drawn today come first, since a note on one may have been edited."""
    then, now = (all_lines(cast(Sequence[Claims], some)) for some in (poll.earlier[:-1], poll.readings))
    return {pair: now.get(pair) or then.get(pair, []) for pair, won in poll.values.items() if won}
