"""The layer of relations: typed pairs of entities, on whichever mentions they were drawn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from backend.domain.mends import Patch
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.relations import relation_edits
from backend.loop.edits.spans import Change, Edit
from backend.loop.layers.claims import (
    Claims,
    Lines,
    all_lines,
    claims_of,
    filled_in,
    former,
    under_present_rules,
)
from backend.loop.layers.drawing import drawn_on
from backend.loop.layers.figures import Figure, Json, Measures, Published, Section
from backend.loop.layers.layer import Keys, Layer
from backend.loop.layers.opinions import voter
from backend.loop.layers.polls import Option, Poll, Precedent, Reading, Recalled
from corpora import Document
from corpora.entities import entity_key, is_term, mentions_by_entity
from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.relation_mentions import best_mentions
from corpora.relations import (
    TypedPair,
    annotated_types,
    concept_relations,
    entity_relations,
    passed_on,
    rule_of,
)
from corpora.scoring import Counts, LabelScores
from corpora.scoring.relations import relation_scores

_COLUMNS = ("documents", "relations", "distinct_pairs")


class Relations(Layer):
    """A key is a `TypedPair`."""

    name, unit, grouped_by = "relations", "relation", "relation"
    headings = "Relation", "Type", "Concepts", "Drawn by"
    kinds = "accepted", "retyped", "removed", "added", "lost"
    explanation = (
        "A pair of concepts counts once for each type. By type, a retyped relation is also added to its new type. "
        "A lost relation went with a span that was removed, and is listed in the audit."
    )

    def values(self, document: Document) -> dict[Any, Any]:
        return dict.fromkeys(entity_relations(document).pairs, True)

    def mended(
        self,
        rows: Sequence[Sequence[Any]],
        seen: Sequence[Document],
        patches: Sequence[Patch],
        successors: Callable[[Any], Collection[Any]],
    ) -> Sequence[Sequence[Any]]:
        """A rejection passes to what a pair has become, unless that was drawn in its own right."""
        drawn = {pair for document in seen for pair in self.values(document)}
        return [
            *rows,
            *(
                [*self.fields(new), kept]
                for type, *ends, kept in rows
                for new in successors(TypedPair(type, *map(entity_key, ends)))
                if kept or new not in drawn
            ),
        ]

    def write(self, gold: Document, poll: Poll) -> Document:
        lead, *others = readings = cast(Sequence[Claims], poll.readings)
        unheard = (
            pair for own in others for pair in own.lines if own.annotates(pair) and not lead.has_say(pair)
        )
        if poll.led and all(own.types <= lead.types for own in others) and not any(unheard):
            return gold
        types = dict.fromkeys(name for own in readings[::-1] for name in own.document.relation_types or ())
        return replace(gold, relations=drawn_on(gold, _won(poll)), relation_types=tuple(types) or None)

    def read(self, opinions: Sequence[Revision]) -> Sequence[Claims]:
        return claims_of(opinions)

    def fields(self, key: Any) -> tuple[Any, ...]:
        return key.type, key.first, key.second

    def recall(self, past: Precedent, now: Mapping[Any, Reading]) -> Recalled:
        """A relation that the lead saw and was not asked about is kept."""
        names = {TypedPair.of(old, "", "").type: new for old, new in past.decision.renames.items()}
        stored, then, before = dict[TypedPair, Any](), claims_of(past.seen), []
        for type, first, second, kept in past.decision.verdicts.get(self.name, ()):
            pair = TypedPair.of(
                names.get(type, type), entity_key(first), entity_key(second), past.decision.relation_rules
            )
            stored[pair] = stored.get(pair) or kept or None
        stored = passed_on(stored, all_lines(then), past.decision.relation_rules)
        stored = under_present_rules(stored, past, then)
        decided = {pair: kept for pair, kept in stored.items() if not any(pair in own.lines for own in then)}
        for revision, claims in zip(past.seen, then, strict=True):
            own_first = cast(list[Claims], [now[c] for c in sorted(now, key=lambda c: c != voter(revision))])
            before.append(own := filled_in(revision, claims, own_first, past.document.text))
            for pair in own.lines:
                decided[pair] = decided.get(pair) or stored.get(former(pair, own, claims), True)
        return before, Reading(past.document, decided), set()

    def stranded(self, gold: Document, poll: Poll, places: Keys) -> set[Any]:
        won = _won(poll)
        ending = (pair for pair in won if any(end in places for line in won[pair] for end in line.ends))
        return {pair for pair in ending if not drawn_on(gold, {pair: won[pair]})}

    def option(self, key: Any, value: Any, source: Reading) -> Option | None:
        mentions, text = mentions_by_entity(source.document), source.document.text
        if not mentions.keys() >= set(key.ends):
            return None
        line, ends = cast(Claims, source).lines[key][0].relation, (key.first, key.second)
        spans = [min(mentions[end], key=lambda span: span.id not in line.arguments) for end in ends]
        words, ids = [text[s.start : s.end] for s in spans], [None if is_term(end) else end for end in ends]
        details = [(span.label, id) if id else ("", "No id") for span, id in zip(spans, ids, strict=True)]
        facts, arrow = (
            {"type": line.type, "arguments": ids, "mentions": words},
            " → " if rule_of(line.type, source.document.relation_rules).directed else " ↔ ",
        )
        return Option(key, value, arrow.join(words), line.type, details, facts)

    def check(self, option: Option, gold: Document) -> None:
        if not best_mentions(gold, [option.key]):
            ends = zip(option.facts["mentions"], option.facts["arguments"], strict=True)
            both = " and ".join(f"“{words}”{f' as {id}' if id else ''}" for words, id in ends)
            raise UserError(f"{option.group} needs both {both}. Keep a span for each, or leave it out.")

    def shown(self, document: Document) -> object:
        return [(line.type, line.arguments, line.attributes) for line in document.relations]

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        return relation_edits(seen, revision)

    def score(self, pairs: Sequence[tuple[Document, Document]]) -> Counts | None:
        found = relation_scores(pair for pair in pairs if pair[0].relation_types)
        return found.typed.micro if found else None

    def agree(self, pairs: Sequence[tuple[Revision, Revision]]) -> Measures:
        """A curator is not held to a type that one of the two lacked, or to a line that they lost with a span."""
        found: dict[str, dict[str, Counts]] = {}
        for both in (both for both in map(claims_of, pairs) if both[0].types & both[1].types):
            found = found or {"typed": defaultdict(Counts), "pairs": defaultdict(Counts)}
            spans = mentions_by_entity(both[1].document) | mentions_by_entity(both[0].document)
            asked = [p for p in all_lines(both) if all(own.annotates(p) and own.has_say(p) for own in both)]
            drawn = [{key for p in asked if p in own.lines for key in (p, p.ends)} for own in both]
            labels = {
                p.ends: sorted(standard_label(spans[e][0].label) for e in p.ends if e in spans) for p in asked
            }
            groups = [("typed", p.type, p) for p in asked] + [
                ("pairs", "-".join(x), e) for e, x in labels.items()
            ]
            for measure, group, key in groups:
                one, other = key in drawn[0], key in drawn[1]
                found[measure][group] += Counts(one and other, not one, not other)
        return found

    def agreement_json(self, measures: Measures) -> Json:
        return (
            {"relations": {x: LabelScores(own).to_json() for x, own in measures.items()}} if measures else {}
        )

    def figures(self, totals: Mapping[str, Counts]) -> list[Figure]:
        typed, note = (
            totals["typed"],
            f"Same pair and type; {100 * totals['pairs'].f1:.1f} for the pair alone",
        )
        f1 = Figure("Relations' F1", None if typed == Counts() else typed.f1, note)
        return [Figure("Drawn by both", typed.tp), Figure("By only one", typed.fp + typed.fn), f1]

    def agreement_words(self, totals: Mapping[str, Counts]) -> str:
        pairs, typed = (f"{100 * totals[name].f1:.1f}" for name in ("pairs", "typed"))
        return f"On relations, their F1 is {pairs} for pairs of concepts, and {typed} with the types."

    def describe(self, corpus: Published) -> tuple[Json, Section]:
        """A type's documents are those annotated for it. A pair is counted once in each document that has it."""
        pairs, annotated, unlinked, several = list[TypedPair](), Counter[str](), 0, 0
        for document in corpus.documents:
            found = concept_relations(document)
            pairs += found.pairs
            annotated.update(annotated_types(document).union(pair.type for pair in found.pairs))
            unlinked, several = unlinked + len(found.without_id), several + len(found.ambiguous)
        every, distinct = (Counter(pair.type for pair in some) for some in (pairs, set(pairs)))
        rows = [(name, annotated[name], every[name], distinct[name]) for name in sorted(annotated)]
        types = {name: dict(zip(_COLUMNS, counts, strict=True)) for name, *counts in rows}
        suggested = {kind: corpus.suggested[kind] for kind in self.kinds}
        outcomes = ", ".join(f"{count:,} {kind}" for kind, count in suggested.items() if count and rows)
        sentences = [
            f"Relations between concepts: {len(pairs):,}, each counted once in a document." * bool(rows),
            f"Lines on a mention with no id, which relate no concepts: {unlinked:,}." * bool(unlinked),
            f"Lines on a mention with several ids, which stand for every pair: {several:,}." * bool(several),
            outcomes and f"Where curators corrected suggestions: {outcomes}.",
        ]
        facts = {"total": len(pairs), "without_id": unlinked, "ambiguous": several, "dropped": corpus.dropped}
        section = Section("Relations", sentences, ("Type", "Documents", "Relations", "Distinct pairs"), rows)
        return {"relations": {**facts, "types": types, "suggested": suggested}}, section


def _won(poll: Poll) -> Lines:
    """The lines as they are drawn today come first, since a note on one may have been edited."""
    then, now = (all_lines(cast(Sequence[Claims], some)) for some in (poll.earlier[:-1], poll.readings))
    return {pair: now.get(pair) or then.get(pair, []) for pair, won in poll.values.items() if won}
