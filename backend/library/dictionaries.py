"""The dictionaries that have been imported or fetched."""

from dataclasses import asdict, dataclass

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.library.names import check_name, language_code, not_found
from backend.library.vocabularies import keep_vocabulary, open_vocabulary, prune_vocabularies
from backend.store import Store, projects
from backend.store.library import dictionaries as queries
from backend.store.tables.library import DictionaryRow
from corpora.catalogue import ENTRIES
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Dictionary
from model.vocabularies import Vocabulary


@dataclass(frozen=True, slots=True)
class StoredDictionary:
    name: str
    label: str
    language: str
    public: bool
    credit: str
    digest: str
    vocabulary: str  # The hash of its index.

    @property
    def source(self) -> str:
        """The name under which it was fetched, as `mesh` is for `mesh-diseases`, or else its own."""
        sources = (name for name in ENTRIES if self.public and self.name.startswith(f"{name}-"))
        return max(sources, key=len, default=self.name)


def list_dictionaries(store: Store) -> list[StoredDictionary]:
    return [
        StoredDictionary(
            row.name, row.label, row.language, row.public, row.credit, row.digest, row.vocabulary or ""
        )
        for row in queries.dictionary_rows(store)
    ]


def find_dictionary(store: Store, name: str) -> StoredDictionary:
    dictionaries = {dictionary.name: dictionary for dictionary in list_dictionaries(store)}
    if name not in dictionaries:
        public = name in ENTRIES and ENTRIES[name].kind == "dictionary"
        cure = f"Run `curaloop fetch {name}`." if public else "Add one with `curaloop dictionary import`."
        if any(dictionary.source == name for dictionary in dictionaries.values()):
            cure = f"Name one of the parts of {name}."
        raise not_found(name, "dictionary", dictionaries, cure)
    return dictionaries[name]


def load_dictionary(store: Store, name: str) -> Dictionary:
    found = find_dictionary(store, name)
    return Dictionary(name, found.label, tuple(dictionary_index(store, found).concepts()))


def dictionary_index(store: Store, dictionary: StoredDictionary) -> Vocabulary:
    return open_vocabulary(store, dictionary.vocabulary)


def import_dictionary(
    store: Store, dictionary: Dictionary, *, language: str = "en", public: bool = False, credit: str = ""
) -> bool:
    """Store a dictionary, and say whether it replaced one of the same name."""
    check_name(dictionary.name, "dictionary")
    if not dictionary.label.strip():
        raise UserError("A dictionary needs a label, such as Disease.")
    old = next((old for old in list_dictionaries(store) if old.name == dictionary.name), None)
    if old and old.public != public:
        raise UserError(
            f"{old.name} is {'a public dictionary' if old.public else 'a dictionary of your own'}. "
            f"Use another name for yours, or first run `curaloop dictionary remove {old.name}`."
        )
    label, language = dictionary.label.strip(), language_code(language)
    index = Vocabulary.build(dictionary.concepts)
    stored = StoredDictionary(
        dictionary.name, label, language, public, credit, digest([label, index.hash]), index.hash
    )
    put_dictionary(store, stored, index)
    return old is not None


def copy_dictionary(source: Store, target: Store, dictionary: StoredDictionary) -> None:
    """Put a dictionary in another store, without building its index again."""
    put_dictionary(target, dictionary, dictionary_index(source, dictionary))


def put_dictionary(store: Store, dictionary: StoredDictionary, index: Vocabulary) -> None:
    keep_vocabulary(store, index)
    queries.put_dictionary(store, DictionaryRow(**asdict(dictionary), concepts=[]))
    _follow_change(store)


def remove_dictionary(store: Store, name: str) -> None:
    """Remove a dictionary, or all the parts of a public one."""
    parts = [
        dictionary for dictionary in list_dictionaries(store) if name in (dictionary.name, dictionary.source)
    ]
    for dictionary in parts or [find_dictionary(store, name)]:
        queries.delete_dictionary(store, dictionary.name)
    _follow_change(store)


def _follow_change(store: Store) -> None:
    """Any project may link the dictionary, and a sync brings its stored predictions up to date."""
    prune_vocabularies(store)
    with store.write() as session:
        for project_id in projects.every_id(session):
            projects.change(session, project_id, sync_due_at=now())
