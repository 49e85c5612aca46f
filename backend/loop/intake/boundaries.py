"""What follows when a curator mends a boundary, which in Label Studio means marking the mention again."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from backend.domain.provenance import COVERS, DERIVED, UNTOUCHED
from corpora import Document, Span
from corpora.concepts import concept_set
from corpora.document import Relation
from corpora.relations import CONCEPTS, entity_relations
from corpora.text.layer import Layer


def without_covered(document: Document) -> Document:
    """A mention that the curator marked takes the place, and the lines, of a shorter suggestion under its label."""
    marked = Layer(span for span in document.spans if UNTOUCHED not in span.provenance)
    heirs: dict[str | None, str] = {}
    covered: dict[str | None, list[str]] = defaultdict(list)
    for span in sorted((s for s in document.spans if UNTOUCHED in s.provenance), key=_length, reverse=True):
        over = (other for other in marked.touching(span.start, span.end) if other.label == span.label)
        longer = min((other for other in over if _length(other) > _length(span)), key=_length, default=None)
        if longer and longer.id and span.id:
            heirs[span.id] = longer.id
            covered[longer.id].append(span.id)
        elif span.provenance[UNTOUCHED] == "repeat":
            marked.add(span)
    if not heirs:
        return document
    spans = (
        replace(span, provenance={**span.provenance, COVERS: covered[span.id]})
        if span.id in covered
        else span
        for span in document.spans
        if span.id not in heirs
    )
    lines: dict[object, Relation] = {}
    for line in document.relations:
        ends = tuple(heirs.get(id, id) for id in line.arguments)
        if ends == line.arguments or len(set(ends)) > 1:
            lines.setdefault((line.type, ends, str(line.attributes)), replace(line, arguments=ends))
    return replace(document, spans=tuple(spans), relations=tuple(lines.values()))


def with_lines_put_back(document: Document, before: Document) -> Document:
    """Label Studio removes a mention's lines with it. Those of one that was marked again come back, as derived.

    Such a line is on nobody's screen, so it stays through later edits, until the curator relates its ends anew.
    """
    if not before.relations:
        return document
    heirs = _heirs(before.spans, document.spans)
    on_screen = {id for span in document.spans for id in (span.id, *span.provenance.get(COVERS, ()))}
    gone = {s.id for s in before.spans if not on_screen.issuperset((s.id, *s.provenance.get(COVERS, ())))}
    drawn = {frozenset(line.arguments) for line in document.relations}
    back = []
    for line in before.relations:
        ends = tuple(heirs[id] for id in line.arguments if id in heirs)
        is_unseen = DERIVED in line.attributes or not gone.isdisjoint(line.arguments)
        if is_unseen and len(set(ends)) == 2 and frozenset(ends) not in drawn:
            back.append(replace(line, arguments=ends, attributes={**line.attributes, DERIVED: "boundary"}))
    if not back:
        return document
    related = {pair.ends for pair in entity_relations(document).pairs}
    sources = entity_relations(replace(document, relations=tuple(back))).sources
    said = {id(line) for pair, lines in sources.items() if pair.ends in related for line in lines}
    several = {span.id for span in document.spans if len(span.concepts) > 1}
    kept = (
        line if several & {*line.arguments} else _on_any_id(line) for line in back if id(line) not in said
    )
    return replace(document, relations=(*document.relations, *kept))


def _heirs(before: Sequence[Span], spans: Sequence[Span]) -> dict[str | None, str]:
    """For each earlier span, the id of the one that it is now: itself, or another over some of its words."""
    present = {id: span for span in spans for id in (*span.provenance.get(COVERS, ()), span.id)}
    heirs = {span.id: str(present[span.id].id) for span in before if span.id in present}
    layer = Layer(spans)
    # The text may have been edited, and a span has then moved as far as its neighbours that remain.
    moves = sorted((s.start, present[s.id].start - s.start) for s in before if heirs.get(s.id) == s.id)
    for old in (span for span in before if span.id not in heirs):
        shift = moves[max(0, bisect(moves, (old.start, 0)) - 1)][1] if moves else 0
        place = old.start + shift, old.end + shift
        found = [span for span in layer.touching(*place) if span.label == old.label]
        found = [span for span in found if concept_set(span) & concept_set(old)] or found
        # A program that writes every region anew has left out the lines that it meant to.
        if len(found) == 1 and (moves or (found[0].start, found[0].end) != place):
            heirs[old.id] = str(found[0].id)
    return heirs


def _on_any_id(line: Relation) -> Relation:
    return replace(line, attributes={key: value for key, value in line.attributes.items() if key != CONCEPTS})


def _length(span: Span) -> int:
    return span.end - span.start
