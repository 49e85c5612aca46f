"""Writing CoNLL, as IOB2 in two columns."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import IO
from urllib.parse import quote

from corpora.document import Document, Span
from corpora.files.losses import Losses, count_dropped
from corpora.text.tagged_tokens import cut_tokens, iob2_tags
from corpora.text.tokens import split_sentences


def held_spans(document: Document) -> list[Span]:
    return iob2_tags(cut_tokens(document.text, document.spans), document.spans)[1]


def tagged_sentences(document: Document, losses: Losses) -> list[tuple[list[str], list[str]]]:
    """Each sentence's tokens and IOB2 tags. No sentence ends inside a span."""
    count_dropped(document, losses)
    tokens = cut_tokens(document.text, document.spans)
    tags, kept = iob2_tags(tokens, document.spans)
    losses["nested or overlapping spans dropped"] += len(document.spans) - len(kept)
    losses["discontinuous spans written as their whole extent"] += sum(bool(s.fragments) for s in kept)
    ranges = split_sentences(document.text, tokens, breaks=(p.start for p in document.passages))
    cuts = [*(sentence.start for sentence in ranges if tags[sentence.start][0] != "I"), len(tokens)]
    sentences = [(tokens.words[start:end], tags[start:end]) for start, end in pairwise(cuts)]
    rebuilt = "\n".join(" ".join(words) for words, _ in sentences)
    losses["texts whose spacing, and so offsets, changed"] += rebuilt != document.text
    return sentences


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    for document in documents:
        spans = tuple(replace(span, label=re.sub(r"\s", "_", span.label)) for span in document.spans)
        losses["labels written with _ for a space"] += sum(
            a != b for a, b in zip(spans, document.spans, strict=True)
        )
        # The id in brackets is the custom of the AIDA corpus; readers skip the rest of this line.
        id = re.sub(r"[%\s]", lambda match: quote(match[0]), document.id or "")
        lines = [f"-DOCSTART- ({id})\tO" if id else "-DOCSTART-\tO"]
        for words, tags in tagged_sentences(replace(document, spans=spans), losses):
            lines += ["", *map("\t".join, zip(words, tags, strict=True))]
        stream.write("\n".join((*lines, "", "")).encode())
