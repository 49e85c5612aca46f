"""Putting suggestions into Label Studio as its stored predictions.

A prediction is replaced in place. Deleting it would leave a moment with none, and would fail the submission
of a curator who has it open.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from backend.domain.batches import batches
from backend.domain.learning.versions import NO_MODEL, is_starter
from backend.domain.projects import Project
from backend.domain.suggestions import Suggestion, version_of
from backend.loop.suggesters.serving import SuggestionService
from backend.store import tasks
from backend.store.training import registry
from backend.studio import payloads, reading, results
from backend.studio.api import Studio, StudioError

# The ids of a listing go in its address, which web servers limit.
MOST_LISTED = 200
# Label Studio counts all of a project's tasks after each import, so a project gets about this many.
_IMPORTS = 10
# About 30 MB.
_MOST_REGION_ITEMS = 80_000


@dataclass(frozen=True, slots=True)
class _Unsent:
    """`shown_before` is the suggestion that the task had when Label Studio was found to lack a prediction."""

    suggestion: Suggestion
    prediction: Mapping[str, Any]
    shown_before: str | None


class Publisher:
    """Replaces predictions at once, and gathers the missing ones into few imports. `flush` sends the last of them."""

    def __init__(self, suggester: SuggestionService, studio: Studio, *, may_add: bool) -> None:
        self._suggester, self._store, self._studio, self._may_add = (
            suggester,
            suggester.store,
            studio,
            may_add,
        )
        self._unsent: dict[int, _Unsent] = {}
        self._items = 0

    def publish(self, project: Project, task_ids: Sequence[int]) -> None:
        """At most `MOST_LISTED` tasks."""
        config = reading.config_of(project.label_config)
        if project.connection is None or config is None:
            return
        listed = self._studio.tasks(project.studio_id, task_ids)
        held = self._held(project, listed)
        wanted = [task for task in listed if held[task.id or 0] or (self._may_add and not task.is_annotated)]
        readable = reading.read_tasks(self._store, project, config, wanted, self._studio)
        # The next curator of an annotated task gets its prediction too, so that has to fit the text.
        for id in {task.id or 0 for task in wanted if task.is_annotated} & readable.keys():
            if not any(results.is_misplaced(stored, readable[id].document, config) for stored in held[id]):
                del readable[id]
        _, made = self._suggester.suggest(project, list(readable.values()), config.fits, shown=False)
        replaced = []
        for suggestion in sorted(made, key=lambda suggestion: suggestion.rank):
            task = readable[suggestion.task_id]
            prediction = results.prediction(
                suggestion, task.document, config, version=project.connection.title
            )
            prediction["task"] = task.id
            for stored in held[task.id]:
                if not results.is_same(stored, prediction):
                    self._replace(stored, prediction)
            if held[task.id]:
                replaced.append(suggestion)
            else:
                self._unsent[task.id] = _Unsent(suggestion, prediction, task.suggestion_id)
                self._items += len(prediction["result"])
        self._mark_shown(project, replaced)
        enough = max(MOST_LISTED, (project.reported_tasks or 0) // _IMPORTS)
        if len(self._unsent) >= enough or self._items >= _MOST_REGION_ITEMS:
            self.flush(project)

    def flush(self, project: Project) -> None:
        unsent, self._unsent, self._items = self._unsent, {}, 0
        with self._store.read() as session:
            shown = tasks.shown(session, project.id, unsent)
        # Label Studio has meanwhile asked about the others itself, or they have been deleted.
        due = {id: one for id, one in unsent.items() if id in shown and shown[id] == one.shown_before}
        try:
            self._add(project, list(due.values()))
        except StudioError as error:
            if error.status != 400:  # One deleted task fails the whole import.
                raise
            lacking = (
                id
                for group in batches(due, MOST_LISTED)
                for id, stored in self._held(project, self._waiting(project, group).values()).items()
                if not stored
            )
            self._add(project, [due[id] for id in lacking])

    def _add(self, project: Project, due: Sequence[_Unsent]) -> None:
        if due:
            self._studio.add_predictions(project.studio_id, [one.prediction for one in due])
            self._mark_shown(project, [one.suggestion for one in due])

    def _waiting(self, project: Project, task_ids: Collection[int]) -> dict[int, payloads.Task]:
        listed = self._studio.tasks(project.studio_id, task_ids)
        return {task.id or 0: task for task in listed if not task.is_annotated}

    def _held(
        self, project: Project, listed: Collection[payloads.Task]
    ) -> dict[int, list[payloads.Prediction]]:
        """One made under an earlier title, or while the backend was attached by hand, is taken over, not doubled."""
        title, *former = project.connection.titles if project.connection else ("",)
        with self._store.read() as session:
            earlier = {NO_MODEL, *former, *(model.version for model in registry.versions(session))}
        return {
            task.id or 0: [p for p in task.predictions if p.model_version == title]
            or [p for p in task.predictions if _is_ours(p.model_version or "", earlier)][-1:]
            for task in listed
        }

    def _replace(self, stored: payloads.Prediction, prediction: Mapping[str, Any]) -> None:
        try:
            self._studio.replace_prediction(stored.id or 0, prediction)
        except StudioError as error:
            if error.status != 404:  # Otherwise it has just been deleted, and the next sync adds another.
                raise

    def _mark_shown(self, project: Project, sent: Collection[Suggestion]) -> None:
        if sent:
            with self._store.write() as session:
                tasks.mark_shown(session, project.id, {s.task_id: (s.id, s.rank) for s in sent})


def _is_ours(name: str, earlier: Collection[str]) -> bool:
    return name in earlier or version_of(name) in earlier or is_starter(version_of(name))
