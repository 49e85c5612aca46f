"""Answers to the editor while a curator works on a task: a concept for a search, and repeats for a new span."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from backend.loop.corrections.choosing import choose
from backend.loop.corrections.namesakes import Namesakes
from backend.loop.suggesters.repeats import find_repeats
from backend.loop.vocabularies import ProjectVocabularies
from backend.studio import picker, results
from backend.studio.label_config import LabelConfig
from backend.studio.protocol.screen import Region, Screen
from corpora import Document, Span
from corpora.concepts import NONE_FITS, verdict_of, with_verdict
from corpora.document import Candidate
from corpora.formats.label_studio.items import is_concept_box, is_picker_item
from model.steps import without_concepts


@dataclass(frozen=True)
class LiveAnswer:
    """`link` gives a document's spans the concepts that would be suggested for them."""

    screen: Screen
    config: LabelConfig
    vocabularies: ProjectVocabularies
    link: Callable[[Document], Document]

    def items(self) -> list[dict[str, Any]]:
        """The regions to add or to replace."""
        if searching := [region for region in self.screen.sent if self._is_searching(region)]:
            return list(self._concepts(searching))
        return list(self._repeats(drawn)) if (drawn := self.screen.drawn) else []

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes(self.screen.document.text)

    def _group(self, span: Span) -> object:
        return self._namesakes.group(span, self.vocabularies)

    def _concepts(self, searching: list[Region]) -> Iterator[dict[str, Any]]:
        """Each search's concept, for its mention and for the namesakes that the curator has given no other."""
        spread: dict[object, Span] = {}
        for region in searching:
            span = region.span
            words = self.screen.document.text[span.start : span.end]
            known = self.vocabularies.of(span.label)
            choice = choose(picker.sought(region.details), words, picker.listed(region.details), known)
            span = replace(span, candidates=choice.candidates)
            if choice.concepts is None:
                chosen = region.has_own_concept
            else:
                span, chosen = with_verdict(span, choice.concepts or (NONE_FITS,)), True
                spread[self._group(span) or span.id] = span
            yield from self._replaced(region, self._named(span), note=choice.note, chosen=chosen)
        for region in self.screen.sent:
            model = spread.get(self._group(region.span))
            if model and region not in searching and not region.has_own_concept:
                span = with_verdict(replace(region.span, candidates=model.candidates), verdict_of(model))
                yield from self._replaced(region, span)

    def _repeats(self, drawn: Region) -> Iterator[dict[str, Any]]:
        """A term's repeats are offered once, so that those which the curator removed stay away."""
        screen, span = self.screen, drawn.span
        term = self._namesakes.term(span)
        kin = [r for r in screen.sent if r is not drawn and term and self._namesakes.term(r.span) == term]
        if self._has_picker(drawn):
            span = self._linked(span, kin)
            yield from self._replaced(drawn, span, drawn=True)
        if any(region.mark.get("repeat") or region.mark.get("drawn") for region in kin):
            return
        regions = [*screen.sent, *screen.others]
        for repeat in find_repeats(
            screen.document.text,
            span,
            decided=[region.span for region in regions if not region.is_suggestion],
            suggested=[region.span for region in regions if region.is_suggestion],
            removed=screen.removed,
        ):
            is_apart = self._has_picker(drawn) and self._group(repeat) != self._group(span)
            offered = self._linked(without_concepts(repeat), kin) if is_apart else repeat
            yield from results.live_region(offered, screen.document, self.config, mark={"repeat": True})

    def _linked(self, span: Span, kin: list[Region]) -> Span:
        """A new mention has the concept that its namesakes have, above all one that the curator chose."""
        same = (region for region in kin if self._group(region.span) == self._group(span))
        if model := max(
            same, key=lambda region: (region.has_own_concept, bool(verdict_of(region.span))), default=None
        ):
            listed = tuple(map(Candidate, picker.listed(model.details)))
            if verdict_of(model.span) or listed:
                return self._named(with_verdict(replace(span, candidates=listed), verdict_of(model.span)))
        return self.link(replace(self.screen.document, spans=(span,))).spans[0]

    def _named(self, span: Span) -> Span:
        """The span with its own concepts among its candidates, and a name for each of those."""
        known, ids = self.vocabularies.of(span.label), [candidate.id for candidate in span.candidates]
        ids += [id for id in span.concepts if id not in ids]
        return replace(span, candidates=tuple(Candidate(id, known.caption(id)) for id in ids))

    def _replaced(self, region: Region, span: Span, *, note: str = "", **mark: bool) -> list[dict[str, Any]]:
        """A reply replaces a region whole, so it repeats whatever else the curator has said of it."""
        document = self.screen.document
        items = results.live_region(span, document, self.config, mark=mark, labelled=region.items, note=note)
        others = (item for item in region.details if not (is_picker_item(item) or is_concept_box(item)))
        return [*items, *map(dict, others)] if items else []

    def _is_searching(self, region: Region) -> bool:
        return self._has_picker(region) and bool(picker.sought(region.details))

    def _has_picker(self, region: Region) -> bool:
        place = self.config.place(self.screen.document, region.span)
        return place is not None and place[0].has_picker
