"""Giving an index to each dictionary whose concepts release 0.1.0 kept in its row."""

from sqlalchemy import select, update

from backend.library.vocabularies import keep_vocabulary
from backend.store import Store
from backend.store.tables.library import DictionaryRow
from corpora.vocabularies.dictionary import Concept
from model.vocabularies import Vocabulary


def index_dictionaries(store: Store) -> None:
    with store.read() as session:
        rows = session.execute(
            select(DictionaryRow.name, DictionaryRow.concepts).filter_by(vocabulary=None)
        ).all()
    for name, concepts in rows:
        index = Vocabulary.build(
            Concept(term, id, tuple(synonyms), tuple(other_ids)) for term, id, synonyms, other_ids in concepts
        )
        keep_vocabulary(store, index)
        with store.write() as session:
            session.execute(
                update(DictionaryRow).filter_by(name=name, vocabulary=None).values(vocabulary=index.hash)
            )
