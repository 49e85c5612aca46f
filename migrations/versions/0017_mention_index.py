"""The index of mentions. Every task that has work is noted as outdated, and is indexed on first use."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    task, text, number = {"task_id": sa.BigInteger()}, sa.Text(), sa.Integer()
    treatment = dict.fromkeys(("term", "label", "concept"), text)
    indexes = "term label concept task_id", "concept task_id", "label task_id"
    _create("gold_mentions", task | treatment, {"mentions": number}, *indexes)
    _create("gold_treatments", treatment, {"mentions": number, "tasks": number}, "concept", "label mentions")
    pair = dict.fromkeys(("type", "first", "second"), text)
    _create("gold_relations", task | pair, {"article": text}, "first second type", "second")
    _create("gold_words", task | {"word": number}, {"unmarked": sa.Boolean()}, "word task_id unmarked")
    _create("gold_curators", task | {"curator": text}, {}, "curator task_id")
    _create("gold_outdated", task, {})
    op.execute("INSERT INTO gold_outdated SELECT DISTINCT project_id, task_id FROM revisions")
    op.drop_column("revisions", "span_labels")


def _create(table: str, keys: dict[str, Any], values: dict[str, Any], *indexes: str) -> None:
    columns = {"project_id": sa.Integer(), **keys, **values}
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f(f"fk_{table}_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", *keys, name=op.f(f"pk_{table}")),
        sqlite_with_rowid=False,
    )
    for index in indexes:
        indexed = ["project_id", *index.split()]
        op.create_index(op.f("_".join(["ix", table, *indexed])), table, indexed)
