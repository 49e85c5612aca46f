"""Rows of release 0.1.0 get the shape of later ones, so that no reader has to know both."""

from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    # Its cached predictions did not say what made them. Under an empty key, they are made again.
    _add_first("tasks", "reading", '"key": ""', "true")
    # Of the public corpora that it could fetch, only this one has relations.
    fetched = "edition IN (SELECT edition FROM corpora WHERE name = 'bc5cdr' AND public)"
    _add_first("corpus_documents", "body", '"relation_types": ["CID"]', fetched)
    op.execute(
        "UPDATE decisions SET action = 'rolled back' "
        "WHERE project_id IS NULL AND action = 'pinned' AND reason LIKE 'Rolled back%'"
    )


def _add_first(table: str, column: str, member: str, condition: str) -> None:
    """Give a JSON object one more member, unless it has one of that name."""
    stored, name = f"CAST({column} AS TEXT)", member.partition(":")[0]
    changed = f"'{{{member}, ' || SUBSTR({stored}, 2)"
    if op.get_bind().dialect.name == "postgresql":
        changed = f"CAST({changed} AS JSON)"
    op.execute(f"UPDATE {table} SET {column} = {changed} WHERE {condition} AND {stored} NOT LIKE '%{name}:%'")
