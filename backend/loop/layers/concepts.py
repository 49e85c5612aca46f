"""The layer of concepts: each span's ids, or the verdict that none fits."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.provenance import derivations, derived_ids
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.concepts import CONCEPT_KINDS, concept_edits
from backend.loop.edits.spans import Edit, compare
from backend.loop.layers.layer import Layer, accuracy
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.parts import (
    Change,
    Figure,
    Measures,
    Poll,
    Precedent,
    Published,
    Reading,
    Section,
    Tally,
)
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
    kinds, whole = CONCEPT_KINDS, "Concepts"
    explanation = (
        "A concept counts once in an annotation. "
        "Its id was accepted as suggested, chosen among those on offer, or searched for."
    )

    def values(self, document: Document) -> dict[Any, Any]:
        return {place_of(span): verdict_set(span) for span in document.spans}

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        return [
            Reading(d, self.values(d), {place_of(span) for span in d.spans if derived_ids(span)})
            for d in map(marked, opinions)
        ]

    def recall(
        self, past: Precedent, now: Mapping[Any, Reading]
    ) -> tuple[Sequence[Reading], Reading, set[Any]]:
        kept = Document("", spans=tuple(found[0] for found in past.kept.values()))
        # Regions that looked alike to the lead may have turned out to differ when they were read again.
        blurred = {
            place_of(found[0]) for found in past.kept.values() if len(set(map(verdict_set, found))) > 1
        }
        held = {place for place in blurred if any(place in reading.values for reading in now.values())}
        return self.read_then(past), Reading(kept, self.values(kept)), held

    def write(self, gold: Document, poll: Poll) -> Document:
        holders = by_place(reading.document for reading in (*poll.readings, *poll.earlier[-1:]))

        def linked(span: Span) -> Span:
            if not (won := poll.values.get(place_of(span))):
                return (
                    replace(with_verdict(span, ()), candidates=(), provenance={})
                    if verdict_of(span)
                    else span
                )
            givers = (own for own in holders[place_of(span)] if verdict_set(own) == won)
            source = min(givers, key=lambda own: len(derived_ids(own)))
            return with_verdict(replace(span, provenance=source.provenance), verdict_of(source))

        return replace(gold, spans=tuple(map(linked, gold.spans)))

    def stranded(self, gold: Document, poll: Poll, places: Collection[Any]) -> set[Any]:
        return set()

    def shown(self, document: Document) -> object:
        return [(verdict_of(span), [(c.id, c.name) for c in span.candidates]) for span in document.spans]

    def size(self, document: Document) -> int:
        return sum(len(span.concepts) for span in document.spans)

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        return (Change(edit.label, edit.kind) for edit in concept_edits(spans))

    def progress_json(self, tally: Tally) -> dict[str, Any]:
        return {"concepts": tally.counts, "concept_shares": tally.shares}

    def headlines(self, tally: Tally) -> list[Figure]:
        note = "of {:,}; {chosen:,} chosen, {searched:,} searched for".format(tally.suggested, **tally.counts)
        return [Figure("Ids accepted", tally.shares["accepted"], note)]

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, dict[str, Any]]:
        found = Counter(
            e.kind for gold, shown in pairs for e in concept_edits(compare(shown.spans, gold.spans))
        )
        return sum(_COSTS[kind] * n for kind, n in found.items()), {
            "concepts": {k: found[k] for k in CONCEPT_KINDS}
        }

    def versus(self, new: Mapping[str, Any], old: Mapping[str, Any]) -> str:
        right, searched = (
            f"{new['concepts'][k]} against {old['concepts'][k]}" for k in ("accepted", "searched")
        )
        total = sum(new["concepts"].values())
        return f"Of their {total} concepts, {right} have the right id and {searched} need a search." * bool(
            total
        )

    def agreement_json(self, measures: Measures) -> dict[str, Any]:
        return {"concepts": accuracy(measures.get("concepts"))}

    def describe(self, corpus: Published) -> tuple[dict[str, Any], Section | None]:
        spans = [span for document in corpus.documents for span in document.spans]
        ids, distinct = sum(map(self.size, corpus.documents)), len(set().union(*map(concept_set, spans)))
        derived = Counter(derivations(spans))
        sentences = [f"Concept ids: {ids:,}. Distinct concepts: {distinct:,}."]
        if corpus.as_submitted:
            sentences.append(
                "Every id is as a curator submitted it. Those that Curaloop derived are left out."
            )
        elif ids:
            ways = ", ".join(
                f"{count:,} {_DERIVATIONS.get(way, way)}" for way, count in derived.most_common()
            )
            sentences.append(
                f"Ids that Curaloop derived after a submission: {derived.total():,}{ways and f' ({ways})'}."
            )
        facts = {
            "concept_ids": ids,
            "distinct_concepts": distinct,
            "derived_ids": dict(derived.most_common()),
        }
        return facts | {"concept_ids_dropped": corpus.dropped}, Section("Concepts", sentences)
