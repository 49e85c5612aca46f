"""Synthetic abstracts, made by recombining the sentences of real ones."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora import Document

_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")


def abstracts(texts: Iterable[str], count: int) -> Iterator[Document]:
    """Each has five to twelve sentences, and they come in no order of their ids."""
    sentences, chance = [s for text in texts for s in _SENTENCE_END.split(text)], random.Random(0)
    for _ in range(count):
        text = " ".join(chance.sample(sentences, chance.randint(5, 12)))
        yield Document(text, id=f"synthetic-{chance.getrandbits(64):x}")


def write_abstracts(texts: Iterable[str], count: int, path: Path) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps({"id": d.id, "text": d.text}) + "\n" for d in abstracts(texts, count))
    return path
