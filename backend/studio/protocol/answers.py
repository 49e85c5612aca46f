"""Answers to Label Studio's /setup, /predict and /versions."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import Any

from backend.domain.batches import batches
from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.suggestions import version_of
from backend.loop import projects
from backend.loop.suggesters.blind import is_blind
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, annotations, leases
from backend.store.projects import all_projects
from backend.store.training import registry
from backend.studio import payloads, reading, results
from backend.studio.api import Studio
from backend.studio.label_config import LabelConfig, parse
from backend.studio.protocol.editions import current_edition
from backend.studio.protocol.live import LiveAnswer
from backend.studio.protocol.screen import Screen
from corpora.errors import UserError
from model.card import starter_version

log = logging.getLogger(__name__)

_BATCH = 100
# For how long repeats that were offered on a task are remembered, unless it is submitted first.
_SITTING = timedelta(hours=2)
_WATCHED = timedelta(minutes=15)


def setup(suggester: SuggestionService, request: payloads.Setup) -> str:
    """Learn the project and its settings, and give the version to report. No model is loaded."""
    store = suggester.store
    project = projects.observe(store, reading.observed(request.project, request.label_config))
    parse(request.label_config)
    try:
        project = projects.configure_by_hand(store, project, request.extra_params)
    except UserError as error:
        projects.note_problem(store, project, "settings", f"In the backend's extra parameters: {error}")
        raise
    projects.note_problem(store, project, "settings", None)
    if project.connection:
        _note_in_use(store, project)
    return _reported(suggester, project)


def predict(suggester: SuggestionService, request: payloads.Predict) -> list[dict[str, Any]]:
    """One prediction for each task, in order: Label Studio matches them by position."""
    store = suggester.store
    project = projects.observe(store, reading.observed(request.project, request.label_config))
    config = parse(request.label_config)
    listed = [_task(raw) for raw in request.tasks]
    # Asked first, so that a change made while suggesting is noticed at the next /setup.
    version = _reported(suggester, project)
    context = request.params.context if request.params else None
    with ExitStack() as stack:
        studio = None
        if store.settings.label_studio_token and any(text.is_url for text in config.texts):
            studio = stack.enter_context(Studio(store.settings))
        # The editor also sends requests with no region, and adds to the screen whatever it is answered.
        if context and "result" in context.model_fields_set:
            return [
                results.empty_prediction(version)
                | {"result": _answer_editor(suggester, project, config, task, context, studio)}
                for task in listed
            ]
        return [
            prediction
            for batch in batches(listed, _BATCH)
            for prediction in _predict(suggester, project, config, batch, studio, version)
        ]


def versions(store: Store) -> list[str]:
    """The request names no project, so this is every version that can be served."""
    with store.read() as session:
        models = [starter_version(), *(model.version for model in registry.versions(session) if model.usable)]
        by_hand = [project for project in all_projects(session) if not project.connection]
    return list(dict.fromkeys([*models, *(current_edition(store, project) for project in by_hand)]))


def _note_in_use(store: Store, project: Project) -> None:
    """Label Studio calls /setup whenever somebody opens the project. The worker then watches for edited texts."""
    with store.read() as session:
        if leases.is_held(session, leases.in_use(project.id)):
            return
    with store.write() as session:
        leases.note(session, leases.in_use(project.id), "", _WATCHED)


def _reported(suggester: SuggestionService, project: Project) -> str:
    """Only under the backend's title does Label Studio both order by score and ask about new tasks."""
    return project.connection.title if project.connection else current_edition(suggester.store, project)


def _task(raw: object) -> payloads.Task:
    """An annotation that cannot be read is no reason to withhold a prediction."""
    for attempt in (raw, raw | {"annotations": []} if isinstance(raw, dict) else raw):
        try:
            return payloads.check(payloads.Task, attempt)
        except payloads.Malformed as error:
            log.warning("A task cannot be read: %s", error)
    return payloads.Task()


def _predict(
    suggester: SuggestionService,
    project: Project,
    config: LabelConfig,
    listed: Sequence[payloads.Task],
    studio: Studio | None,
    version: str,
) -> list[dict[str, Any]]:
    readable = reading.read_tasks(suggester.store, project, config, listed, studio)
    serving, made = suggester.suggest(project, list(readable.values()), config.fits, shown=True)
    if not project.connection and version_of(version) != serving.version:  # A damaged model was passed over.
        version = serving.version
    answers = {
        s.task_id: results.prediction(s, readable[s.task_id].document, config, version=version) for s in made
    }
    loose = [task for task in listed if task.id is None]
    unstored = iter(_predict_unstored(suggester, project, config, loose, studio, version) if loose else ())
    return [
        next(unstored) if task.id is None else answers.get(task.id) or results.empty_prediction(version)
        for task in listed
    ]


def _predict_unstored(
    suggester: SuggestionService,
    project: Project,
    config: LabelConfig,
    listed: Sequence[payloads.Task],
    studio: Studio | None,
    version: str,
) -> list[dict[str, Any]]:
    """Tasks without an id come from a script, not a curator, so nothing is kept."""
    documents = {}
    for place, task in enumerate(listed):
        with suppress(UserError):
            documents[place] = reading.read_document(task.data, project, config, studio)
    made = suggester.suggest_unstored(project, list(documents.values()), config.fits)
    answers = {
        place: results.prediction(suggestion, document, config, version=version)
        for (place, document), suggestion in zip(documents.items(), made, strict=True)
    }
    return [answers.get(place) or results.empty_prediction(version) for place in range(len(listed))]


def _answer_editor(
    suggester: SuggestionService,
    project: Project,
    config: LabelConfig,
    listed: payloads.Task,
    context: payloads.Context,
    studio: Studio | None,
) -> list[dict[str, Any]]:
    if not context.result:
        return []
    try:
        document = reading.read_document(listed.data, project, config, studio)
    except UserError:
        return []
    # In a blind task, an id comes only from what the curator types.
    blind = is_blind(listed.id or 0, project.settings.blind)

    def is_first(term: object, region_id: str) -> bool:
        """The request does not name the curator, so the next one is known by a submission in between."""
        with suggester.store.write() as session:
            submitted = sorted(
                state.id for state in annotations.of_tasks(session, project.id, [listed.id or 0])
            )
            name = digest([project.id, listed.id, submitted, document.text, term])
            return leases.note(session, f"repeats:{name}", region_id, _SITTING)

    live = LiveAnswer(
        Screen.of(context.result, listed, document, config),
        config,
        project_vocabularies(suggester.store, project),
        link=lambda drawn: drawn if blind else suggester.pipeline(project).link(drawn),
        answer=lambda new, screen: new if blind else suggester.pipeline(project).answer(new, screen),
        is_first=is_first,
    )
    return live.items()
