"""The corpora that have been imported or fetched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from backend.library.importing import ImportReport, import_corpus
from backend.library.names import not_found
from backend.store import Store
from backend.store.library import corpora as queries
from corpora.catalogue import ENTRIES
from corpora.catalogue.held_out import HeldOut, public_test_hashes
from corpora.document import Document, split_name, text_hash
from corpora.formats.jsonl.records import from_json

__all__ = [
    "Corpus",
    "ImportReport",
    "find_corpus",
    "held_out",
    "held_out_hashes",
    "import_corpus",
    "list_corpora",
    "read_corpus",
    "remove_corpus",
]


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str
    language: str
    labels: tuple[str, ...]
    # Whether it was fetched from the catalogue. A user's own corpus is linked to a project only by name.
    public: bool
    credit: str
    # Changes when the documents do.
    digest: str
    # By split. A split without documents is absent.
    documents: Mapping[str, int]
    # By split, then by label.
    spans: Mapping[str, Mapping[str, int]]


def list_corpora(store: Store) -> list[Corpus]:
    return [
        Corpus(row.name, row.language, tuple(row.labels), row.public, row.credit, row.digest, **row.counts)
        for row in queries.corpus_rows(store)
    ]


def find_corpus(store: Store, name: str) -> Corpus:
    corpora = {corpus.name: corpus for corpus in list_corpora(store)}
    if name not in corpora:
        public = name in ENTRIES and ENTRIES[name].kind == "corpus"
        cure = (
            f"Run `curaloop fetch {name}`."
            if public
            else "Add one with `curaloop import` or `curaloop fetch`."
        )
        raise not_found(name, "corpus", corpora, cure)
    return corpora[name]


def read_corpus(store: Store, name: str, *, split: str | None = None) -> Iterator[Document]:
    """Stream a corpus in the order of import. Every document has its `labels` and `split`."""
    find_corpus(store, name)
    return map(from_json, queries.document_bodies(store, name, split and split_name(split)))


def held_out(store: Store) -> HeldOut:
    """The test split of every corpus, fetched or not, and the near copies of the fetched ones' abstracts.

    A user's own texts may be reports written on one template, which are alike without being copies.
    """
    names = [corpus.name for corpus in list_corpora(store) if corpus.public]
    texts = (body["text"] for name in names for body in queries.document_bodies(store, name, "test"))
    return HeldOut(texts, hashes=queries.text_hashes(store, "test") | public_test_hashes())


def held_out_hashes(store: Store) -> frozenset[str]:
    """The `text_hash` of every text that is `held_out`."""
    corpora = list_corpora(store)
    # The public corpora's copies of each other's abstracts all have the same hash.
    if len({corpus.public for corpus in corpora}) < 2:
        return queries.text_hashes(store, "test") | public_test_hashes()
    tests = held_out(store)
    own = (body["text"] for c in corpora if not c.public for body in queries.document_bodies(store, c.name))
    return tests.hashes.union(text_hash(text) for text in own if text in tests)


def remove_corpus(store: Store, name: str) -> None:
    queries.delete_corpus(store, find_corpus(store, name).name)
