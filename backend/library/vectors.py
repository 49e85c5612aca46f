"""The word and sense vectors that have been trained or imported."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from backend.library.corpora import held_out
from backend.library.names import check_name, not_found
from backend.store import Store
from backend.store.library import vector_sets as queries
from backend.store.tables.library import VectorSetRow
from corpora.document import Document
from model.vectors import Vectors


@dataclass(frozen=True, slots=True)
class VectorSet:
    name: str
    kind: str
    size: int
    count: int


def list_vectors(store: Store) -> list[VectorSet]:
    return [VectorSet(row.name, row.kind, row.size, row.count) for row in queries.vector_set_rows(store)]


def find_vectors(store: Store, name: str) -> VectorSet:
    row = _row(store, name)
    return VectorSet(row.name, row.kind, row.size, row.count)


def load_vectors(store: Store, name: str) -> Vectors:
    return Vectors.load(store.files.folder(_row(store, name).folder))


def add_vectors(store: Store, name: str, write: Callable[[Path], object]) -> VectorSet:
    """Keep the vectors that `write` saves in the folder it is given. Only then do they replace any others."""
    check_name(name, "set of vectors")
    key = f"vectors/{uuid.uuid4().hex}"
    with store.files.create(key) as folder:
        write(folder)
        vectors = Vectors.load(folder)
    row = VectorSetRow(name=name, kind=vectors.kind, size=vectors.size, count=len(vectors.keys), folder=key)
    if old := queries.replace_vector_set(store, name, row):
        store.files.remove(old)
    return VectorSet(name, row.kind, row.size, row.count)


def remove_vectors(store: Store, name: str) -> None:
    if old := queries.replace_vector_set(store, _row(store, name).name, None):
        store.files.remove(old)


def learnable_texts(
    store: Store, documents: Iterable[Document], *, warn: Callable[[str], None]
) -> Iterator[str]:
    """The texts that are in no test split, whether the document says so or a corpus in the library does."""
    tests = held_out(store)
    left_out = 0
    for document in documents:
        if document.split == "test" or document in tests:
            left_out += 1
        else:
            yield document.text
    if left_out:
        warn(f"Texts left out because they are in a test split: {left_out:,}.")


def _row(store: Store, name: str) -> VectorSetRow:
    rows = {row.name: row for row in queries.vector_set_rows(store)}
    if name not in rows:
        cure = "Add one with `curaloop vectors train` or `curaloop vectors import`."
        raise not_found(name, "set of vectors", rows, cure)
    return rows[name]
