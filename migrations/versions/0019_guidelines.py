"""Guidelines and mends. Pins and blocks move from their terms to the guidelines."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_MOVED = ("ruling", "concepts", "spelling")


def upgrade() -> None:
    guidelines = op.create_table(
        "guidelines",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text()),
        sa.Column("rule", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime()),
        sa.Column("lifted_at", sa.DateTime()),
        sa.Column("mend", sa.Integer()),
        sa.Column("lifted_by", sa.Integer()),
        *_owned("guidelines"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_guidelines")),
    )
    op.create_index(op.f("ix_guidelines_project_id_key"), "guidelines", ["project_id", "key"])
    op.create_table(
        "mends",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer()),
        sa.Column("rule", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("asked_at", sa.DateTime()),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("figures", sa.JSON(none_as_null=True), nullable=False),
        *_owned("mends"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mends")),
        sa.UniqueConstraint("project_id", "number", name=op.f("uq_mends_project_id_number")),
    )
    op.create_index(op.f("ix_mends_state"), "mends", ["state"])
    op.create_table(
        "mend_steps",
        sa.Column("mend_id", sa.Integer(), nullable=False),
        sa.Column("annotation_id", sa.BigInteger(), nullable=False),
        sa.Column("task_id", sa.BigInteger(), nullable=False),
        sa.Column("base", sa.Integer(), nullable=False),
        sa.Column("patches", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("writing", sa.Text()),
        sa.Column("written", sa.Text()),
        *_owned("mend_steps"),
        sa.ForeignKeyConstraint(
            ["mend_id"], ["mends.id"], name=op.f("fk_mend_steps_mend_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("mend_id", "annotation_id", name=op.f("pk_mend_steps")),
    )
    op.create_index(
        op.f("ix_mend_steps_project_id_annotation_id"), "mend_steps", ["project_id", "annotation_id"]
    )
    op.add_column("revisions", sa.Column("mend", sa.JSON(none_as_null=True)))

    names = ("project_id", "key", "label", "text", "ruling", "spelling", "changed")
    terms = sa.table("terms", *map(sa.column, names), sa.column("concepts", sa.JSON()))
    ruled = sa.select(terms).where(terms.c.ruling.is_not(None) | terms.c.concepts.is_not(None))
    rows = [
        {"project_id": term.project_id, "key": term.key, "rule": rule, "note": ""}
        for term in op.get_bind().execute(ruled.order_by(terms.c.changed)).all()
        for rule in _rules(term)
    ]
    op.bulk_insert(guidelines, rows)
    for column in _MOVED:
        op.execute(f"ALTER TABLE terms DROP COLUMN {column}")


def _rules(term: Any) -> Iterator[dict[str, Any]]:
    about = {"words": term.spelling or term.text, "label": term.label, "match_case": bool(term.spelling)}
    concepts = term.concepts or {}
    if term.ruling:
        action = "add" if term.ruling == "pinned" else "remove"
        yield about | {"action": action, "to_concepts": concepts.get("pinned", [])}
    yield from (about | {"action": "unlink", "concept": id} for id in concepts.get("blocked", ()))


def _owned(table: str) -> list[Any]:
    name = op.f(f"fk_{table}_project_id")
    return [
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=name, ondelete="CASCADE"),
    ]
