"""Bringing an exported model into this installation, and its project's part into a project here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.domain.project_settings import PUBLIC
from backend.domain.projects import Project
from backend.domain.schema import Schema
from backend.library.dictionaries import list_dictionaries, put_dictionary
from backend.loop.memory.links import as_lessons
from backend.loop.memory.weighing import sum_terms
from backend.loop.projects import checked_settings
from backend.loop.sharing.packaged import SHAPING, PackagedProject
from backend.loop.sharing.packages import Package, open_package, unpacked
from backend.loop.versions import imports, lifecycle
from backend.store import Store
from corpora.errors import UserError
from corpora.labels import looked_up


def import_model(store: Store, path: Path, project: Project | None) -> str:
    """Register the model, and give its version. With a project, it is that project's own and serves it."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    with unpacked(str(path.absolute())) as folder:
        package = open_package(store, folder)
        version = lifecycle.register(
            store,
            package.tagger,
            project=project,
            parent=None,
            vocabularies=package.vocabularies(),
            write_more=package.project.write if package.project else None,
        )
        if project:
            brought = _brought(store, project, package)
            with store.write() as session:
                imports.record(session, version, brought)
    if project:
        lifecycle.promote(store, project, version)
    return version


def _brought(store: Store, project: Project, package: Package) -> imports.Brought:
    if packaged := package.project:
        _add_dictionaries(store, package, packaged)
        own = _counterparts(project, packaged)
        return imports.Brought(
            settings=_settings(store, project, packaged),
            terms=tuple(replace(term, label=own[term.label]) for term in packaged.terms if term.label in own),
            patterns=tuple(one.rule.renamed(own) for one in packaged.patterns if one.label in own),
        )
    mapped = project.schema.heads(package.tagger.card.labels)
    lessons = as_lessons(package.tagger.linker, mapped) if package.tagger.linker else ()
    return imports.Brought(settings={}, terms=tuple(sum_terms((), plus=lessons)))


def _add_dictionaries(store: Store, package: Package, packaged: PackagedProject) -> None:
    """One that the library has under the same name stays as it is, since other projects may link it."""
    held = {dictionary.name for dictionary in list_dictionaries(store)}
    indexes = {index.hash: index for index in package.vocabularies()}
    for dictionary in packaged.dictionaries:
        if dictionary.name not in held and dictionary.vocabulary in indexes:
            put_dictionary(store, dictionary, indexes[dictionary.vocabulary])


def _settings(store: Store, project: Project, packaged: PackagedProject) -> dict[str, Any]:
    """Those that are about a label follow it to its name here."""
    theirs, own = packaged.settings, _counterparts(project, packaged)
    mapped, types = packaged.project_schema.heads(()), project.schema.relation_type
    listed = {own[name]: looked_up(theirs.vocabularies, name) for name in own}
    rules = {name: r for type, r in packaged.project_schema.relation_rules.items() if (name := types(type))}
    joins = {
        name: tuple(f"{own[a]}:{own[b]}" for a, b in rule.joins)
        for name, rule in rules.items()
        if rule.joins and all(a in own and b in own for a, b in rule.joins)
    }
    # A dictionary that served none of its labels has not come along.
    held = {PUBLIC, *(dictionary.name for dictionary in list_dictionaries(store))}
    settings = theirs.model_copy(
        update={
            "label_map": {own[name]: mapped[name] for name in own if mapped[name] not in (name, own[name])},
            "vocabularies": {name: names for name, names in listed.items() if names is not None},
            "relation_labels": joins,
            "undirected": tuple(filter(None, map(types, theirs.undirected))),
            "no_memory": tuple(own.get(name, name) for name in theirs.no_memory),
            "dictionaries": tuple(name for name in theirs.dictionaries if name in held),
        }
    )
    return checked_settings(store, settings.model_dump(include=SHAPING, exclude_defaults=True), project)


def _counterparts(project: Project, packaged: PackagedProject) -> dict[str, str]:
    """For each exported label, the project's label of the same name or else the same meaning, if it has one."""
    found = (
        schema.heads(project.label_names) for schema in (packaged.project_schema, Schema(packaged.labels))
    )
    return {theirs: own for names in found for theirs, own in names.items() if own in project.label_names}
