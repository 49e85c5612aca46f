"""Answers to the editor while a curator works on a task: a concept for a search or a new label, and repeats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from backend.loop.picker.choosing import choose, outlives_relabelling
from backend.loop.picker.namesakes import Namesakes
from backend.loop.suggesters.repeats import find_repeats
from backend.loop.vocabularies import ProjectVocabularies
from backend.studio import picker, results
from backend.studio.label_config import LabelConfig
from backend.studio.protocol.screen import Region, Screen
from corpora import Document, Span
from corpora.concepts import NONE_FITS, verdict_of, with_verdict
from corpora.document import Candidate
from corpora.formats.label_studio.items import is_concept_box, is_picker_item
from model.linking import without_concepts


@dataclass(frozen=True)
class LiveAnswer:
    """`link` gives a document's spans the concepts that would be suggested for them.

    `answer` gives new mentions of a document the choices that would be suggested for them. `is_first` says whether a
    term's repeats on this screen are offered for no region but the one with this id.
    """

    screen: Screen
    config: LabelConfig
    vocabularies: ProjectVocabularies
    link: Callable[[Document], Document]
    answer: Callable[[Sequence[Span], Document], Sequence[Span]]
    is_first: Callable[[object, str], bool]

    def items(self) -> list[dict[str, Any]]:
        """The regions to add or to replace."""
        if searching := [region for region in self.screen.sent if self._is_searching(region)]:
            return list(self._concepts(searching))
        items = list(self._repeats(drawn)) if (drawn := self.screen.drawn) else []
        for region in filter(self._is_mislinked, self.screen.sent):
            items += self._replaced(region, self._relinked(region), drawn=True, chosen=False, typed=False)
        return items

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes(self.screen.document.text)

    def _group(self, span: Span) -> object:
        return self._namesakes.group(span, self.vocabularies)

    def _concepts(self, searching: list[Region]) -> Iterator[dict[str, Any]]:
        """Each search's concept, for its mention and for the namesakes whose own box nobody typed in."""
        spread: dict[object, Span] = {}
        for region in searching:
            span, listed = region.span, picker.listed(region.details)
            words = self.screen.document.text[span.start : span.end]
            choice = choose(self.screen.sought(region), words, listed, span.label, self.vocabularies)
            span = replace(span, candidates=choice.candidates)
            if choice.concepts is not None:
                span, chosen, typed = with_verdict(span, choice.concepts or (NONE_FITS,)), True, False
                spread[self._group(span) or span.id] = span
            elif self._is_mislinked(region):
                span, chosen, typed = self._relinked(region), False, False
                if [candidate.id for candidate in choice.candidates] != listed:
                    span = replace(span, candidates=choice.candidates)
            else:
                chosen, typed = region.has_own_concept, region.has_typed_concept
            yield from self._replaced(region, self._named(span), note=choice.note, chosen=chosen, typed=typed)
        for region in self.screen.sent:
            model = spread.get(self._group(region.span))
            if model and not (self._is_searching(region) or region.has_typed_concept):
                span = with_verdict(replace(region.span, candidates=model.candidates), verdict_of(model))
                yield from self._replaced(region, span)

    def _repeats(self, drawn: Region) -> Iterator[dict[str, Any]]:
        """A term's repeats are offered once, so that those which the curator removed stay away."""
        screen, span = self.screen, drawn.span
        kin = self._kin(drawn)
        if self._has_picker(drawn):
            [span] = self._answered([self._linked(span, kin)])
            yield from self._replaced(drawn, span, drawn=True)
        if any(region.mark.get("repeat") or region.mark.get("drawn") for region in kin):
            return
        regions = [*screen.sent, *screen.others]
        repeats = find_repeats(
            screen.document.text,
            span,
            decided=[region.span for region in regions if not region.is_suggestion],
            suggested=[region.span for region in regions if region.is_suggestion],
            removed=screen.removed,
        )
        # Once they have all been removed, nothing on the screen shows that they were offered.
        if repeats and not self.is_first(self._namesakes.term(span), str(span.id)):
            return
        for repeat in self._answered(repeats):
            is_apart = self._has_picker(drawn) and self._group(repeat) != self._group(span)
            offered = self._linked(without_concepts(repeat), kin) if is_apart else repeat
            yield from results.live_region(offered, screen.document, self.config, mark={"repeat": True})

    def _answered(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Each from its own sentence: a repeat of a mention that is denied need not be."""
        regions = (*self.screen.sent, *self.screen.others)
        return self.answer(spans, replace(self.screen.document, spans=tuple(r.span for r in regions)))

    def _kin(self, region: Region) -> list[Region]:
        """The other mentions of the same term, but for those whose concept is still another label's."""
        term = self._namesakes.term(region.span)
        same = (
            r for r in self.screen.sent if r is not region and term and self._namesakes.term(r.span) == term
        )
        return [other for other in same if not self._is_mislinked(other)]

    def _is_mislinked(self, region: Region) -> bool:
        """Whether its box is as it was under a former label, and does not hold under the present one."""
        if not (region.is_relabelled and self._has_picker(region)) or picker.is_retyped(
            region.span, region.mark
        ):
            return False
        known, ids = self.vocabularies.of(region.span.label), verdict_of(region.span)
        return not (ids and all(outlives_relabelling(id, known) for id in ids))

    def _relinked(self, region: Region) -> Span:
        return self._linked(without_concepts(region.span), self._kin(region))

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
        # The mark goes on saying what was suggested, so that the curator's own answer is not taken for that.
        noted = (
            {"choices": region.mark.get("choices", {})}
            if picker.is_answered(region.span, region.mark)
            else {}
        )
        items = results.live_region(
            span, document, self.config, mark=mark | noted, labelled=region.items, note=note
        )
        written = {item["from_name"] for item in items}
        others = (
            item
            for item in region.details
            if not (is_picker_item(item) or is_concept_box(item) or item.get("from_name") in written)
        )
        return [*items, *map(dict, others)] if items else []

    def _is_searching(self, region: Region) -> bool:
        return self._has_picker(region) and bool(self.screen.sought(region))

    def _has_picker(self, region: Region) -> bool:
        place = self.config.place(self.screen.document, region.span)
        return place is not None and place[0].has_picker
