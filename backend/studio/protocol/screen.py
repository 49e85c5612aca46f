"""What is on a curator's screen, as far as an interactive request tells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self

from backend.domain.clock import now
from backend.loop.picker.choosing import may_be_keys
from backend.studio import payloads, picker
from backend.studio.annotations import read_spans
from backend.studio.label_config import LabelConfig
from corpora import Document, Span
from corpora.concepts import verdict_of
from corpora.formats.label_studio.items import Item, details_by_region, mark_of

# The editor sends its request at once, and a draft that was saved before this cannot have crossed with it.
_IN_FLIGHT = timedelta(seconds=2)


@dataclass(frozen=True, slots=True)
class Region:
    """A span as the editor shows it, with its label items and those of its per-region controls."""

    span: Span
    items: Sequence[Item]
    details: Sequence[Item]
    origin: object

    @property
    def mark(self) -> Item:
        return mark_of(self.items[0])

    @property
    def is_suggestion(self) -> bool:
        """Whether the curator has yet to decide anything about it."""
        return picker.is_untouched(self.span, self.mark, self.origin)

    @property
    def is_relabelled(self) -> bool:
        """Whether the curator has given it another label since Curaloop wrote its box."""
        return self.origin != "prediction" and self.mark.get("for", self.span.label) != self.span.label

    @property
    def has_typed_concept(self) -> bool:
        """Whether the curator filled this very mention's box, which sets it apart from its repeats."""
        if "concepts" in self.mark:
            return bool(self.mark.get("typed")) or picker.is_retyped(self.span, self.mark)
        return self.origin == "manual" and bool(verdict_of(self.span))

    @property
    def has_own_concept(self) -> bool:
        """Whether the curator gave this very mention its concept, by a search or in its box."""
        return bool(self.mark.get("chosen")) or self.has_typed_concept


@dataclass(frozen=True, slots=True)
class Screen:
    """`sent` has every region of one label, as it is now. `others` are the rest, as they were last saved."""

    document: Document
    sent: Sequence[Region]
    others: Sequence[Region]
    predicted: Sequence[Span]
    # The ids of regions that were there before this request.
    earlier: frozenset[object]
    # What lay in each region's picker when the task was last submitted.
    submitted_searches: Mapping[object, Sequence[str]]

    @classmethod
    def of(
        cls, context: Sequence[Item], task: payloads.Task, document: Document, config: LabelConfig
    ) -> Self:
        sent = _regions(context, document, config)
        submitted = [annotation.result for annotation in task.annotations]
        predicted = task.predictions[-1].result if task.predictions else []
        saved = [predicted, *submitted, *(draft.result for draft in task.drafts)][-1]
        labels, ids = {region.span.label for region in sent}, {region.span.id for region in sent}
        others = [
            region
            for region in _regions(
                saved, document, config, origin="prediction" if saved is predicted else None
            )
            if region.span.id not in ids and not (region.span.label in labels and region.is_suggestion)
        ]
        settled = [d.result for d in task.drafts if d.updated_at and d.updated_at < now() - _IN_FLIGHT]
        earlier = frozenset(str(item.get("id")) for result in (*submitted, *settled) for item in result)
        searches: dict[object, Sequence[str]] = {
            id: picker.searches(details)
            for result in submitted
            for id, details in details_by_region(result).items()
        }
        return cls(document, sent, others, read_spans(predicted, document, config), earlier, searches)

    def sought(self, region: Region) -> str:
        """The search that awaits an answer. A stray key that was submitted with the task is none."""
        words = picker.sought(region.details)
        is_old = self.submitted_searches.get(region.span.id) == picker.searches(region.details)
        return "" if is_old and may_be_keys(words) else words

    @property
    def drawn(self) -> Region | None:
        """The region that the curator has just drawn, if that caused the request. The editor lists it last."""
        last = self.sent[-1] if self.sent else None
        if last and last.origin == "manual" and not (last.details or last.mark):
            return None if last.span.id in self.earlier else last
        return None

    @property
    def removed(self) -> list[Span]:
        """The predicted spans that are not among those sent."""
        present = {(region.span.start, region.span.end, region.span.label) for region in self.sent}
        return [span for span in self.predicted if (span.start, span.end, span.label) not in present]


def _regions(
    result: Sequence[Item], document: Document, config: LabelConfig, *, origin: str | None = None
) -> list[Region]:
    """In the editor's order, under the labels that the curator sees."""
    labelled = defaultdict(list)
    for item in result:
        if item.get("type") == "labels":
            labelled[str(item.get("id"))].append(item)
    details = details_by_region(result)
    # With this origin, no label is put back.
    as_seen = [{**item, "origin": "manual"} for item in result]
    spans = {span.id: replace(span, provenance={}) for span in read_spans(as_seen, document, config)}
    return [
        Region(spans[id], items, details.get(id, []), origin or items[0].get("origin", "manual"))
        for id, items in labelled.items()
        if id in spans
    ]
