"""What one reviewed annotation teaches about terms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from backend.domain.terms import VOTE, Choice, Evidence, Term
from backend.loop.memory.phrases import Layer, Phrases, term_key
from corpora import Document, Span
from model.rules.abbreviations import find_abbreviations


@dataclass(slots=True)
class _Sightings:
    text: str = ""
    marked: list[Span] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)


def draw_lessons(
    document: Document,
    suggested: Sequence[Span],
    *,
    annotation_id: int,
    made_at: datetime,
    concepts_editable: bool,
) -> list[Term]:
    """One vote for each term, split by how its occurrences were treated.

    An occurrence that was merely left unmarked weighs half as much as one that was rejected, since it may
    have been overlooked. Where the suggestion is not known, pass none: then nothing counts as rejected.
    """
    text, gold = document.text, Layer(document.spans)
    offered = {(span.start, span.end, span.label): span for span in suggested}
    sightings = _sight(document, gold, suggested)
    unmarked: dict[str, set[int]] = defaultdict(set)
    for found in Phrases(key for key, _ in sightings).find(text):
        if not gold.touching(found.start, found.end):
            unmarked[found.key].add(found.start)
    meanings = definitions(text)
    lessons = []
    for (key, label), seen in sightings.items():
        passed_over = len(unmarked[key] - {span.start for span in seen.rejected})
        total = len(seen.marked) + len(seen.rejected) + passed_over
        pairs = [(span, offered.get((span.start, span.end, label))) for span in seen.marked]
        chosen = [s.concepts for s, old in pairs if s.concepts != (old.concepts if old else ())]
        evidence = Evidence(
            support=VOTE * len(seen.marked) // total,
            against=VOTE * (2 * len(seen.rejected) + passed_over) // (2 * total),
            added=any(old is None for _, old in pairs),
            rejected=bool(seen.rejected),
            nested=any(o.label != label for s in seen.marked for o in gold.touching(s.start, s.end)),
            concepts=Counter({"\n".join(span.concepts) for span in seen.marked if span.concepts}),
            meanings={meanings[key].key: 1} if key in meanings and seen.marked else {},
            choices=(Choice(made_at.timestamp(), annotation_id, max(chosen, key=len)),)
            if chosen and concepts_editable
            else (),
        )
        lessons.append(Term(key, label, seen.text, Evidence() + evidence))
    return lessons


@dataclass(frozen=True, slots=True)
class LongForm:
    start: int
    end: int
    key: str


def definitions(text: str) -> dict[str, LongForm]:
    """The long form of each short form that the text defines, by the short form's key."""
    found = {}
    for defined in find_abbreviations(text):
        short, long = term_key(defined.short), term_key(text[defined.long_start : defined.long_end])
        if short and long:
            found[short] = LongForm(defined.long_start, defined.long_end, long)
    return found


def _sight(document: Document, gold: Layer, suggested: Sequence[Span]) -> dict[tuple[str, str], _Sightings]:
    sightings: dict[tuple[str, str], _Sightings] = defaultdict(_Sightings)
    for span, marked in [(s, True) for s in document.spans] + [(s, False) for s in suggested]:
        mention = document.text[span.start : span.end]
        key = term_key(mention)
        if key is None or not span.label.isprintable():
            continue
        if marked or _is_rejected(span, key, document.text, gold):
            seen = sightings[key, span.label]
            seen.text = seen.text or "".join(filter(str.isprintable, " ".join(mention.split())))
            (seen.marked if marked else seen.rejected).append(span)
    return sightings


def _is_rejected(span: Span, key: str, text: str, gold: Layer) -> bool:
    """Stretching "cancer" to "lung cancer" says nothing against "cancer" on its own."""
    for kept in gold.touching(span.start, span.end):
        if term_key(text[kept.start : kept.end]) == key:
            if kept.label == span.label:
                return False
        elif kept.start <= span.start and span.end <= kept.end:
            return False
    return True
