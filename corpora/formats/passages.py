"""One text from several parts, such as a title and an abstract."""

import re
from collections.abc import Iterable

from corpora.document import Document, Passage

# What Scopus and others put where a paper has no abstract.
NO_ABSTRACT = re.compile(r"\s*+\[?no abstract(?: is)? available\.?\]?\.?\s*", re.IGNORECASE)


def joined(parts: Iterable[tuple[str, str]]) -> Document:
    """The texts with a space between them, as in PubTator. Each that is not empty is a passage of its type."""
    texts, passages, start = [], [], 0
    for kind, text in parts:
        if text:
            texts.append(text)
            passages.append(Passage(start, start + len(text), kind))
            start += len(text) + 1
    return Document(" ".join(texts), passages=tuple(passages))


def without_jats(text: str) -> str:
    """Crossref gives an abstract in JATS' tags, which stay in whatever table or JSON it is copied to."""
    if "<jats:" not in text:
        return text
    from corpora.formats.references.markup import unmarked

    return unmarked(text)
