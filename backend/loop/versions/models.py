"""Opening model versions."""

import logging
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from backend.domain.learning.versions import NO_MODEL, STARTER, is_starter
from backend.domain.projects import Project
from backend.library.vocabularies import shared_folder
from backend.loop.memory.teaching import memory_without
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.versions.decisions import follow_starter
from backend.loop.versions.lineage import model_labels, serving_version
from backend.loop.versions.starters import present_name
from backend.process_memory import release_freed
from backend.store import Store, projects, tasks
from backend.store.training import registry
from corpora.errors import UserError
from model import card
from model.linking import Linker

if TYPE_CHECKING:
    from model import Tagger

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServedModel:
    version: str
    tagger: "Tagger | None"


class Models:
    """The most recently used models, up to the installation's limit. Threads that want the same one load it once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._taggers = LRUCache[str, "Tagger"](store.settings.models_in_memory)
        self._turn = threading.Condition()
        keeping = cached(self._taggers, key=str, condition=self._turn)
        self._open = keeping(self._load)

    def _load(self, version: str) -> "Tagger":
        with self._turn:  # Room is made first, so that the new model takes the old one's memory.
            if is_full := len(self._taggers) == self._taggers.maxsize:
                self._taggers.popitem()
        if is_full:
            release_freed()
        return _load(self.store, model_folder(self.store, version))

    def open(self, version: str) -> "Tagger":
        tagger: Tagger = self._open(present_name(version))
        return tagger

    def loaded(self, version: str) -> "Tagger | None":
        """The model if it is in memory."""
        with self._turn:
            return self._taggers.get(version)

    def serve(self, project: Project) -> ServedModel:
        """The project's model. One that turns out to be damaged is marked, and the version before it serves."""
        while True:
            with self.store.read() as session:
                version = serving_version(session, project)
            if is_starter(version):
                follow_starter(self.store, project)
            try:
                return ServedModel(version, None if version == NO_MODEL else self.open(version))
            except UserError as error:
                if is_starter(version) or not _is_damaged(self.store, version):
                    raise
                log.warning("Model %s cannot be loaded; the one before it serves. %s", version, error)
                with self.store.write() as session:
                    registry.change(session, version, damage=str(error))


def serving_settings(session: Session, project: Project) -> ServingSettings:
    version = serving_version(session, project)
    return ServingSettings.from_schema(project.schema, version, model_labels(session, version))


def full_version(store: Store, typed: str) -> str:
    """A version from its name, or from what comes before its hyphen, as `v3` or `starter`.

    Label Studio may show it with a suffix such as `+2`.
    """
    with store.read() as session:
        known = [present_name(STARTER), *(model.version for model in registry.versions(session))]
    found = [v for v in known if typed.lower().partition("+")[0] in (v, v.partition("-")[0])]
    if not found and Path(typed).exists():
        raise UserError(
            f"{typed} is not a version of this installation. `curaloop models import` makes it one."
        )
    if len(found) != 1:
        raise UserError(f"{typed!r} names no model folder and no single version. See `curaloop models list`.")
    return found[0]


def model_folder(store: Store, version: str) -> Path:
    if is_starter(version):
        return card.STARTER
    with store.read() as session:
        model = registry.find(session, version)
    if model is not None and model.pruned_at is not None:
        raise UserError(f"Model {version} has been pruned. CURALOOP_MODELS_KEPT says how many are kept.")
    return store.files.folder(registry.folder_key(version))


def open_model(store: Store, name: str | None) -> "Tagger":
    """The model that a user names: a version, a folder, or by default the starter.

    A project's version then has no term memory, so it takes along the corrected links of the tasks that it learned.
    """
    if name and name != STARTER and Path(name).is_dir():
        return _load(store, Path(name))
    tagger = _load(store, model_folder(store, version := full_version(store, name or STARTER)))
    with store.read() as session:
        if not ((model := registry.find(session, version)) and model.project_id):
            return tagger
        project, texts = projects.get(session, model.project_id), tasks.text_hashes(session, model.project_id)
    memory = memory_without(
        store, project, {task for task, text in texts if text not in tagger.card.trained_on}
    )
    mapped = project.schema.heads(tagger.card.labels)
    return tagger.with_linker(memory.links.given_to(tagger.linker or Linker(), mapped))


def _load(store: Store, folder: Path) -> "Tagger":
    from safetensors import SafetensorError

    from model import Tagger

    shared = _shared(store, folder)
    try:
        return Tagger.load(folder, device=store.settings.device, shared=shared)
    except (OSError, EOFError, ValueError, LookupError, TypeError, SafetensorError) as error:
        if isinstance(error, UserError):
            raise
        # Its checksums are right, but whoever made the folder wrote them too.
        raise UserError(f"The model in {folder} cannot be read ({error!r}). Get it again.") from error


def _shared(store: Store, folder: Path) -> Path | None:
    """Where a stored model's vocabularies are. Any other folder has its own."""
    is_stored = folder.resolve().is_relative_to(store.files.local(registry.FOLDER).resolve())
    return shared_folder(store, card.Card.read(folder)) if is_stored else None


def _is_damaged(store: Store, version: str) -> bool:
    """A wrong device setting or a missing extra also fails a load, but says nothing against the model."""
    try:
        if card.Card.read(folder := model_folder(store, version), verify=True).vocabulary_hashes:
            Linker.load(folder, shared=_shared(store, folder))
    except UserError:
        return True
    return False
