"""Doubts about relations: those that were lost, and lines that do not say which concepts or which type they mean."""

from collections.abc import Collection, Iterator, Sequence

from backend.domain.provenance import DERIVED
from backend.loop.gold.resolving import ResolvedTask
from backend.reports.audit.findings import Doubt, combine
from corpora import Document, Span
from corpora.document import Relation
from corpora.labels import STANDARD_LABELS, standard_label
from corpora.relation_mentions import best_mentions
from corpora.relations import UNTYPED, TypedPair, concept_relations, drawn_between, undecided_pairs


def relation_doubts(task: ResolvedTask) -> Iterator[Doubt]:
    if (document := task.document) is None:
        return
    yield from _lost(task, document)
    if document.relations:
        has_ids = any(o.concepts_editable for o in task.opinions) or any(s.concepts for s in document.spans)
        yield from _vague_lines(document, has_ids=has_ids)


def _has_lost_relation(task: ResolvedTask, dismissed: Collection[tuple[int, str]]) -> bool:
    """A dismissal is the only way to say that a lost relation does not hold, since its line is gone already."""
    findings = combine(task.task_id, task.document, _lost(task, task.document)) if task.document else ()
    return any((finding.task_id, finding.place) not in dismissed for finding in findings)


def line_caveats(
    task: ResolvedTask, document: Document, dismissed: Collection[tuple[int, str]]
) -> dict[str, bool]:
    """Which of the export's notes on relations have to name the task."""
    found = concept_relations(document)
    return {
        "lost line": _has_lost_relation(task, dismissed),
        "derived line": any(DERIVED in line.attributes for line in document.relations),
        "line without id": bool(found.without_id) and any(span.concepts for span in document.spans),
        "untyped line": bool(document.relation_types and undecided_pairs(document)),
        "line on several ids": bool(found.ambiguous),
    }


def _lost(task: ResolvedTask, document: Document) -> Iterator[Doubt]:
    lost = {
        TypedPair.stated_by(relation, document.relation_rules): relation for relation in task.lost_relations
    }
    for pair, ends in best_mentions(document, lost).items():
        cure = "went with a span that was removed, though both concepts remain. Draw it again if it holds."
        yield _doubt(document, lost[pair], ends, ends[0], 0.9, cure)


def _vague_lines(document: Document, *, has_ids: bool) -> Iterator[Doubt]:
    """In a project or under a label that has no ids, a line between two terms is all that is meant."""
    found, spans = concept_relations(document), {span.id: span for span in document.spans}
    undecided = undecided_pairs(document) if document.relation_types else frozenset()
    untyped = [r for pair, own in found.sources.items() for r in own if pair.ends in undecided]
    linked = {
        span.label
        for span in document.spans
        if span.concepts or standard_label(span.label) in STANDARD_LABELS
    }
    for line in document.relations:
        if not (ends := drawn_between(line, spans)):
            continue
        if has_ids and (bare := [end for end in ends if not end.concepts and end.label in linked]):
            cure = "has an end with no id, so PubTator and BioC files cannot hold it."
            yield _doubt(document, line, ends, bare[0], 0.8, cure)
        elif DERIVED in line.attributes:
            cure = "was kept when a mention was marked again. If it is wrong, draw it, save, and remove it."
            yield _doubt(document, line, ends, ends[0], 0.4, cure)
        elif line.type == UNTYPED and line in untyped:
            fault = "has no type" + ", or one that does not join those labels" * any(
                rule.joins for rule in document.relation_rules.values()
            )
            yield _doubt(document, line, ends, ends[0], 0.7, f"{fault}. Give it one.")
        elif line in found.ambiguous:
            pairs = [
                " and ".join(found.pairs[p].arguments) for p, own in found.sources.items() if line in own
            ]
            cure = f"was drawn on several ids, so it stands for every pair: {'; '.join(pairs)}."
            yield _doubt(document, line, ends, max(ends, key=lambda end: len(end.concepts)), 0.5, cure)


def _doubt(
    document: Document, line: Relation, ends: Sequence[Span], at: Span, weight: float, fault: str
) -> Doubt:
    words = " and ".join(f"“{document.text[end.start : end.end]}”" for end in ends)
    reason = f"The {'line' if line.type == UNTYPED else f'{line.type} relation'} between {words} {fault}"
    about = (line.type, *((end.start, end.end, *sorted(end.concepts)) for end in ends))
    return Doubt("relation", at.start, at.end, at.label, weight, reason, relation=str(about))
