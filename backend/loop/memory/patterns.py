"""Pinning and lifting patterns. Each is a guideline to mark its matches."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.mends import Guideline, Rule
from backend.domain.projects import Project
from backend.loop.memory.naming import label_named
from backend.loop.memory.rulings import one_label
from backend.store import Store, projects
from backend.store.mending import guidelines
from corpora.errors import UserError
from corpora.text.patterns import compiled

MOST_PATTERNS = 100


def pattern_rule(project: Project, typed: str, label: str | None, match_case: bool = False) -> Rule:
    compiled(typed := typed.strip(), match_case)
    return Rule("add", label=one_label(project, label), match_case=match_case, pattern=typed)


def pinned_patterns(store: Store, project: Project) -> list[Guideline]:
    with store.read() as session:
        return guidelines.patterns(session, project.id)


def pin_pattern(store: Store, project: Project, rule: Rule) -> None:
    """Pinning it again changes only whether letter case counts."""
    with store.write() as session:
        _touch(session, project.id)
        held = guidelines.patterns(session, project.id)
        if rule not in (one.rule for one in held):
            other_case = [one.id for one in held if _is_alike(one.rule, rule)]
            if len(held) - len(other_case) >= MOST_PATTERNS:
                raise UserError(
                    f"A project may have {MOST_PATTERNS} patterns. Join some with |, or lift one."
                )
            guidelines.lift(session, project.id, other_case)
            guidelines.lay_down(session, project.id, Guideline(rule, now()), None)


def lift_pattern(store: Store, project: Project, typed: str, label: str | None = None) -> list[Rule]:
    """Under one label, or else under all."""
    under = label_named(project, label) if label else None
    with store.write() as session:
        held = guidelines.patterns(session, project.id)
        meant = [g for g in held if g.rule.pattern == typed.strip() and under in (None, g.rule.label)]
        if not meant:
            where = f" under {under}" if under else ""
            raise UserError(f"Project {project.studio_id} has no pattern “{typed}”{where}.")
        take_back_patterns(session, project.id, [one.id for one in meant])
    return [one.rule for one in meant]


def inherit_patterns(session: Session, project_id: int, brought: Iterable[Rule]) -> list[int]:
    """Take on those of another project's patterns that this one lacks, and give their guidelines' ids."""
    own = guidelines.patterns(session, project_id)
    for rule in brought:
        if not any(_is_alike(one.rule, rule) for one in own):
            _touch(session, project_id)
            guidelines.lay_down(session, project_id, Guideline(rule, now()), None)
    return [one.id for one in guidelines.patterns(session, project_id) if one not in own]


def take_back_patterns(session: Session, project_id: int, ids: list[int]) -> None:
    if ids:
        _touch(session, project_id)
        guidelines.lift(session, project_id, ids)


def _is_alike(one: Rule, other: Rule) -> bool:
    return one == replace(other, match_case=one.match_case)


def _touch(session: Session, project_id: int) -> None:
    """No term says which waiting tasks a pattern affects, so a sync looks at them all."""
    projects.tick(session, project_id)
    projects.change(session, project_id, sync_due_at=now())
