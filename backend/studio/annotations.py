"""The result of an annotation, read against a project's label config."""

from collections.abc import Sequence
from dataclasses import replace

from backend.domain.provenance import CLEARED, LINKED_AS, SOUGHT, UNTOUCHED
from backend.studio import picker
from backend.studio.label_config import LabelConfig
from corpora import Document, Span
from corpora.concepts import has_no_concept, verdict_of
from corpora.errors import UserError
from corpora.formats.label_studio.extras import restore_spans
from corpora.formats.label_studio.items import Item, details_by_region, is_concept_box, mark_of, passing_mark
from corpora.formats.label_studio.regions import follow_quotes, read_answers, read_regions


def read_annotation(result: Sequence[Item], document: Document, config: LabelConfig) -> Document:
    """The task's document with what the result marks in it. Raises UserError if that cannot be read."""
    ranges = config.ranges(document)
    ours = follow_quotes(on_our_texts(result, config), document.text, ranges)
    spans, relations = read_regions(ours, document.text, ranges, aliases=config.names_by_alias)
    # What an imported prediction carried was never on the curator's screen.
    exported = [item for item in ours if not str(item.get("origin")).startswith("prediction")]
    spans = restore_spans(spans, exported, boxes_shown=config.has_concept_box)
    details = details_by_region(ours)
    regions = {str(item.get("id")): item for item in ours if item.get("type") == "labels"}
    return replace(
        document,
        # A changed region keeps the score of what was predicted, which says nothing of the curator's span.
        spans=tuple(
            replace(
                _with_hints(span, regions.get(str(span.id), {}), details.get(str(span.id), ())), score=None
            )
            for span in spans
        ),
        relations=relations,
        answers=read_answers(result),
    )


def read_spans(result: Sequence[Item], document: Document, config: LabelConfig) -> tuple[Span, ...]:
    """The spans of a draft or a prediction, or none if it does not fit the document."""
    try:
        return read_annotation(result, document, config).spans
    except UserError:
        return ()


def is_explicit(item: Item) -> bool:
    """Whether one of Curaloop's pages wrote the region, in a save that leaves nothing to be derived."""
    return bool(passing_mark(item).get("explicit"))


def on_our_texts(result: Sequence[Item], config: LabelConfig) -> list[Item]:
    """With one text there is no doubt where a region belongs, even if it has another config's name for it."""
    ours = [item for item in result if str(item.get("to_name")) not in config.other_targets]
    return [{**item, "to_name": config.texts[0].name} for item in ours] if len(config.texts) == 1 else ours


def _with_hints(span: Span, region: Item, details: Sequence[Item]) -> Span:
    """Note for derivation what the curator did to the region, or left undone."""
    mark = mark_of(region)
    notes: dict[str, object] = {}
    match mark:
        case {"for": str(label), "concepts": list(ids)} if label != span.label:
            notes[LINKED_AS] = {"label": label, "ids": ids}
    if picker.is_untouched(span, mark, region.get("origin")) and not has_no_concept(span):
        notes[UNTOUCHED] = "repeat" if mark.get("repeat") else "suggestion"
    was_seen_to = is_explicit(region) or mark.get("concepts") or mark.get("chosen")
    if not verdict_of(span) and (was_seen_to or any(map(is_concept_box, details))):
        notes[CLEARED] = True
    # A curator whose search failed may have gone on to type the id itself.
    if (words := picker.sought(details)) and not (verdict_of(span) and picker.is_retyped(span, mark)):
        notes[SOUGHT] = words
    return replace(span, provenance={**span.provenance, **notes})
