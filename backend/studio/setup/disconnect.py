"""Putting back what connecting changed in Label Studio."""

from contextlib import suppress

from backend.domain.batches import batches
from backend.domain.projects import Connection, Project
from backend.loop.projects import note_problem
from backend.store import Store
from backend.store.pool import pools
from backend.studio.api import Studio, StudioError
from backend.studio.setup.connection import same_address, set_connection
from backend.studio.setup.page_link import without_link
from corpora.errors import UserError


def disconnect(store: Store, studio: Studio, project: Project) -> None:
    """Restore what `connect` changed. The stored corrections and models stay."""
    if project.connection is None:
        raise UserError(f"Project {project.studio_id} is not connected.")
    studio.same_project(project)
    with store.write() as session:
        pools.create(session, project.id)
        pools.change(session, project.id, stopped=True)
    set_connection(store, project, None)  # First, so that no worker goes on writing predictions.
    try:
        _remove_predictions(studio, project.studio_id, project.connection.titles)
        undo(studio, project.studio_id, project.connection)
    except BaseException:
        set_connection(store, project, project.connection)
        raise
    note_problem(store, project, "queue", None)


def undo(studio: Studio, studio_id: int, made: Connection) -> None:
    backends = [backend for backend in studio.backends(studio_id) if same_address(backend.url, made.url)]
    # Deleting a backend leaves its webhook behind.
    webhooks = [hook for hook in studio.webhooks(studio_id) if same_address(hook.url, f"{made.url}/webhook")]
    with studio.asking("restore the project's settings"):
        for backend in backends:
            if made.made_backend:
                studio.client.ml.delete(id=backend.id)
            elif not made.interactive_before:
                # Any change is checked by calling the backend, which may be down by now.
                with suppress(StudioError), studio.asking("change the backend"):
                    studio.client.ml.update(
                        id=backend.id, project=studio_id, url=backend.url, is_interactive=False
                    )
        for webhook in webhooks if made.made_webhook else ():
            studio.client.webhooks.delete(id=webhook.id)
        studio.client.projects.update(
            id=studio_id,
            sampling=made.sampling_before,
            show_collab_predictions=made.showed_predictions_before,
            expert_instruction=without_link(studio.project(studio_id)),
        )
    for version in (made.model_version_before or "", ""):
        # The earlier version is refused once none of its predictions is left.
        with suppress(StudioError), studio.asking("restore the project's model version"):
            studio.client.projects.update(id=studio_id, model_version=version)
            break


def _remove_predictions(studio: Studio, studio_id: int, titles: tuple[str, ...]) -> None:
    """Those of annotated tasks stay, as the record of what curators started from."""
    pool = [
        task
        for page in studio.pages(studio_id)
        for task in page
        if task.predictions and not task.is_annotated
    ]
    only_ours = {task.id for task in pool if all(p.model_version in titles for p in task.predictions)}
    with studio.asking("delete Curaloop's predictions"):
        for ids in batches(only_ours, 1000):
            chosen = {"all": False, "included": ids}
            studio.client.actions.create(
                id="delete_tasks_predictions", project=studio_id, selected_items=chosen
            )
        for prediction in (p for task in pool if task.id not in only_ours for p in task.predictions):
            if prediction.model_version in titles:
                studio.client.predictions.delete(id=prediction.id)
