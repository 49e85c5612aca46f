"""The indexes of vocabularies. The store has one copy of each, for all the dictionaries and models that use it."""

from collections.abc import Callable, Collection
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from backend.domain.clock import now
from backend.store import Store
from backend.store.library import vocabularies as queries
from model.card import Card
from model.vocabularies.vocabulary import Vocabulary

if TYPE_CHECKING:
    from model import Tagger

# An index is written before the row that uses it, so pruning spares one that was claimed this recently.
_GRACE = timedelta(minutes=30)


def keep_vocabulary(store: Store, vocabulary: Vocabulary, version: str | None = None) -> None:
    """With a `version`, it is kept for as long as that model is."""
    _keep(store, [vocabulary.hash], vocabulary.save, version)


def open_vocabulary(store: Store, hash: str) -> Vocabulary:
    return _kept_open(Vocabulary.open(store.files.folder(queries.file_key(hash))))


@lru_cache(maxsize=16)
def _kept_open(vocabulary: Vocabulary) -> Vocabulary:
    """No model holds a dictionary's index from one request to the next."""
    return vocabulary


def save_sharing(store: Store, tagger: "Tagger", folder: Path, version: str) -> None:
    """Save a model version in `folder`, except for its vocabularies, which join the store's."""
    _keep(store, tagger.card.vocabulary_hashes, lambda shared: tagger.save(folder, shared=shared), version)


def shared_folder(store: Store, card: Card) -> Path:
    """The folder on this machine in which a stored model finds its vocabularies."""
    for hash in card.vocabulary_hashes:
        store.files.folder(queries.file_key(hash))
    return store.files.local(queries.FOLDER)


def prune_vocabularies(store: Store) -> None:
    """Remove the indexes that no dictionary and no kept model uses."""
    # The files go before the rows are released, so whoever claims one meanwhile writes it afresh.
    with store.write() as session:
        for hash in queries.delete_unused(session, claimed_before=now() - _GRACE):
            store.files.remove(queries.file_key(hash))


def forget_removed_vocabularies(store: Store) -> None:
    """Remove this machine's copies of the indexes that another machine has pruned."""
    with store.read() as session:
        kept = queries.stored(session)
    store.files.forget_copies(queries.FOLDER, set(map(queries.file_key, kept)))


def _keep(
    store: Store, hashes: Collection[str], write: Callable[[Path], object], version: str | None = None
) -> None:
    with store.write() as session:
        queries.claim(session, hashes, version=version)
    with store.files.writing(queries.FOLDER) as folder:
        write(folder)
    for hash in hashes:
        store.files.publish(queries.file_key(hash))
