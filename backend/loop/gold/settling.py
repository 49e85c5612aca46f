"""Recording the lead's decision on a task."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from backend.domain.clock import now
from backend.domain.gold.adjudications import Adjudication, RegionSource
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.gold.resolving import gold_of
from backend.loop.layers.opinions import marked, place_of
from backend.loop.mention_index import changing_gold
from backend.store import Store, projects
from backend.store.review import adjudications
from corpora import Span
from corpora.concepts import verdict_set
from corpora.errors import UserError


class StaleDecision(UserError):
    """The task has changed since the lead looked at it."""


@dataclass(frozen=True, slots=True)
class Verdicts:
    """The spans that the lead keeps, and by layer a row of key and value for all else that was in question."""

    spans: Sequence[Span]
    rows: Mapping[str, Sequence[Sequence[Any]]] = field(default_factory=dict)


def adjudicate(
    store: Store,
    project: Project,
    task_id: int,
    verdicts: Verdicts,
    *,
    settles: Collection[int],
    author: str,
    replaces: int | None = None,
) -> None:
    """Record a decision on the revisions that the lead saw, in place of the decision that they saw."""
    with changing_gold(store, project) as session:
        clock = projects.tick(session, project.id)
        task = next(gold_of(session, project, [task_id]), None)
        opinions = task.opinions if task else ()
        check_unchanged(
            task_id,
            [o.id for o in opinions],
            task.adjudication if task else None,
            settles=settles,
            replaces=replaces,
        )
        sources = tuple(_sources(span, opinions) for span in verdicts.spans)
        seen = tuple(opinion.id for opinion in opinions)
        decision = Adjudication(
            task_id, author, seen, tuple(verdicts.spans), sources, now(), verdicts=verdicts.rows
        )
        adjudications.add(session, project.id, decision, clock=clock)


def check_unchanged(
    task_id: int,
    revisions: Collection[int],
    decision: Adjudication | None,
    *,
    settles: Collection[int],
    replaces: int | None,
) -> None:
    if not revisions or set(revisions) != set(settles):
        raise StaleDecision(
            f"The annotations of task {task_id} have changed. Look at them again before deciding."
        )
    if decision and decision.id != replaces:
        raise StaleDecision(
            f"Task {task_id} was settled by {decision.author} since you looked at it. "
            "That decision stands. Look at it before deciding again."
        )


def _sources(span: Span, opinions: Sequence[Revision]) -> tuple[RegionSource, ...]:
    return tuple(
        (opinion.id, own.id)
        for opinion in opinions
        for own in marked(opinion).spans
        if place_of(own) == place_of(span) and verdict_set(own) == verdict_set(span)
    )
