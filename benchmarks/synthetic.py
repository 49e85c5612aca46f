"""Synthetic abstracts, made by recombining the sentences of real ones."""

import json
import random
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from corpora import Document

ID_STEP = 10_000
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")


def abstracts(texts: Iterable[str], count: int, length: int | None = None) -> Iterator[Document]:
    """Each has `length` sentences or else five to twelve, and they come in no order of their ids."""
    sentences, chance = [s for text in texts for s in _SENTENCE_END.split(text)], random.Random(0)
    for _ in range(count):
        text = " ".join(chance.sample(sentences, length or chance.randint(5, 12)))
        yield Document(text, id=f"synthetic-{chance.getrandbits(64):x}")


def write_abstracts(texts: Iterable[str], count: int, path: Path, length: int | None = None) -> Path:
    with path.open("w") as file:
        file.writelines(
            json.dumps({"id": d.id, "text": d.text}) + "\n" for d in abstracts(texts, count, length)
        )
    return path


def multiply(database: Path, copies: int) -> None:
    """Copy every task with its annotation and its part of the index. Each copy's ids are `ID_STEP` higher."""
    shifted = {"id", "task_id", "annotation_id", "document_id", "revision_id"}
    indexed = ("gold_mentions", "gold_words", "gold_curators")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA cache_size = -500000")
        for table in ("documents", "tasks", "revisions", "annotations", *indexed):
            names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(f'"{name}" + :by' if name in shifted else f'"{name}"' for name in names)
            connection.execute(f"CREATE TEMP TABLE first_{table} AS SELECT * FROM {table}")
            copy = f"INSERT INTO {table} SELECT {columns} FROM first_{table}"
            connection.executemany(copy, [{"by": ID_STEP * n} for n in range(1, copies)])
        connection.execute(
            "UPDATE gold_treatments SET mentions = mentions * ?1, tasks = tasks * ?1", [copies]
        )
