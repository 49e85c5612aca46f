"""Queries over the rows that name dictionaries."""

from sqlalchemy import delete, select

from backend.store.store import Store
from backend.store.tables.library import DictionaryRow, VectorSetRow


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


def vector_set_rows(store: Store) -> list[VectorSetRow]:
    with store.read() as session:
        return list(session.scalars(select(VectorSetRow).order_by(VectorSetRow.name)))


def replace_vector_set(store: Store, name: str, row: VectorSetRow | None) -> str | None:
    """Put a row, or none, in place of the named one, and return the folder that is no longer in use."""
    with store.write() as session:
        old = session.scalar(
            delete(VectorSetRow).where(VectorSetRow.name == name).returning(VectorSetRow.folder)
        )
        if row:
            session.add(row)
        return old
