"""What a mend would do or has done, and the guidelines as they are listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, islice
from typing import Any

from backend.domain.clock import now
from backend.domain.mends import Guideline, Mend, Patch
from backend.domain.projects import Project
from backend.loop.layers.figures import Section
from backend.loop.layers.opinions import marked
from backend.reports.counting import plural
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store, revisions
from backend.store.mending import guidelines, mends


@dataclass(frozen=True, slots=True)
class ChangedLine:
    task_id: int
    excerpt: Excerpt
    patch: Patch


@dataclass(frozen=True, slots=True)
class MendReport:
    """`mentions` and `annotations` are those that it would change, has changed or, for an undo, has restored.

    Each of the `left` has a `task`, an `annotation` and a `reason`.
    """

    mend: Mend
    mentions: int
    annotations: int
    tasks: int
    left: Sequence[dict[str, Any]]
    headway: tuple[int, int]

    @property
    def counts(self) -> str:
        within = f"{plural(self.annotations, 'annotation')} of {plural(self.tasks, 'task')}"
        return f"{plural(self.mentions, 'mention')} in {within}"

    def to_json(self) -> dict[str, Any]:
        mend = self.mend
        counts = {name: getattr(self, name) for name in ("mentions", "annotations", "left", "tasks")}
        relations = {name: mend.figures[name] for name in ("relations_gone", "relations_moved")}
        about = {"state": mend.state, "rule": str(mend.rule), "note": mend.note, "guideline": mend.whole}
        return {"number": mend.number} | counts | relations | about | {"made_at": mend.made_at}


@dataclass(frozen=True, slots=True)
class ListedGuideline:
    """One that was laid down under several `labels` at once is listed once. Under all, it has none."""

    guideline: Guideline
    ids: tuple[int, ...]
    labels: tuple[str, ...]

    @property
    def words(self) -> str:
        return str(replace(self.guideline.rule, label=" or ".join(self.labels) or None))


def report(store: Store, mend: Mend) -> MendReport:
    with store.read() as session:
        mend = mends.find(session, mend.project_id, id=mend.id) or mend
        is_undone = mend.state in ("undoing", "undone")
        steps, headway = (
            mends.steps(session, mend, "kept" if is_undone else "left"),
            mends.headway(session, mend),
        )
    left = [{"task": step.task_id, "annotation": step.annotation_id, "reason": step.reason} for step in steps]
    left += [] if is_undone else mend.figures["out_of_reach"]
    figures = mend.figures
    return MendReport(mend, figures["mentions"], figures["annotations"], figures["tasks"], left, headway)


def list_mends(store: Store, project: Project) -> list[MendReport]:
    with store.read() as session:
        found = mends.confirmed(session, project.id)
    return [report(store, mend) for mend in found]


def changed_lines(store: Store, mend: Mend, limit: int | None) -> list[ChangedLine]:
    """The first of the mentions that it changes, each once."""
    lines: dict[object, ChangedLine] = {}
    with store.read() as session:
        for step in mends.steps(
            session, mend, "waiting", "mended", "restored", "kept", limit=limit and 5 * limit
        ):
            if limit and len(lines) >= limit:
                break
            text = marked(revisions.get(session, mend.project_id, step.base)).text
            for patch in sorted(step.patches, key=lambda patch: patch.span.start):
                start, end = patch.span.start, patch.span.end
                lines.setdefault(
                    (step.task_id, start, end), ChangedLine(step.task_id, excerpt(text, start, end), patch)
                )
    return list(islice(lines.values(), limit))


def list_guidelines(store: Store, project: Project) -> list[ListedGuideline]:
    with store.read() as session:
        return listed(guidelines.standing(session, project.id), project)


def listed(found: Iterable[Guideline], project: Project) -> list[ListedGuideline]:
    def gist(one: Guideline) -> object:
        return replace(one.rule, label=None), one.note, one.mend, one.made_at and one.made_at.date()

    def labels(own: Sequence[Guideline]) -> tuple[str, ...]:
        named = tuple(one.rule.label for one in own if one.rule.label)
        return () if len(named) > 1 and set(named) >= set(project.label_names) else named

    groups = (list(group) for _, group in groupby(found, key=gist))
    return [ListedGuideline(own[0], tuple(g.id for g in own), labels(own)) for own in groups]


def published_guidelines(
    store: Store, project: Project, as_of: datetime | None
) -> tuple[dict[str, Any], Section]:
    """For a datasheet: the guidelines that stood at that time, in JSON and in words."""
    with store.read() as session:
        found = listed(guidelines.as_of(session, project.id, as_of or now()), project)
        done = [
            m
            for m in mends.confirmed(session, project.id)
            if m.state == "done" and m.made_at <= (as_of or now())
        ]
    rows = [
        (
            f"{made.astimezone():%Y-%m-%d}" if (made := one.guideline.made_at) else "",
            one.words,
            one.guideline.note,
        )
        for one in found
    ]
    mended = sum(mend.figures["mentions"] for mend in done)
    sentences = (
        [f"Changes to mentions that the lead made after their annotation: {mended:,}."] if mended else []
    )
    facts = {
        "guidelines": [dict(zip(("since", "rule", "note"), row, strict=True)) for row in rows],
        "mended": mended,
    }
    section = Section("Guidelines", sentences, ("Since", "Guideline", "Note"), rows, numeric=False)
    return facts, section
