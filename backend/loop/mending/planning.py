"""Working out what a rule would change in each annotation, and keeping that as a preview."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.gold.mention_index import TaskFilter, index_term, word_code
from backend.domain.mends import Mend, Patch, Rule, Step
from backend.domain.projects import Project
from backend.loop.gold.resolving import ResolvedTask, gold_of
from backend.loop.layers.opinions import marked
from backend.loop.mending.asking import usual
from backend.loop.mending.patching import patch
from backend.loop.mending.rules import folded, has_words, is_about, treated, unmarked
from backend.loop.mention_index import reading_index
from backend.loop.picker.choosing import outlives_relabelling
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, mention_index
from backend.store.mending import mends
from corpora import Document, Span
from corpora.concepts import normalise, verdict_of, verdict_set, with_verdict
from corpora.progress import Progress, silent
from corpora.relations import TypedPair
from corpora.text.layer import Layer
from corpora.text.phrases import Phrases
from corpora.text.tokens import split_words

# A task, and the offsets of some words in it.
Line = tuple[int, int, int]

_PREVIEWS_KEPT = timedelta(days=1)
_RELATIONS_NAMED = 50
_ONLY_DECIDED = (
    "No annotation has the mention in that form, but your decision on the task does. Settle it again."
)


@dataclass(frozen=True, slots=True)
class Scope:
    """Which occurrences to mend: `only` these or else all, but none of those `left_out`, on a `curator`'s tasks."""

    only: Collection[Line] | None = None
    left_out: Collection[Line] = ()
    curator: str | None = None

    def has(self, task_id: int, span: Span) -> bool:
        line = task_id, span.start, span.end
        return (self.only is None or line in self.only) and line not in self.left_out


def preview(store: Store, project: Project, rule: Rule, scope: Scope, progress: Progress = silent) -> Mend:
    """Nothing changes until it is confirmed, and then only what it lists."""
    planner, task_ids = _Planner(store, project, rule, scope), _candidates(store, project, rule, scope)
    steps: list[Step] = []
    relations: dict[str, list[list[Any]]] = {"gone": [], "moved": []}
    out_of_reach = []
    with store.read() as session:
        for done, task in enumerate(gold_of(session, project, task_ids)):
            progress("Reading the annotations", done, len(task_ids))
            gold = task.document or Document("")
            steps += (own := list(planner.steps(task, gold)))
            wanted, reached = planner.patches(task.task_id, gold, gold), _lines(own)
            if not reached.issuperset((task.task_id, p.span.start, p.span.end) for p in wanted):
                out_of_reach.append({"task": task.task_id, "annotation": None, "reason": _ONLY_DECIDED})
            after = patch(gold, wanted)
            for name, pairs in (("gone", after.gone), ("moved", after.moved)):
                relations[name] += sorted([task.task_id, *_in_words(pair, gold)] for pair in pairs)
    figures = count(steps) | {"out_of_reach": out_of_reach}
    figures |= {f"relations_{name}": len(found) for name, found in relations.items()}
    figures["relations"] = {name: found[:_RELATIONS_NAMED] for name, found in relations.items()}
    with store.write() as session:
        made = mends.add(session, project.id, rule, steps, whole=planner.is_whole, figures=figures)
        # Only now, or SQLite could give this one the id of a preview that some tab still shows.
        mends.discard_previews(session, before=now() - _PREVIEWS_KEPT)
    return made


def count(steps: Sequence[Step]) -> dict[str, Any]:
    """A mention that several curators have counts once."""
    return {
        "mentions": len(_lines(steps)),
        "annotations": len(steps),
        "tasks": len({s.task_id for s in steps}),
    }


class _Planner:
    def __init__(self, store: Store, project: Project, rule: Rule, scope: Scope) -> None:
        self._rule, self._scope = rule, scope
        self.is_whole = scope.only is None and scope.curator is None
        self._phrases = Phrases([folded(rule.words or "")], any_case=True)
        label = rule.to_label or rule.label or ""
        self._known = project_vocabularies(store, project).of(label) if rule.action == "relabel" else None
        wanted = TaskFilter(index_term(rule.words or ""), label)
        given = (found.treatment.concept for found in usual(store, project, wanted, limit=3))
        ids = [id for id in given if id] if rule.words else []
        # Where the project gives these words several concepts, only a curator can tell which is meant.
        self._usual = ids if len(ids) == 1 else []

    def steps(self, task: ResolvedTask, gold: Document) -> Iterator[Step]:
        """One for every annotation of the present text that has something to change, even one that is outvoted."""
        for revision in {revision.annotation_id: revision for revision in task.history}.values():
            counts = revision.kind == "reviewed" and revision.document and not revision.deleted
            if counts and marked(revision).text == gold.text:
                patches = self.patches(task.task_id, marked(revision), gold)
                yield from [Step(task.task_id, revision.annotation_id, revision.id, patches)] * bool(patches)

    def patches(self, task_id: int, document: Document, gold: Document) -> tuple[Patch, ...]:
        found = self._added(document, gold) if self._rule.action == "add" else self._changed(document, gold)
        changes = [one for one in found if one.old != one.new]
        chosen = tuple(one for one in changes if self._scope.has(task_id, one.span))
        self.is_whole &= len(chosen) == len(changes)
        return chosen

    def _changed(self, document: Document, gold: Document) -> Iterator[Patch]:
        for span in document.spans:
            # An empty concept box is no dissent, so that curator's mention goes the way of the others'.
            judged = span if verdict_of(span) or self._rule.action == "relink" else _as_in(gold, span)
            if is_about(self._rule, judged, document.text):
                new = treated(self._rule, span)
                if new and self._known and new.label != span.label and not verdict_of(new):
                    kept = [id for id in span.concepts if outlives_relabelling(id, self._known)]
                    new = with_verdict(new, kept or self._concepts(new, gold))
                yield Patch(span, new)

    def _added(self, document: Document, gold: Document) -> Iterator[Patch]:
        rule, marked_in_gold, last = self._rule, Layer(gold.spans), 0
        for place in unmarked(self._phrases, document):
            span = replace(
                place, label=rule.label or "", id=f"m{digest([place.start, place.end, rule.label])[:9]}"
            )
            rivals = marked_in_gold.touching(span.start, span.end)
            is_free = span.start >= last and (not rivals or _as_in(gold, span) is not span)
            if is_free and has_words(rule, document.text[span.start : span.end]):
                ids = (
                    verdict_of(_as_in(gold, span))
                    if rivals
                    else rule.to_concepts or self._concepts(span, gold)
                )
                last = span.end
                yield Patch(None, with_verdict(span, ids))

    def _concepts(self, span: Span, gold: Document) -> Sequence[str]:
        """Those of the same words in this text, or else in the project, unless they differ."""
        words = folded(gold.text[span.start : span.end])
        given = {
            verdict_set(other): verdict_of(other)
            for other in gold.spans
            if other.label == span.label
            and verdict_of(other)
            and folded(gold.text[other.start : other.end]) == words
        }
        return () if len(given) > 1 else next(iter(given.values()), self._usual)


def _as_in(gold: Document, span: Span) -> Span:
    same = (
        other
        for other in gold.spans
        if (other.start, other.end, other.label) == (span.start, span.end, span.label)
    )
    return next(same, span)


def _candidates(store: Store, project: Project, rule: Rule, scope: Scope) -> list[int]:
    """The index has only the gold. An outvoted mention is found by its words, or on the tasks that curators share."""
    if scope.only is not None:
        return sorted({task_id for task_id, _, _ in scope.only})
    words = frozenset(word_code(word) for word in split_words(rule.words or "") if word.isalnum())
    wanted = TaskFilter(concept=None if words else rule.concept, words=words, curator=scope.curator)
    with reading_index(store, project) as session:
        found = set(mention_index.tasks(session, project.id, wanted, after=-1, limit=None))
        if not words:
            theirs = mention_index.tasks(
                session, project.id, TaskFilter(curator=scope.curator), after=-1, limit=None
            )
            found |= set(mention_index.shared_tasks(session, project.id)).intersection(theirs)
    return sorted(found)


def _lines(steps: Iterable[Step]) -> set[Line]:
    return {(step.task_id, one.span.start, one.span.end) for step in steps for one in step.patches}


def _in_words(pair: TypedPair, document: Document) -> list[str]:
    def name(entity: str) -> str:
        spans = (s for s in document.spans if entity in (normalise(id, s.label) for id in s.concepts))
        return next((document.text[span.start : span.end] for span in spans), entity.strip("“”"))

    return [name(pair.first), pair.type, name(pair.second)]
