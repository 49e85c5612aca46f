"""Each curator's work on a task, compared with the suggestion that they were shown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.corrections.concept_edits import ConceptKind, concept_edits
from backend.loop.corrections.edits import Edit, EditKind, compare
from backend.loop.corrections.gold import ResolvedTask
from backend.loop.corrections.relation_edits import (
    RelationEdit,
    RelationKind,
    relation_edits,
)
from backend.store import Store, suggestions
from corpora import Document
from corpora.relations import entity_relations

# What became of a span. One that was kept in its place, but with other ids, is `relinked` and not `accepted`.
Outcome = EditKind | Literal["relinked"]
OUTCOMES: tuple[Outcome, ...] = ("accepted", "relinked", "moved", "relabelled", "removed", "added")

# Whether a curator was shown nothing on purpose, or corrected a suggestion.
Condition = Literal["blind", "assisted"]
CONDITIONS: tuple[Condition, ...] = ("blind", "assisted")

_BATCH = 200


@dataclass(frozen=True, slots=True)
class Correction:
    """One curator's work on one task. Where the task was `blind` or the suggestion is not known, there is no
    version and no edit.
    """

    revision: Revision
    model_version: str | None
    edits: tuple[Edit, ...]
    condition: Condition | None = None
    relation_edits: tuple[RelationEdit, ...] = ()


@dataclass(frozen=True, slots=True)
class EditCounts:
    """A correction's edits by label and kind, which take far less memory than the edits."""

    model_version: str | None
    spans: Mapping[tuple[str, Outcome], int]
    concepts: Mapping[tuple[str, ConceptKind], int]
    condition: Condition | None
    relations: Mapping[tuple[str, RelationKind], int]
    # How many relations were submitted, whether or not any was suggested.
    related: int

    @property
    def changed(self) -> int:
        """Mentions that were only relinked count once for their concept."""
        counts = (*self.spans.items(), *self.concepts.items(), *self.relations.items())
        return sum(count for (_, kind), count in counts if kind not in ("accepted", "relinked"))

    # The labels that relabelled spans got, and the types that retyped relations got.
    new_labels: Mapping[str, int]
    new_types: Mapping[str, int]


def with_corrections(
    store: Store, project: Project, works: Iterable[ResolvedTask]
) -> Iterator[tuple[ResolvedTask, list[Correction]]]:
    """Each work with a correction for each of its opinions."""
    for batch in batches(works, _BATCH):
        ids = {opinion.suggestion_id for work in batch for opinion in work.opinions if opinion.suggestion_id}
        with store.read() as session:
            seen = suggestions.find(session, project.id, ids)
        for work in batch:
            yield work, [_correction(o, seen.get(o.suggestion_id or "")) for o in work.opinions]


def conditions(store: Store, project: Project, works: Iterable[ResolvedTask]) -> dict[int, Condition | None]:
    """How each opinion was made, by its revision's id."""
    found = with_corrections(store, project, works)
    return {one.revision.id: one.condition for _, corrections in found for one in corrections}


def _correction(revision: Revision, seen: Suggestion | None) -> Correction:
    if seen is None or revision.document is None:
        return Correction(revision, None, ())
    if seen.blind:
        return Correction(revision, None, (), "blind")
    # A label that has since left the config takes its spans with it; no curator removed those.
    shown = [span for span in seen.spans if span.label in (revision.document.labels or ())]
    if not (revision.concepts_editable or any(span.concepts for span in revision.document.spans)):
        shown = [
            replace(span, concepts=()) for span in shown
        ]  # With no concept box, no id was on the screen.
    edits = tuple(compare(shown, revision.document.spans))
    return Correction(revision, seen.model_version, edits, "assisted", tuple(relation_edits(seen, revision)))


def count_edits(correction: Correction) -> EditCounts:
    def outcome(edit: Edit) -> Outcome:
        return "relinked" if edit.kind == "accepted" and edit.relinked else edit.kind

    spans = Counter((edit.label, outcome(edit)) for edit in correction.edits)
    concepts = Counter((edit.label, edit.kind) for edit in concept_edits(correction.edits))
    relations = Counter((edit.type, edit.kind) for edit in correction.relation_edits)
    related = count_relations(correction.revision.document)
    labels = Counter(e.submitted.label for e in correction.edits if e.kind == "relabelled" and e.submitted)
    types = Counter(
        e.submitted.type for e in correction.relation_edits if e.kind == "retyped" and e.submitted
    )
    version, condition = correction.model_version, correction.condition
    return EditCounts(version, spans, concepts, condition, relations, related, labels, types)


def count_relations(document: Document | None) -> int:
    """Once for each pair and type."""
    return len(entity_relations(document).pairs) if document else 0
