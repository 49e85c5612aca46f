"""Tagging a user's documents on every core."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from backend.jobs.cores import Work, shared_out, usable_cores
from backend.loop.suggesters.tagging import Asked, tagging_work
from backend.settings import Settings
from backend.store import Store
from corpora import Document
from model.network.runtime import CPU, choose_device


def tag_on_cores(
    settings: Settings,
    documents: Iterable[Document],
    model: str | None,
    studio_id: int | None,
    asked: Asked,
    *,
    processes: int | None,
) -> Iterator[Document]:
    """What `tagging_work` gives. By default there is a process for each core, or one with a GPU."""
    processes = processes or (usable_cores() if choose_device(settings.device) == CPU else 1)
    return shared_out(partial(_opened, settings, model, studio_id, asked), documents, processes)


@contextmanager
def _opened(settings: Settings, model: str | None, studio_id: int | None, asked: Asked) -> Iterator[Work]:
    with Store(settings) as store:
        work = tagging_work(store, model, studio_id, asked)
        work(())  # A label that the model lacks is refused even if there is nothing to tag.
        yield work
