"""The concept picker's two boxes: what is written in the list of candidates, and what is read from both."""

import re
from collections.abc import Sequence
from typing import Any

from backend.loop.picker.choosing import LONGEST
from corpora import Span
from corpora.concepts import verdict_of, with_verdict
from corpora.formats.label_studio.concept_boxes import concept_line, read_concepts, read_verdict
from corpora.formats.label_studio.items import FIND, MATCHES, Item, lines_of, text_box

_CHOSEN = "  ✓"
_NUMBERED = re.compile(rf"\d+\. (.*?)(?:{_CHOSEN})?", re.DOTALL)


def matches_box(region: Item, span: Span, note: str = "") -> list[dict[str, Any]]:
    """The numbered candidates, with a tick beside the span's own concepts."""
    names = {candidate.id: candidate.name for candidate in span.candidates}
    ids = [*(id for id in span.concepts if id not in names), *names]
    lines = [
        f"{number}. {concept_line(id, names.get(id, ''))}{_CHOSEN if id in span.concepts else ''}"
        for number, id in enumerate(ids, 1)
    ]
    lines = [note, *lines] if note else lines
    return [text_box(region, MATCHES, lines) | {"readonly": True}] if lines else []


def listed(details: Sequence[Item]) -> list[str]:
    """The ids of a region's candidates, in the order of their numbers."""
    lines = (_NUMBERED.fullmatch(line) for line in _lines(details, MATCHES))
    return [next(iter(read_concepts([line[1]])), "") for line in lines if line]


def sought(details: Sequence[Item]) -> str:
    """The last thing typed in a region's search box, or enough of it to show that it is too long."""
    return next(filter(None, map(str.strip, reversed(searches(details)))), "")[: LONGEST + 1]


def searches(details: Sequence[Item]) -> list[str]:
    return _lines(details, FIND)


def is_untouched(span: Span, mark: Item, origin: object) -> bool:
    """Whether the region is a suggestion about which the curator has yet to decide anything."""
    is_changed = mark.get("drawn") or mark.get("chosen") or is_retyped(span, mark) or is_answered(span, mark)
    return origin == "prediction" and not is_changed


def is_answered(span: Span, mark: Item) -> bool:
    """Whether the region's choices and comments say something else than was suggested."""
    return bool(with_verdict(span, ()).attributes != mark.get("choices", {}))


def is_retyped(span: Span, mark: Item) -> bool:
    """Whether the region's concept box holds something else than Curaloop last wrote in it."""
    written = mark.get("concepts")
    return isinstance(written, list) and verdict_of(span) != read_verdict(
        [concept_line(str(id)) for id in written]
    )


def _lines(details: Sequence[Item], control: str) -> list[str]:
    return [line for item in details if item.get("from_name") == control for line in lines_of(item)]
