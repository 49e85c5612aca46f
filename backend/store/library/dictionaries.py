"""Queries over the rows that name dictionaries."""

from sqlalchemy import delete, select

from backend.store.store import Store
from backend.store.tables.library import DictionaryRow


def dictionary_rows(store: Store) -> list[DictionaryRow]:
    """The dictionaries without their concepts."""
    with store.read() as session:
        return list(session.scalars(select(DictionaryRow).order_by(DictionaryRow.name)))


def put_dictionary(store: Store, row: DictionaryRow) -> None:
    with store.write() as session:
        session.execute(delete(DictionaryRow).where(DictionaryRow.name == row.name))
        session.add(row)


def delete_dictionary(store: Store, name: str) -> None:
    with store.write() as session:
        session.execute(delete(DictionaryRow).where(DictionaryRow.name == name))
