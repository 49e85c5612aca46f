"""The dictionaries that have been imported or fetched."""

import hashlib
import json
from dataclasses import dataclass

from backend.library.names import check_name, language_code, not_found
from backend.store import Store
from backend.store import library as queries
from backend.store.tables.library import DictionaryRow
from corpora.catalogue import ENTRIES
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary


@dataclass(frozen=True, slots=True)
class StoredDictionary:
    name: str
    label: str
    language: str
    public: bool
    credit: str
    digest: str


def list_dictionaries(store: Store) -> list[StoredDictionary]:
    return [
        StoredDictionary(row.name, row.label, row.language, row.public, row.credit, row.digest)
        for row in queries.dictionary_rows(store)
    ]


def find_dictionary(store: Store, name: str) -> StoredDictionary:
    dictionaries = {dictionary.name: dictionary for dictionary in list_dictionaries(store)}
    if name not in dictionaries:
        public = name in ENTRIES and ENTRIES[name].kind == "dictionary"
        cure = f"Run `curaloop fetch {name}`." if public else "Add one with `curaloop dictionary import`."
        raise not_found(name, "dictionary", dictionaries, cure)
    return dictionaries[name]


def load_dictionary(store: Store, name: str) -> Dictionary:
    label = find_dictionary(store, name).label
    concepts = (
        Concept(term, id, tuple(synonyms), tuple(other_ids))
        for term, id, synonyms, other_ids in queries.dictionary_concepts(store, name)
    )
    return Dictionary(name, label, tuple(concepts))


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
    concepts = [[c.name, c.id, c.synonyms, c.other_ids] for c in dictionary.concepts]
    row = DictionaryRow(
        name=dictionary.name,
        label=dictionary.label.strip(),
        language=language_code(language),
        public=public,
        credit=credit,
        digest=hashlib.sha256(json.dumps([dictionary.label, concepts]).encode()).hexdigest()[:20],
        concepts=concepts,
    )
    queries.put_dictionary(store, row)
    return old is not None


def remove_dictionary(store: Store, name: str) -> None:
    queries.delete_dictionary(store, find_dictionary(store, name).name)
