"""The terms, patterns and settings that came with an imported model. They hold while it or a later model serves."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy.orm import Session

from backend.domain.learning.term_evidence import Term
from backend.domain.mends import Rule
from backend.loop.memory.patterns import inherit_patterns, take_back_patterns
from backend.loop.memory.teaching import disinherit, inherit
from backend.store import projects
from backend.store.training import registry


class Brought(BaseModel):
    """`settings` are as a project stores them, and `terms` and `patterns` are under its labels."""

    settings: dict[str, Any]
    terms: tuple[Term, ...]
    patterns: tuple[Rule, ...] = ()
    # Whether the model has served, and the project has not gone back to an earlier one since.
    stands: bool = False
    # While it is in force: the settings and the ruled terms of which the project had none of its own.
    taken: tuple[list[str], list[Term]] | None = None
    # And the ids of the guidelines that its patterns became.
    patterns_taken: list[int] = []


def record(session: Session, version: str, brought: Brought) -> None:
    registry.change(session, version, brought=brought.model_dump(mode="json"))


def follow(session: Session, project_id: int, serving: str) -> None:
    """Put the latest import that stands in force, in place of any other, now that a person has chosen `serving`."""
    made = {model.version: model.created_at for model in registry.versions(session)}
    imports = {v: Brought.model_validate(own) for v, own in registry.brought(session, project_id).items()}
    for version, own in imports.items():
        own.stands = version == serving or (own.stands and serving in made and made[version] < made[serving])
    wanted = next((own for own in reversed(imports.values()) if own.stands), None)
    for own in imports.values():
        if own is not wanted:
            _take_back(session, project_id, own)
    if wanted and wanted.taken is None:
        _take(session, project_id, wanted)
    for version, own in imports.items():
        record(session, version, own)


def _take(session: Session, project_id: int, brought: Brought) -> None:
    given = projects.get(session, project_id).given_settings
    projects.change(session, project_id, settings={**brought.settings, **given})
    ruled = inherit(session, project_id, brought.terms, clock=projects.tick(session, project_id))
    brought.taken = [name for name in brought.settings if name not in given], ruled
    brought.patterns_taken = inherit_patterns(session, project_id, brought.patterns)


def _take_back(session: Session, project_id: int, brought: Brought) -> None:
    """What the lead has changed since is their own, and stays."""
    if brought.taken is None:
        return
    (names, ruled), brought.taken = brought.taken, None
    given = dict(projects.get(session, project_id).given_settings)
    for name in given.keys() & names:
        theirs = brought.settings[name]
        if given[name] == theirs:
            del given[name]
        elif isinstance(theirs, dict):
            given[name] = {label: own for label, own in given[name].items() if theirs.get(label) != own}
    projects.change(session, project_id, settings=given)
    take_back_patterns(session, project_id, brought.patterns_taken)
    disinherit(session, project_id, ruled, clock=projects.tick(session, project_id))
