"""The layer of concepts: each span's ids, or the verdict that none fits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.provenance import derivations, derived_ids
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.concepts import concept_edits
from backend.loop.edits.spans import Change, Edit, compare
from backend.loop.layers.figures import Figure, Json, Published, Section, Tally
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.polls import Poll, Precedent, Reading, Recalled
from corpora import Document, Span
from corpora.concepts import concept_set, verdict_of, verdict_set, with_verdict

# In span errors: choosing among candidates is about as quick as mending a span, and a search is slower.
_COSTS = {"accepted": 0, "chosen": 1, "searched": 3}
_DERIVATIONS = {
    "name": "from a name that a curator typed",
    "search": "from a search that was submitted before its answer came",
    "repeat": "from a repeat of the mention",
    "abbreviation": "from its abbreviation or long form",
}


class Concepts(Layer):
    """A key is a span's place, as in the layer of spans, so that a mention is open as a whole."""

    name, unit, grouped_by = "concepts", "concept", "label"
    kinds, whole = tuple(_COSTS), "Concepts"
    explanation = (
        "A concept counts once in an annotation. Its id was accepted, chosen from a list, or searched for."
    )

    def values(self, document: Document) -> dict[Any, Any]:
        return {place_of(span): verdict_set(span) for span in document.spans}

    def write(self, gold: Document, poll: Poll) -> Document:
        holders = by_place(reading.document for reading in (*poll.readings, *poll.earlier[-1:]))

        def linked(span: Span) -> Span:
            won = poll.values.get(place_of(span))
            givers = (own for own in holders[place_of(span)] if verdict_set(own) == won)
            source = min(givers, key=lambda own: len(derived_ids(own)), default=None) if won else None
            if source:
                return with_verdict(replace(span, provenance=source.provenance), verdict_of(source))
            return replace(with_verdict(span, ()), candidates=(), provenance={}) if verdict_of(span) else span

        return replace(gold, spans=tuple(map(linked, gold.spans)))

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        documents = map(marked, opinions)
        return [
            Reading(d, self.values(d), set(map(place_of, filter(derived_ids, d.spans)))) for d in documents
        ]

    def recall(self, past: Precedent, now: Mapping[Any, Reading]) -> Recalled:
        # Regions that looked alike to the lead may have turned out to differ when they were read again.
        blurred = {place_of(own[0]) for own in past.kept.values() if len(set(map(verdict_set, own))) > 1}
        held = {place for place in blurred if any(place in reading.values for reading in now.values())}
        return self.read_then(past), Reading(past.document, self.values(past.document)), held

    def shown(self, document: Document) -> object:
        return [(verdict_of(span), [(c.id, c.name) for c in span.candidates]) for span in document.spans]

    def size(self, document: Document) -> int:
        return sum(len(span.concepts) for span in document.spans)

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        return concept_edits(spans)

    def progress_json(self, tally: Tally) -> Json:
        return {"concepts": tally.counts, "concept_shares": tally.shares}

    def headlines(self, tally: Tally) -> list[Figure]:
        note = "{accepted:,} as suggested, {chosen:,} chosen, {searched:,} searched for".format(
            **tally.counts
        )
        return [Figure("Ids accepted", tally.shares["accepted"], note)]

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, Json]:
        kinds = [
            edit.kind for gold, shown in pairs for edit in concept_edits(compare(shown.spans, gold.spans))
        ]
        return sum(_COSTS[kind] for kind in kinds), {"concepts": {kind: kinds.count(kind) for kind in _COSTS}}

    def versus(self, new: Mapping[str, Any], old: Mapping[str, Any]) -> str:
        after, before = new["concepts"], old["concepts"]
        right, searched = (f"{after[kind]} against {before[kind]}" for kind in ("accepted", "searched"))
        words = f"Of their {sum(after.values())} concepts, {right} have the right id and {searched} need a search."
        return words if any(after.values()) else ""

    def describe(self, corpus: Published) -> tuple[Json, Section]:
        spans = [span for document in corpus.documents for span in document.spans]
        ids, distinct = sum(map(self.size, corpus.documents)), len(set().union(*map(concept_set, spans)))
        derived = dict(Counter(derivations(spans)).most_common())
        ways = ", ".join(f"{count:,} {_DERIVATIONS.get(way, way)}" for way, count in derived.items())
        how = (
            f"Ids that Curaloop derived after a submission: {sum(derived.values()):,}{ways and f' ({ways})'}."
        )
        if corpus.as_submitted:
            how = "Every id is as a curator submitted it. Those that Curaloop derived are left out."
        sentences = [f"Concept ids: {ids:,}. Distinct concepts: {distinct:,}.", how if ids else ""]
        facts = {"concept_ids": ids, "distinct_concepts": distinct, "derived_ids": derived}
        return facts | {"concept_ids_dropped": corpus.dropped}, Section("Concepts", sentences)
