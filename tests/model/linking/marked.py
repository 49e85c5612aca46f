"""Documents written as marked text."""

import re

from corpora import Document, Span


def document(marked, label="Disease"):
    """[A mention] is a span, and [a mention=id] a linked one."""
    text, spans = "", []
    for index, piece in enumerate(re.split(r"[][]", marked)):
        mention, *concepts = piece.split("=")
        if index % 2:
            spans.append(Span(len(text), len(text) + len(mention), label, concepts=tuple(concepts)))
        text += mention
    return Document(text, spans=tuple(spans))
