"""Removing the folders of models that are no longer needed."""

from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.learning.versions import ModelVersion
from backend.library.vocabularies import forget_removed_vocabularies, prune_vocabularies
from backend.loop.versions.lineage import lineage, training_sizes
from backend.store import Store, projects
from backend.store.pool import pools
from backend.store.training import registry

_MILESTONES = 2


def prune(store: Store) -> None:
    with store.write() as session:
        models = [model for model in registry.versions(session) if model.pruned_at is None]
        wanted = set(_wanted(session, models, store.settings.models_kept))
        old = [model.version for model in models if model.version not in wanted]
        for version in old:
            registry.change(session, version, pruned_at=now())
    for version in old:
        store.files.remove(registry.folder_key(version))
    prune_vocabularies(store)


def forget_removed_models(store: Store) -> None:
    """A model that another machine has pruned or purged must not live on in this one's copies."""
    with store.read() as session:
        kept = [model.version for model in registry.versions(session) if model.pruned_at is None]
    store.files.forget_copies(registry.FOLDER, set(map(registry.folder_key, kept)))
    forget_removed_vocabularies(store)
    store.sweep()


def _wanted(session: Session, models: Sequence[ModelVersion], kept: int) -> Iterator[str]:
    # Any promoted base model may be the only one of its language or labels.
    yield from lineage(session, None)
    for owner in (None, *projects.every_id(session)):
        yield from [model.version for model in models if model.project_id == owner][-kept:]
        if owner is not None:
            served = lineage(session, owner)
            yield from (*served[:1], *served[-kept:], *_milestones(session, owner))
            if (tagging := pools.get(session, owner).tagging) and not tagging.stopped:
                yield tagging.version


def _milestones(session: Session, project_id: int) -> list[str]:
    """The first model of each of the last doublings of the corrections, which the gate scores later ones against."""
    firsts: dict[int, str] = {}
    for version, size in training_sizes(session, project_id).items():
        firsts.setdefault(size.bit_length(), version)
    return list(firsts.values())[-_MILESTONES:]
