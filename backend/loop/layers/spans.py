"""The layer of spans: which words are marked, and under which label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.spans import Change, Edit
from backend.loop.layers.figures import Figure, Json, Measures, Published, Section, Tally
from backend.loop.layers.layer import Keys, Layer, mention
from backend.loop.layers.opinions import Place, by_place, labels_of, marked, place_of
from backend.loop.layers.polls import Option, Poll, Precedent, Reading, Recalled
from corpora import Document, Span, score
from corpora.concepts import concept_set, has_no_concept, verdict_set
from corpora.formats.relation_forms import with_span_ids
from corpora.scoring import Counts, LabelScores

_COLUMNS = ("documents", "spans", "distinct_mentions", "with_concepts", "distinct_concepts")


@dataclass(frozen=True)
class _Marks(Reading):
    labels: Sequence[str] = ()

    def has_say(self, key: Place) -> bool:
        """To mark nothing is a vote, under a label that the curator had."""
        return key[2] in self.labels


class Spans(Layer):
    """A key is a span's place. The lead is shown each span together with its concepts."""

    name, unit, grouped_by = "spans", "span", "label"
    headings = "Span", "Label", "Concept", "Marked by"
    kinds = "accepted", "relinked", "moved", "relabelled", "removed", "added"
    explanation = (
        f"{Layer.explanation} A relinked span was kept, with other ids. "
        "By label, a relabelled span is also added to its new label."
    )

    def values(self, document: Document) -> dict[Any, Any]:
        return dict.fromkeys(map(place_of, document.spans), True)

    def write(self, gold: Document, poll: Poll) -> Document:
        if poll.led:
            return with_span_ids(gold)
        documents = [reading.document for reading in poll.readings]
        holders, decided = by_place(documents), by_place(reading.document for reading in poll.earlier[-1:])
        spans: list[Span] = []
        for place in sorted(place for place, won in poll.values.items() if won):
            found, kept = holders.get(place, []), decided.get(place, [])
            # A decision is not about notes, so the span that the lead kept is taken as its curator has it now.
            alike = [own for own in found if verdict_set(own) in map(verdict_set, kept)]
            spans.append(replace((alike or found or kept)[0], id=f"T{len(spans) + 1}"))
        labels = dict.fromkeys(label for document in reversed(documents) for label in document.labels or ())
        return replace(gold, spans=tuple(spans), labels=tuple(labels))

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        return [_Marks(d, self.values(d), labels=labels_of(d)) for d in map(marked, opinions)]

    def recall(self, past: Precedent, now: Mapping[Any, Reading]) -> Recalled:
        return self.read_then(past), Reading(past.document, self.values(past.document)), set()

    def are_rivals(self, one: Any, other: Any, readings: Sequence[Reading]) -> bool:
        """Two spans are not, if one of the `readings` has them both."""
        clash = one[:2] == other[:2] or (one[2] == other[2] and one[0] < other[1] and other[0] < one[1])
        return clash and not any(one in own.values and other in own.values for own in readings)

    def options(
        self, said: Mapping[int, Reading], gold: Reading, differing: Keys, decided: Keys
    ) -> Iterator[Option]:
        """One for each concept that is given at a place. Where there is just one, an empty box goes with it."""
        marks = {revision: by_place([reading.document]) for revision, reading in said.items()}
        in_gold = {place_of(span): span for span in gold.document.spans}
        for place, spans in sorted(by_place(own.document for own in (*said.values(), gold)).items()):
            given = {revision: verdict_set(own[place][0]) for revision, own in marks.items() if place in own}
            verdicts, kept = {verdict_set(span): span for span in spans}, in_gold.get(place)
            filled = len(verdicts) == 2 and frozenset() in verdicts and bool(not kept or verdict_set(kept))
            empty = [revision for revision in given if filled and not given[revision]]
            agreed = bool(place not in differing and kept and given and len(verdicts) == 1 + filled)
            voters = [revision for revision, reading in said.items() if reading.has_say(place)]
            for verdict in sorted(verdicts, key=sorted)[filled:]:
                option = self.option(place, verdicts[verdict], gold)
                by = [revision for revision in given if filled or given[revision] == verdict]
                option = replace(option, marked_by=by, voters=voters, abstained=empty)
                yield replace(option, in_gold=option.span is kept, agreed=agreed)

    def option(self, key: Any, value: Any, source: Reading) -> Option:
        none = has_no_concept(value)
        details = [("", "No concept fits")] if none else [(value.label, id) for id in value.concepts]
        facts = mention(value, source.document) | {"concepts": value.concepts, "no_concept": none}
        return Option(key, value, str(facts["mention"]), value.label, details, facts, value)

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        for edit in spans:
            kind = "relinked" if edit.kind == "accepted" and edit.relinked else edit.kind
            yield Change(
                edit.label, kind, edit.submitted.label if kind == "relabelled" and edit.submitted else ""
            )

    def progress_json(self, tally: Tally) -> Json:
        return tally._asdict()

    def headlines(self, tally: Tally) -> list[Figure]:
        kept = f"{tally.counts['accepted']:,} of {tally.suggested:,}, with span, label and ids unchanged"
        added = Figure("Added by curators", tally.shares["added"], "of the spans had not been suggested")
        return [Figure("Suggestions accepted", tally.shares["accepted"], kept), added]

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, Json]:
        counts = sum(_measures(pairs)["exact"].values(), Counts()) if pairs else Counts()
        return counts.fp + counts.fn, counts.to_json()

    def agree(self, pairs: Sequence[tuple[Revision, Revision]]) -> Measures:
        """A curator is not held to a label that the config did not have for both."""
        shared = []
        for one, other in (map(marked, pair) for pair in pairs):
            labels = set(one.labels or ()).intersection(other.labels or ())
            spans = (tuple(span for span in own.spans if span.label in labels) for own in (one, other))
            shared.append([Document(one.text, spans=own) for own in spans])
        return _measures(shared)

    def agreement_json(self, measures: Measures) -> Json:
        return {name: LabelScores(measures.get(name, {})).to_json() for name in ("exact", "partial")}

    def figures(self, totals: Mapping[str, Counts]) -> list[Figure]:
        spans = 2 * totals["exact"].tp + totals["exact"].fp + totals["exact"].fn
        exact, partial = (totals[name].f1 if spans else None for name in ("exact", "partial"))
        return [
            Figure("Spans", spans),
            Figure("Exact F1", exact, "Same label, same ends"),
            Figure("Partial F1", partial, "Same label, overlapping"),
        ]

    def describe(self, corpus: Published) -> tuple[Json, Section]:
        """A label's documents are those annotated for it, whether or not they have a span of it."""
        spans, rows = [(d.text[s.start : s.end].casefold(), s) for d in corpus.documents for s in d.spans], []
        for label, documents in sorted(Counter(x for d in corpus.documents for x in labels_of(d)).items()):
            found = [(words, concept_set(span)) for words, span in spans if span.label == label]
            ids = [own for _, own in found if own]
            rows.append((label, documents, len(found), len(dict(found)), len(ids), len(set().union(*ids))))
        labels = {label: dict(zip(_COLUMNS, counts, strict=True)) for label, *counts in rows}
        header = ("Label", *(name.replace("_", " ").capitalize() for name in _COLUMNS))
        facts = {"spans": len(spans), "spans_dropped": corpus.dropped, "labels": labels}
        return facts, Section("Labels", [], header, rows)


def _measures(pairs: Sequence[Sequence[Document]]) -> Measures:
    found = score(*([replace(pair[side], id=str(n)) for n, pair in enumerate(pairs)] for side in (0, 1)))
    return {"exact": found.exact.labels, "partial": found.partial.labels}
