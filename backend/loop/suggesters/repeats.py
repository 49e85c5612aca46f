"""Offering the other occurrences of a mention that a curator has just marked."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from backend.loop.picker.namesakes import Namesakes
from corpora import Span
from corpora.text.layer import Layer
from corpora.text.phrases import Phrases


def find_repeats(
    text: str, marked: Span, *, decided: Iterable[Span], suggested: Iterable[Span], removed: Collection[Span]
) -> list[Span]:
    """Repeats of the marked mention and of its short or long form.

    None touches a span that the curator `decided` on, or brings back one that they `removed`. A span that is
    only `suggested` gives way if it is shorter: under the same label, the repeat takes its id and so its place.
    """
    taken, yielding = Layer([marked, *decided]), Layer(suggested)
    gone = {(span.start, span.end) for span in removed if span.label == marked.label}
    repeats = []
    for found in sorted(Phrases(Namesakes(text).forms(marked)).find(text), key=lambda f: f.start - f.end):
        start, end = found.start, found.end
        touched = yielding.touching(start, end)
        if (
            (start, end) in gone
            or taken.touching(start, end)
            or any(s.end - s.start >= end - start for s in touched)
        ):
            continue
        stretched = next((span for span in touched if span.label == marked.label), None)
        if stretched:
            yielding.remove(stretched)
        id = stretched.id if stretched else None
        repeats.append(replace(marked, start=start, end=end, id=id, attributes={}, provenance={}))
        taken.add(repeats[-1])
    return sorted(repeats, key=lambda span: span.start)
