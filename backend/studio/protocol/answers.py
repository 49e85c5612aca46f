"""Answers to Label Studio's /setup, /predict and /versions."""

import logging
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.domain.versions import STARTER
from backend.loop import projects
from backend.loop.suggesters.pipeline import read
from backend.loop.suggesters.repeats import find_repeats
from backend.loop.suggesters.serving import SuggestionService, compose
from backend.loop.versions.models import serving_version
from backend.store import Store, registry
from backend.studio import payloads, reading, results
from backend.studio.api import Studio
from backend.studio.label_config import LabelConfig, parse
from corpora.errors import UserError

log = logging.getLogger(__name__)

_BATCH = 100


def setup(store: Store, request: payloads.Setup) -> str:
    """Learn the project and its settings, and give the version to report. No model is loaded."""
    project = projects.observe(store, reading.sighting(request.project, request.label_config))
    parse(request.label_config)
    try:
        project = projects.configure_by_hand(store, project, request.extra_params)
    except UserError as error:
        projects.note_problem(store, project, "settings", f"In the backend's extra parameters: {error}")
        raise
    projects.note_problem(store, project, "settings", None)
    with store.read() as session:
        return _reported(project, serving_version(session, project))


def predict(suggester: SuggestionService, request: payloads.Predict) -> list[dict[str, Any]]:
    """One prediction for each task, in order: Label Studio matches them by position."""
    store = suggester.store
    project = projects.observe(store, reading.sighting(request.project, request.label_config))
    layout = parse(request.label_config)
    listed = [_task(raw) for raw in request.tasks]
    context = request.params.context if request.params else None
    with ExitStack() as stack:
        read_file = None
        if store.settings.label_studio_token and any(text.is_url for text in layout.texts):
            read_file = stack.enter_context(Studio(store.settings)).read_file
        if context and context.result:
            return [_offer_repeats(store, project, layout, task, context, read_file) for task in listed]
        return [
            prediction
            for batch in batches(listed, _BATCH)
            for prediction in _predict(suggester, project, layout, batch, read_file)
        ]


def versions(store: Store) -> list[str]:
    """The request names no project, so this is every version that can be served."""
    with store.read() as session:
        return [STARTER, *(model.version for model in registry.versions(session) if model.usable)]


def _reported(project: Project, version: str) -> str:
    """Only under the backend's title does Label Studio both order by score and ask about new tasks."""
    return project.connection.title if project.connection else version


def _task(raw: object) -> payloads.Task:
    try:
        return payloads.check(payloads.Task, raw | {"annotations": []} if isinstance(raw, dict) else raw)
    except payloads.Malformed as error:
        log.warning("A task cannot be read: %s", error)
        return payloads.Task()


def _predict(
    suggester: SuggestionService,
    project: Project,
    layout: LabelConfig,
    listed: Sequence[payloads.Task],
    read_file: reading.ReadFile | None,
) -> list[dict[str, Any]]:
    readable = reading.read_tasks(suggester.store, project, layout, listed, read_file)
    policy, made = suggester.suggest(project, list(readable.values()), layout.fits, shown=True)
    version = _reported(project, policy.version)
    answers = {
        s.task_id: results.prediction(s, readable[s.task_id].document, layout, version=version) for s in made
    }
    loose = [task for task in listed if task.id is None]
    unstored = iter(_predict_unstored(suggester, project, layout, loose, read_file, version) if loose else ())
    return [
        next(unstored) if task.id is None else answers.get(task.id) or results.empty_prediction(version)
        for task in listed
    ]


def _predict_unstored(
    suggester: SuggestionService,
    project: Project,
    layout: LabelConfig,
    listed: Sequence[payloads.Task],
    read_file: reading.ReadFile | None,
    version: str,
) -> list[dict[str, Any]]:
    """Tasks without an id come from a script, not a curator, so nothing is kept."""
    documents = {}
    for place, task in enumerate(listed):
        with suppress(UserError):
            documents[place] = reading.read_document(task.data, layout, read_file)
    served, memory = suggester.models.serve(project), suggester.memory(project)
    readings = read(list(documents.values()), served.tagger, served.policy)
    answers = {}
    for (place, document), found in zip(documents.items(), readings, strict=True):
        suggestion = compose(Task(0, document, "", found), served.policy, memory, layout.fits)
        answers[place] = results.prediction(suggestion, document, layout, version=version)
    return [answers.get(place) or results.empty_prediction(version) for place in range(len(listed))]


def _offer_repeats(
    store: Store,
    project: Project,
    layout: LabelConfig,
    listed: payloads.Task,
    context: payloads.Context,
    read_file: reading.ReadFile | None,
) -> dict[str, Any]:
    with store.read() as session:
        answer = results.empty_prediction(_reported(project, serving_version(session, project)))
    try:
        document = reading.read_document(listed.data, layout, read_file)
    except UserError:
        return answer
    # The request holds only the new region; the rest of the screen is the draft, or else the prediction.
    on_screen = (
        listed.drafts[-1].result if listed.drafts else [i for p in listed.predictions[-1:] for i in p.result]
    )
    marked, taken = (reading.read_spans(result, document, layout) for result in (context.result, on_screen))
    repeats = find_repeats(document.text, marked, taken)
    return answer | {"result": results.regions(repeats, document, layout, prefix=f"r{secrets.token_hex(4)}")}
