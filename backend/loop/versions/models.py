"""Opening model versions, and saying which one a project is served."""

import logging
import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.versions import NO_MODEL, STARTER
from backend.loop.suggesters.pipeline import Policy
from backend.store import Store, registry
from corpora.errors import UserError
from model import card

if TYPE_CHECKING:
    from model import Tagger

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Served:
    policy: Policy
    tagger: "Tagger | None"


class Models:
    """The most recently used models, up to the installation's limit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: OrderedDict[str, Tagger] = OrderedDict()
        self._lock = threading.Lock()
        self._loading = threading.Lock()

    def open(self, version: str) -> "Tagger":
        if tagger := self._recall(version):
            return tagger
        with self._loading:
            tagger = self._recall(version) or _load(self._store, model_folder(self._store, version))
            with self._lock:
                self._loaded[version] = tagger
                while len(self._loaded) > self._store.settings.models_in_memory:
                    self._loaded.popitem(last=False)
        return tagger

    def serve(self, project: Project) -> Served:
        """The project's model. One that turns out to be damaged is marked, and the version before it serves."""
        while True:
            with self._store.read() as session:
                policy = serving_policy(session, project)
            try:
                return Served(policy, None if policy.version == NO_MODEL else self.open(policy.version))
            except UserError as error:
                if policy.version == STARTER or not _is_damaged(self._store, policy.version):
                    raise
                log.warning("Model %s cannot be loaded; the one before it serves. %s", policy.version, error)
                with self._store.write() as session:
                    registry.change(session, policy.version, damage=str(error))

    def _recall(self, version: str) -> "Tagger | None":
        with self._lock:
            if version in self._loaded:
                self._loaded.move_to_end(version)
            return self._loaded.get(version)


@cache
def starter_card() -> card.Card:
    return card.Card.read(card.STARTER)


def serving_version(session: Session, project: Project) -> str:
    lineage = registry.lineage(session, project.id)
    if lineage:
        return lineage[-1]
    return STARTER if project.settings.language == starter_card().language else NO_MODEL


def model_labels(session: Session, version: str) -> tuple[str, ...]:
    if version == STARTER:
        return starter_card().labels
    model = registry.find(session, version)
    return model.labels if model else ()


def serving_policy(session: Session, project: Project) -> Policy:
    version = serving_version(session, project)
    return Policy.of(project.labels, project.settings, version, model_labels(session, version))


def full_version(store: Store, typed: str) -> str:
    """A version from its name, or from its number alone."""
    if typed.lower() == STARTER:
        return STARTER
    with store.read() as session:
        known = [model.version for model in registry.versions(session)]
    found = [v for v in known if typed.lower() in (v, v.partition("-")[0])]
    if len(found) != 1:
        raise UserError(f"{typed!r} names no model folder and no single version. See `curaloop models list`.")
    return found[0]


def model_folder(store: Store, version: str) -> Path:
    if version == STARTER:
        return card.STARTER
    with store.read() as session:
        model = registry.find(session, version)
    if model is not None and model.pruned_at is not None:
        raise UserError(f"Model {version} has been pruned. CURALOOP_MODELS_KEPT says how many are kept.")
    return store.files.folder(registry.folder_key(version))


def open_model(store: Store, name: str | None) -> "Tagger":
    """The model that a user names: a version, a folder, or by default the starter."""
    if name and name != STARTER and Path(name).is_dir():
        return _load(store, Path(name))
    return _load(store, model_folder(store, full_version(store, name or STARTER)))


def _load(store: Store, folder: Path) -> "Tagger":
    from model import Tagger

    return Tagger.load(folder, device=store.settings.device)


def _is_damaged(store: Store, version: str) -> bool:
    """A wrong device setting or a missing extra also fails a load, but says nothing against the model."""
    try:
        card.Card.read(model_folder(store, version), verify=True)
    except UserError:
        return True
    return False
