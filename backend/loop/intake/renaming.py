"""Joining a label's old name to its new one. Stored work keeps its names, so a rename can be undone."""

from collections.abc import Mapping

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.loop.intake import standing
from backend.loop.intake.recording import BATCH
from backend.loop.memory.rulings import move_rulings
from backend.loop.mention_index import changing_gold
from backend.store import Store, annotations, projects, revisions
from corpora.errors import UserError
from corpora.labels import spelled


def with_renames(store: Store, project: Project, asked: Mapping[str, str]) -> dict[str, str]:
    """The project's renames after these. Each old name then leads straight to a label of the config."""
    renames = dict(project.settings.renames)
    with store.read() as session:
        used = revisions.every_label(session, project.id)
    present = (*project.label_names, *project.relation_names)
    known = {*used, *renames, *renames.values(), *project.settings.label_map, *project.settings.vocabularies}
    for typed_old, typed_new in asked.items():
        new = spelled(typed_new, present) or spelled(typed_new, [*known, *asked]) or typed_new
        # Where only the case has changed, the name that the config no longer has is the old one.
        old = spelled(typed_old, [*sorted(known - {new}), *present, new])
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


def follow_schema(store: Store, project: Project, held: Project) -> None:
    """Bring term memory under the present names, and let training and the reports see that the gold has changed."""
    before, after = held.settings.renames, project.settings.renames
    has_changed = (before, held.schema.relation_rules) != (after, project.schema.relation_rules)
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
                annotations.save(session, project.id, state, clock=clock if has_changed else None)
                standing.relearn(session, project.id, state, clock)
