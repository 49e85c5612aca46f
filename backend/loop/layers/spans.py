"""The layer of spans: which words are marked, and under which label."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.spans import Edit
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import Place, by_place, labels_of, marked, place_of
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
    Tally,
)
from corpora import Document, Span, score
from corpora.concepts import concept_set, has_no_concept, verdict_set
from corpora.formats.relation_forms import with_span_ids
from corpora.scoring import Counts, LabelScores

_COLUMNS = ("documents", "spans", "distinct_mentions", "with_concepts", "distinct_concepts")


@dataclass(frozen=True)
class _Marks(Reading):
    labels: Collection[str] = ()

    def has_say(self, key: Place) -> bool:
        """To mark nothing is a vote, under a label that the curator had."""
        return key[2] in self.labels


class Spans(Layer):
    """A key is a span's place. The lead is shown each span together with its concepts."""

    name, unit, grouped_by = "spans", "span", "label"
    kinds = "accepted", "relinked", "moved", "relabelled", "removed", "added"
    explanation = (
        f"{Layer.explanation} A relinked span was kept, with other ids. "
        "By label, a relabelled span is also added to its new label."
    )
    headings = "Span", "Label", "Concept", "Marked by"

    def values(self, document: Document) -> dict[Any, Any]:
        return dict.fromkeys(map(place_of, document.spans), True)

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        return [_Marks(d, self.values(d), labels=labels_of(d)) for d in map(marked, opinions)]

    def recall(
        self, past: Precedent, now: Mapping[Any, Reading]
    ) -> tuple[Sequence[Reading], Reading, set[Any]]:
        kept = Document("", spans=tuple(found[0] for found in past.kept.values()))
        return self.read_then(past), Reading(kept, self.values(kept)), set()

    def are_rivals(self, one: Any, other: Any, readings: Sequence[Reading]) -> bool:
        """Two spans are not, if one of the `readings` has them both."""
        overlap = one[2] == other[2] and one[0] < other[1] and other[0] < one[1]
        return (overlap or one[:2] == other[:2]) and not any(
            one in r.values and other in r.values for r in readings
        )

    def write(self, gold: Document, poll: Poll) -> Document:
        if poll.led:
            return with_span_ids(gold)
        documents = [reading.document for reading in poll.readings]
        holders, decided = by_place(documents), by_place(reading.document for reading in poll.earlier[-1:])

        def span_at(place: Place) -> Span:
            """A decision is not about notes, so the span that the lead kept is taken as its curator has it now."""
            found, kept = holders.get(place, []), decided.get(place, [])
            return ([own for own in found if verdict_set(own) in map(verdict_set, kept)] or found or kept)[0]

        won = sorted(place for place, value in poll.values.items() if value)
        return replace(
            gold,
            spans=tuple(replace(span_at(place), id=f"T{number}") for number, place in enumerate(won, 1)),
            labels=tuple(dict.fromkeys(label for d in reversed(documents) for label in d.labels or ())),
        )

    def options(
        self, said: Mapping[int, Reading], gold: Reading, differing: Collection[Any], decided: Collection[Any]
    ) -> Iterator[Option]:
        """One for each concept that is given at a place. Where there is just one, an empty box goes with it."""
        in_gold = {place_of(span): span for span in gold.document.spans}
        holders: dict[Place, dict[int, Span]] = {place: {} for place in in_gold}
        for revision, reading in said.items():
            for span in reading.document.spans:
                holders.setdefault(place_of(span), {})[revision] = span
        for place, spans in sorted(holders.items()):
            kept, words = in_gold.get(place), gold.document.text[place[0] : place[1]]
            verdicts = {verdict_set(span): span for span in (*spans.values(), *([kept] if kept else []))}
            filled = (
                len(verdicts) == 2 and frozenset() in verdicts and (kept is None or bool(verdict_set(kept)))
            )
            empty = tuple(revision for revision, span in spans.items() if filled and not verdict_set(span))
            agreed = bool(place not in differing and kept and spans and len(verdicts) == 1 + filled)
            voters = tuple(revision for revision, reading in said.items() if reading.has_say(place))
            for verdict, span in sorted(verdicts.items(), key=lambda item: sorted(item[0]))[filled:]:
                by = tuple(
                    revision for revision, own in spans.items() if filled or verdict_set(own) == verdict
                )
                details = (
                    [("", "No concept fits")]
                    if has_no_concept(span)
                    else [(span.label, id) for id in span.concepts]
                )
                facts = {"start": span.start, "end": span.end, "mention": words, "label": span.label}
                facts |= {"concepts": span.concepts, "no_concept": has_no_concept(span)}
                yield Option(
                    place,
                    span,
                    words,
                    span.label,
                    details,
                    facts,
                    span,
                    by,
                    voters,
                    empty,
                    span is kept,
                    agreed,
                )

    def size(self, document: Document) -> int:
        return len(document.spans)

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        for edit in spans:
            moved_to = edit.submitted.label if edit.kind == "relabelled" and edit.submitted else None
            yield Change(
                edit.label, "relinked" if edit.kind == "accepted" and edit.relinked else edit.kind, moved_to
            )

    def progress_json(self, tally: Tally) -> dict[str, Any]:
        return asdict(tally)

    def headlines(self, tally: Tally) -> list[Figure]:
        kept = f"{tally.counts['accepted']:,} of {tally.suggested:,}, with span, label and ids unchanged"
        return [
            Figure(
                "Suggestions accepted",
                tally.shares["accepted"],
                kept if tally.suggested else "No suggestion has been corrected yet",
            ),
            Figure(
                "Added by curators", tally.shares["added"], "of the submitted spans had not been suggested"
            ),
        ]

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, dict[str, Any]]:
        counts = _scores(pairs)["exact"].micro
        return counts.fp + counts.fn, counts.to_json()

    def agree(self, pairs: Sequence[tuple[Revision, Revision]]) -> Measures:
        def under(document: Document, other: Document) -> Document:
            """A curator is not held to a label that the config did not have for both."""
            labels = set(document.labels or ()).intersection(other.labels or ())
            return Document(
                document.text, spans=tuple(span for span in document.spans if span.label in labels)
            )

        documents = [(marked(one), marked(other)) for one, other in pairs]
        return _scores([(under(one, other), under(other, one)) for one, other in documents])

    def agreement_json(self, measures: Measures) -> dict[str, Any]:
        return {name: measures.get(name, LabelScores({})).to_json() for name in ("exact", "partial")}

    def figures(self, measures: Measures) -> list[Figure]:
        exact, partial = (measures[name].micro if measures else Counts() for name in ("exact", "partial"))
        spans = 2 * exact.tp + exact.fp + exact.fn
        return [
            Figure("Spans", spans),
            Figure("Exact F1", exact.f1 if spans else None, "Same label, same ends"),
            Figure("Partial F1", partial.f1 if spans else None, "Same label, overlapping"),
        ]

    def describe(self, corpus: Published) -> tuple[dict[str, Any], Section | None]:
        """A label's documents are those annotated for it, whether or not they have a span of it."""
        rows = []
        for label, documents in sorted(Counter(x for d in corpus.documents for x in labels_of(d)).items()):
            found = [
                (d.text[s.start : s.end].casefold(), concept_set(s))
                for d in corpus.documents
                for s in d.spans
                if s.label == label
            ]
            linked = [ids for _, ids in found if ids]
            rows.append(
                (label, documents, len(found), len(dict(found)), len(linked), len(set().union(*linked)))
            )
        facts = {"spans": sum(row[2] for row in rows), "spans_dropped": corpus.dropped}
        labels = {label: dict(zip(_COLUMNS, counts, strict=True)) for label, *counts in rows}
        header = ("Label", *(name.replace("_", " ").capitalize() for name in _COLUMNS))
        return facts | {"labels": labels}, Section("Labels", [], header, rows)


def _scores(pairs: Sequence[tuple[Document, Document]]) -> Measures:
    found = pairs and score(
        *([replace(pair[side], id=str(n)) for n, pair in enumerate(pairs)] for side in (0, 1))
    )
    return {name: getattr(found, name) if found else LabelScores({}) for name in ("exact", "partial")}
