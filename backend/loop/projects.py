"""Getting to know a project, and changing or erasing what is kept about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy.exc import IntegrityError

from backend.domain.clock import now
from backend.domain.project_settings import ProjectSettings, setting_name
from backend.domain.projects import Project, ProjectKey
from backend.domain.schema import Label
from backend.library.vocabularies import prune_vocabularies
from backend.loop import mention_index
from backend.loop.intake.renaming import follow_schema, with_renames
from backend.loop.training.sources import check_links
from backend.loop.versions import lifecycle
from backend.loop.vocabularies import check_vocabularies, library_concepts
from backend.store import Store, projects
from backend.store.training import registry
from corpora.concepts import is_well_formed, normalise
from corpora.errors import UserError
from corpora.labels import spelled
from model.linking.candidates.species import species_named
from model.recipes.recipe import Recipe


@dataclass(frozen=True, slots=True)
class ObservedProject:
    """What one request says of a project. `labels` is None when its config cannot be served, for `problem`."""

    key: ProjectKey
    label_config: str
    labels: Sequence[Label] | None
    problem: str | None = None
    title: str | None = None
    updated_at: datetime | None = None
    tasks: int | None = None
    annotations: int | None = None
    required_overlap: int | None = None
    relation_types: Sequence[str] = ()


def observe(store: Store, seen: ObservedProject, *, settings: Mapping[str, Any] | None = None) -> Project:
    """The project, learned or brought up to date. A request that brings no news writes nothing."""
    with store.read() as session:
        project = projects.find(session, seen.key.studio_id, seen.key.created)
    if project is not None and not _news(project, seen):
        return project
    try:
        return _write(store, seen, settings or {})
    except IntegrityError:  # Another server learned it in the same instant.
        return _write(store, seen, {})


def find(store: Store, studio_id: int) -> Project:
    with store.read() as session:
        project = projects.find(session, studio_id)
        known = ", ".join(str(other.studio_id) for other in projects.all_projects(session))
    if project is None:
        raise UserError(
            f"Project {studio_id} is not known here{f' (known: {known})' if known else ''}. Run "
            f"`curaloop connect --project {studio_id}`, or add Curaloop's URL in the project's model settings."
        )
    return project


def reload(store: Store, project_id: int) -> Project:
    with store.read() as session:
        return projects.get(session, project_id)


def checked_settings(
    store: Store, given: Mapping[str, Any], project: Project | None = None
) -> dict[str, Any]:
    """The given settings as they are stored, once all that they name has been found."""
    settings = ProjectSettings.checked(given)
    stored = settings.model_dump(mode="json", include={setting_name(name) for name in given})
    if "recipe" in stored or "overrides" in stored:
        Recipe.load(settings.recipe, overrides=settings.overrides)
    if "recipe" in stored and Path(settings.recipe).is_file():
        stored["recipe"] = str(Path(settings.recipe).absolute())
    if settings.species:
        stored["species"] = taxon(store, settings.species)
    if project and project.labels:
        project.schema.check(settings)
    check_links(store, settings)
    label_map = project.settings.label_map if project else {}
    check_vocabularies(store, settings.model_copy(update={"label_map": {**label_map, **settings.label_map}}))
    return stored


def configure(store: Store, project: Project, given: Mapping[str, Any]) -> Project:
    """Change some settings. Those that are given label by label are added to; `none` empties them."""
    changes = checked_settings(store, given, project)
    for name in ("label_map", "vocabularies", "relation_labels"):
        if listed := changes.get(name):
            known = project.schema.relation_type if name == "relation_labels" else lambda _: None
            again = [known(key) or key for key in listed]
            before = project.given_settings.get(name, {})
            changes[name] = {k: v for k, v in before.items() if not spelled(known(k) or k, again)} | listed
    return _save_settings(store, project, changes, dropped=())


def configure_by_hand(store: Store, project: Project, given: Mapping[str, Any]) -> Project:
    """Apply what has changed in `extra_params`, so that its constant repetition never undoes `project set`."""
    typed = {setting_name(name): value for name, value in given.items()}
    if typed == project.hand_settings:
        return project
    before = project.hand_settings
    changes = checked_settings(
        store, {k: v for k, v in typed.items() if k not in before or before[k] != v}, project
    )
    return _save_settings(store, project, changes, dropped=tuple(before.keys() - typed), hand_settings=typed)


def note_problem(store: Store, project: Project, topic: str, message: str | None) -> None:
    """Keep a message for `status`, or with None take it away."""
    if project.problems.get(topic) != message:
        with store.write() as session:
            problems = projects.get(session, project.id, lock=True).problems
            projects.change(session, project.id, problems=_with_problem(problems, topic, message))


def request_sync(store: Store, project: Project) -> None:
    with store.write() as session:
        projects.change(session, project.id, sync_due_at=now())


def request_training(store: Store, project: Project) -> None:
    with store.write() as session:
        projects.change(session, project.id, training_requested_at=now())


def purge(store: Store, studio_id: int) -> None:
    """Erase the texts, corrections and models of every project that has had this id."""
    with store.read() as session:
        ids = projects.every_id(session, studio_id=studio_id)
        owned = [model.version for model in registry.versions(session) if model.project_id in ids]
    # The folders go first, so that a failure leaves the rows by which to try again.
    for version in owned:
        store.files.remove(registry.folder_key(version))
    with store.write() as session:
        for project_id in ids:
            projects.erase(session, project_id)
    prune_vocabularies(store)
    store.forget_deleted()


def taxon(store: Store, typed: str) -> str:
    if is_well_formed(typed, "Species"):
        return normalise(typed, "Species")
    if usual := species_named(typed.replace("_", " ")):
        return usual
    if named := library_concepts(store, "Species").resolve(typed):
        return named.id
    raise UserError(
        f"No species is known as {typed!r}. Give its number in NCBI Taxonomy, as 10090 is the mouse."
    )


def _write(store: Store, seen: ObservedProject, settings: Mapping[str, Any]) -> Project:
    with store.write() as session:
        found = projects.find(session, seen.key.studio_id, seen.key.created)
        project = projects.get(session, (found or projects.add(session, seen.key)).id, lock=True)
        news = _news(project, seen) | (
            {} if found else {"settings": {k: v for k, v in settings.items() if k != "renames"}}
        )
        projects.change(session, project.id, **news)
        held, project = project, projects.get(session, project.id)
        mention_index.follow_settings(session, held, project)
        if "labels" in news:
            lifecycle.pin(session, project)
        return project


def _news(project: Project, seen: ObservedProject) -> dict[str, Any]:
    if seen.updated_at and project.config_at and seen.updated_at < project.config_at:
        return {}
    told = {
        "title": seen.title,
        "label_config": seen.label_config,
        "config_at": seen.updated_at,
        "reported_tasks": seen.tasks,
        "reported_annotations": seen.annotations,
        "required_overlap": seen.required_overlap,
        "labels": seen.labels and _dated(project.labels, seen.labels, seen.updated_at or now()),
        "relation_types": seen.labels and _dated_types(project, seen),
        "problems": _with_problem(project.problems, "config", seen.problem),
    }
    news = {
        name: value for name, value in told.items() if value is not None and value != getattr(project, name)
    }
    return news | {"sync_due_at": now()} if "label_config" in news else news


def _dated(known: Sequence[Label], seen: Sequence[Label], time: datetime) -> tuple[Label, ...]:
    before = {label.name: label for label in known}
    return tuple(
        replace(before[label.name], alias=label.alias)
        if label.name in before
        else replace(label, since=time if known else None)
        for label in seen
    )


def _dated_types(project: Project, seen: ObservedProject) -> tuple[Label, ...]:
    """Relations are often added to a config long after work began, so even the first that are seen have a date."""
    before = {type.name: type for type in project.relation_types}
    known_at = project.config_at if seen.label_config == project.label_config else None
    since = known_at or seen.updated_at or now()
    return tuple(before.get(name) or Label(name, since=since) for name in seen.relation_types)


def _with_problem(problems: Mapping[str, str], topic: str, message: str | None) -> dict[str, str]:
    others = {name: text for name, text in problems.items() if name != topic}
    return others | {topic: message} if message else others


def _save_settings(
    store: Store, project: Project, changes: Mapping[str, Any], *, dropped: Sequence[str], **also: Any
) -> Project:
    if changes.get("renames"):
        changes = {**changes, "renames": with_renames(store, project, changes["renames"])}
    with store.write() as session:
        held = projects.get(session, project.id, lock=True)
        given = held.given_settings
        settings = {name: value for name, value in given.items() if name not in dropped} | dict(changes)
        projects.change(session, project.id, settings=settings, sync_due_at=now(), **also)
        project = projects.get(session, project.id)
        mention_index.follow_settings(session, held, project)
        if project.labels:
            lifecycle.pin(session, project)
    if "renames" in (*changes, *dropped) or held.schema.relation_rules != project.schema.relation_rules:
        follow_schema(store, project, held)
        return reload(store, project.id)
    return project
