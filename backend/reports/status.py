"""Where each project stands, and anything that is wrong."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from backend.domain.learning.versions import NO_MODEL
from backend.domain.projects import Project
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.training.due import Outlook, outlook
from backend.loop.training.sources import linked
from backend.loop.versions.lineage import model_labels
from backend.loop.versions.models import serving_settings
from backend.loop.vocabularies import LabelConcepts, project_vocabularies
from backend.reports.coverage import missing_work
from backend.store import Store, leases, projects, revisions, tasks
from backend.store.training import registry


@dataclass(frozen=True, slots=True)
class LabelStatus:
    """`predicted_by` is the model's label behind this one; without one, `advice` says how to get one."""

    label: str
    predicted_by: str | None
    term_memory: bool
    advice: str | None
    vocabularies: tuple[str, ...]
    checks_ids: bool


@dataclass(frozen=True, slots=True)
class ProjectStatus:
    id: int
    title: str
    connected: bool
    model: str
    labels: tuple[LabelStatus, ...]
    corpora: tuple[str, ...]
    dictionaries: tuple[str, ...]
    tasks: int
    annotations: Mapping[str, int]
    training: bool
    retraining: Outlook
    synced_at: datetime | None
    mended: Mapping[str, Sequence[int]]
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Status:
    home: str
    workers: int
    projects: tuple[ProjectStatus, ...]
    warnings: tuple[str, ...]


def status(store: Store) -> Status:
    with store.read() as session:
        every, workers = projects.all_projects(session), leases.count_workers(session)
    warnings = []
    if every and not workers:
        warnings.append(
            "No worker is running, so nothing retrains or syncs by itself. Start `curaloop serve`."
        )
    if every and store.settings.label_studio_token is None:
        warnings.append(
            "CURALOOP_LABEL_STUDIO_TOKEN is not set, so there is no sync: work that a webhook missed is not found."
        )
    return Status(
        str(store.settings.home), workers, tuple(project_status(store, p) for p in every), tuple(warnings)
    )


def project_status(store: Store, project: Project) -> ProjectStatus:
    with store.read() as session:
        serving, counts = serving_settings(session, project), revisions.counts(session, project.id)
        known, stored_tasks = model_labels(session, serving.version), tasks.count(session, project.id)
        training = leases.is_held(session, leases.training(project.id))
        decided = {decision.version for decision in registry.decisions(session, project.id)}
        damaged = [
            m for m in registry.versions(session) if m.version in decided and m.damage and not m.pruned_at
        ]
    sources, retraining = linked(store, project, known), outlook(store, project)
    warnings = [*project.problems.values(), *missing_work(store, project)]
    if counts["unreadable"]:
        warnings.append(
            f"{counts['unreadable']} annotation(s) are stored but do not fit their text or the label config, "
            "or are on a file that has not been read. `curaloop export` names their tasks."
        )
    warnings += [
        f"Model {model.version} is not served. {model.damage} Once its folder is restored, "
        f"`curaloop models promote {model.version} --project {project.studio_id}` serves it again."
        for model in damaged
    ]
    if serving.version == NO_MODEL and project.labels:
        first = "is trained from the linked corpora" if sources.corpora else "is trained from the corrections"
        warnings.append(
            f"There is no model for {project.settings.language!r} yet. Only term memory suggests until one {first}."
        )
    vocabularies = project_vocabularies(store, project)
    if project.labels:
        warnings += [*project.schema.unmatched_settings(), *vocabularies.problems()]
    if retraining.last_run and retraining.last_run.outcome == "failed":
        warnings.append(f"The last training failed. {retraining.last_run.detail}")
    return ProjectStatus(
        id=project.studio_id,
        title=project.title,
        connected=project.connection is not None,
        model=serving.version,
        labels=tuple(
            _label(project, serving, known, label, vocabularies.of(label)) for label in project.label_names
        ),
        corpora=tuple(corpus.name for corpus in sources.corpora),
        dictionaries=tuple(dictionary.name for dictionary in sources.dictionaries),
        tasks=stored_tasks if project.reported_tasks is None else project.reported_tasks,
        annotations=counts,
        training=training,
        retraining=retraining,
        synced_at=project.synced_at,
        mended=project.mended,
        warnings=tuple(warnings),
    )


def _label(
    project: Project, serving: ServingSettings, known: tuple[str, ...], label: str, concepts: LabelConcepts
) -> LabelStatus:
    head = serving.heads[label] if serving.heads[label] in serving.asked else None
    advice = None if head else "learned from corrections"
    if advice and (free := [name for name in known if name not in serving.asked]):
        pair = shlex.quote(f"{label}=LABEL")
        advice += f", or mapped: curaloop project set {project.studio_id} --map {pair} ({' or '.join(free)})"
    names = (f"{one.name}/{one.branch}" if one.branch else one.name for one in concepts.vocabularies)
    return LabelStatus(
        label, head, label in serving.remembered, advice, tuple(dict.fromkeys(names)), concepts.checks_ids
    )
