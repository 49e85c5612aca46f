"""Each curator's work on a task, compared with the suggestion that they were shown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.spans import Change, Edit, compare
from backend.loop.gold.resolving import ResolvedTask
from backend.loop.layers import LAYERS
from backend.loop.layers.layer import Layer
from backend.loop.mending.history import as_it_stood
from backend.store import Store
from backend.store.serving import suggestions
from corpora import Document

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
    seen: Suggestion | None = None


@dataclass(frozen=True, slots=True)
class EditCounts:
    """A correction's changes, counted, which takes far less memory. `sizes` are of what was submitted."""

    model_version: str | None
    condition: Condition | None
    changes: Mapping[Layer, Counter[Change]]
    sizes: Mapping[str, int]

    @property
    def changed(self) -> int:
        """Mentions that were only relinked count once for their concept."""
        counts = (item for own in self.changes.values() for item in own.items())
        return sum(count for change, count in counts if change.kind not in ("accepted", "relinked"))


def with_corrections(
    store: Store, project: Project, works: Iterable[ResolvedTask]
) -> Iterator[tuple[ResolvedTask, list[Correction]]]:
    """Each work with a correction for each of its opinions, as its curator left it."""
    for batch in batches(works, _BATCH):
        ids = {opinion.suggestion_id for work in batch for opinion in work.opinions if opinion.suggestion_id}
        with store.read() as session:
            seen = suggestions.find(session, project.id, ids)
        for work in batch:
            own = (as_it_stood(opinion, work.history, opinion.made_at) for opinion in work.opinions)
            yield work, [_correction(o, seen.get(o.suggestion_id or "")) for o in own]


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
    return Correction(revision, seen.model_version, edits, "assisted", seen)


def count_edits(done: Correction) -> EditCounts:
    changes = {
        x: Counter(x.changes(done.seen, done.revision, done.edits) if done.seen else ()) for x in LAYERS
    }
    return EditCounts(done.model_version, done.condition, changes, sizes(done.revision.document))


def sizes(document: Document | None) -> dict[str, int]:
    """How many marks it has, under each layer that is counted by itself."""
    return {layer.name: layer.size(document) if document else 0 for layer in LAYERS if layer.headings}
