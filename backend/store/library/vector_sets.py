"""Queries over the rows that name stored vectors."""

from sqlalchemy import delete, select

from backend.store.store import Store
from backend.store.tables.library import VectorSetRow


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
