"""The index of facts, which takes the place of the indexed relations, and the tagging of pools."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_WEIGHTS = [f"weight_{floor}" for floor in (0, 70, 90, 101)]


def upgrade() -> None:
    text, number, big, flag = sa.Text(), sa.Integer(), sa.BigInteger(), sa.Boolean()
    json = sa.JSON(none_as_null=True)
    _create(
        "facts",
        {"predicted": flag, "origin": big, "place": number},
        {
            "paper": big,
            "at": number,
            "pair?": number,
            "supports": flag,
            "level": number,
            "lot": big,
            "body": json,
        },
        is_small=False,
    )
    _index("facts", "paper")
    _index("facts", "pair supports level", where_set="pair")
    _index("facts", "level lot", where_set="pair")
    weights = {f"{name}?": number for name in _WEIGHTS}
    ends = dict.fromkeys(("kind", "first", "second"), text)
    _create("fact_pairs", {"number": number}, {"key": big, **ends, **weights, "tally": json})
    _index("fact_pairs", "key", unique=True)
    for name in ends:
        _index("fact_pairs", name)
    for name in _WEIGHTS:
        _index("fact_pairs", f"{name} number", where_set=name)
    _create("fact_ends", {"key": text}, {"words": text})
    _create("fact_totals", {"kind": text, "level": number}, {"facts": number})
    part = {"basis": text, "paper?": big, "document?": text, "start?": number, "stop?": number}
    _create("fact_parts", {"task_id": big}, part)
    _index("fact_parts", "basis")
    _index("fact_parts", "paper")
    op.execute(
        "INSERT INTO fact_parts (project_id, task_id, basis) SELECT DISTINCT project_id, task_id, '' FROM revisions"
    )
    op.drop_table("gold_relations")

    op.add_column("pools", sa.Column("tagging", json))
    op.add_column("pools", sa.Column("wanted", json))
    op.add_column("pool_shards", sa.Column("tagged", number, nullable=False, server_default="0"))
    _index("pool_shards", "tagged start size")


def _create(table: str, keys: dict[str, Any], values: dict[str, Any], *, is_small: bool = True) -> None:
    """A column whose name ends in a question mark may be null."""
    columns = {"project_id": sa.Integer(), **keys, **values}
    op.create_table(
        table,
        *(sa.Column(name.rstrip("?"), kind, nullable=name.endswith("?")) for name, kind in columns.items()),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f(f"fk_{table}_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", *keys, name=op.f(f"pk_{table}")),
        sqlite_with_rowid=not is_small,
    )


def _index(table: str, columns: str, *, where_set: str | None = None, unique: bool = False) -> None:
    indexed = ["project_id", *columns.split()]
    where = sa.text(f"{where_set} IS NOT NULL") if where_set else None
    name = op.f("_".join(["ix", table, *indexed]))
    op.create_index(name, table, indexed, unique=unique, sqlite_where=where, postgresql_where=where)
