"""Answers to the editor while a curator works on a task."""

from collections.abc import Sequence
from typing import Any

from backend.loop.corrections.namesakes import Namesakes
from backend.loop.suggesters.repeats import find_repeats
from backend.studio import results
from backend.studio.label_config import LabelConfig
from backend.studio.protocol.screen import Region, Screen
from corpora import Span


def answer(screen: Screen, config: LabelConfig) -> list[dict[str, Any]]:
    """The regions to add or to replace."""
    if (drawn := screen.drawn) is None:
        return []
    return [
        item
        for span in _repeats(screen, drawn, drawn.span)
        for item in results.live_region(span, screen.document, config, mark={"repeat": True})
    ]


def _repeats(screen: Screen, drawn: Region, model: Span) -> Sequence[Span]:
    """A term's repeats are offered once, so that those which the curator removed stay away."""
    text = screen.document.text
    namesakes = Namesakes(text)
    offered = (region for region in screen.sent if region.mark.get("repeat") or region.mark.get("drawn"))
    if namesakes.group(drawn.span) in {namesakes.group(region.span) for region in offered}:
        return []
    regions = [*screen.sent, *screen.others]
    return find_repeats(
        text,
        model,
        decided=[region.span for region in regions if not region.is_suggestion],
        suggested=[region.span for region in regions if region.is_suggestion],
        removed=screen.removed,
    )
