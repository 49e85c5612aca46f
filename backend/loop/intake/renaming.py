"""Joining a label's old name to its new one. Stored work keeps its names, so a rename can be undone."""

from collections.abc import Iterable, Mapping

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.loop.intake import standing
from backend.loop.intake.recording import BATCH
from backend.loop.memory.rulings import move_rulings
from backend.loop.mention_index import changing_gold
from backend.store import Store, annotations, projects, revisions
from corpora.errors import UserError


def with_renames(store: Store, project: Project, asked: Mapping[str, str]) -> dict[str, str]:
    """The project's renames after these. Each old name then leads straight to a label of the config."""
    renames = dict(project.settings.renames)
    with store.read() as session:
        used = revisions.every_label(session, project.id)
    present = (*project.label_names, *project.relation_names)
    known = {*used, *renames, *renames.values(), *project.settings.label_map, *project.settings.vocabularies}
    for typed_old, typed_new in asked.items():
        new = _spelled(typed_new, present) or _spelled(typed_new, [*known, *asked]) or typed_new
        # Where only the case has changed, the name that the config no longer has is the old one.
        old = _spelled(typed_old, [*sorted(known - {new}), *present, new])
        if old is None:
            raise UserError(
                f"Project {project.studio_id} has never had a label {typed_old!r}. "
                f"It has had: {', '.join(sorted(used | set(present)))}."
            )
        if typed_old == typed_new:
            renames.pop(old, None)
        else:
            renames = {name: new if to == old else to for name, to in renames.items()} | {old: new}
            renames.pop(new, None)
            known.add(new)
    for old, new in renames.items() - project.settings.renames.items():
        if new not in present:
            raise UserError(
                f"{old!r} cannot be joined to {new!r}, which is not in the label config. Change the config in Label "
                "Studio first, and open the project or run `curaloop sync`. "
                f"Its labels are: {', '.join(present)}."
            )
    return renames


def follow_renames(store: Store, project: Project, before: Mapping[str, str]) -> None:
    """Bring term memory under the present names, and let training and the reports see that the gold has changed."""
    after = project.settings.renames
    with store.write() as session:
        clock = projects.tick(session, project.id)
        for name in sorted(before.keys() | after.keys()):
            was, present = before.get(name, name), after.get(name, name)
            if was != present:
                is_still_used = after.get(was, was) == was and was in project.label_names
                move_rulings(
                    session, project.id, was, present, clock=clock, keep=is_still_used and was != name
                )
        ids = [state.id for state in annotations.every(session, project.id) if state.gold_revision]
    for batch in batches(ids, BATCH):
        with changing_gold(store, project) as session:
            clock = projects.tick(session, project.id)
            for state in (annotations.get(session, project.id, annotation_id) for annotation_id in batch):
                annotations.save(session, project.id, state, clock=clock if after != before else None)
                standing.relearn(session, project.id, state, clock)


def _spelled(typed: str, names: Iterable[str]) -> str | None:
    """The name that was typed, or else the first that differs from it only in case."""
    alike = [name for name in names if name.casefold() == typed.casefold()]
    return typed if typed in alike else next(iter(alike), None)
