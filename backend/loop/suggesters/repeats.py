"""Offering the other occurrences of a mention that a curator has just marked."""

from collections.abc import Iterable, Sequence

from backend.loop.memory.lessons import definitions
from backend.loop.memory.phrases import Layer, Phrases, term_key
from corpora import Span


def find_repeats(text: str, marked: Sequence[Span], taken: Iterable[Span]) -> list[Span]:
    """Repeats of the marked mentions and of their short or long forms, clear of the spans already `taken`."""
    models = {key: span for span in marked if (key := term_key(text[span.start : span.end]))}
    for short, long in definitions(text).items():
        if model := models.get(short) or models.get(long.key):
            models = {short: model, long.key: model} | models
    layer = Layer([*marked, *taken])
    repeats = []
    for found in sorted(Phrases(models).find(text), key=lambda found: found.start - found.end):
        if not layer.touching(found.start, found.end):
            model = models[found.key]
            repeats.append(Span(found.start, found.end, model.label, concepts=model.concepts))
            layer.add(repeats[-1])
    return sorted(repeats, key=lambda span: span.start)
