"""spaCy's DocBin, the `.spacy` file that `spacy train` reads."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import IO, Any

from corpora.concepts import with_verdict
from corpora.document import Document, Span
from corpora.errors import UserError
from corpora.files.losses import Losses, count_dropped
from corpora.files.options import ReadOptions
from corpora.files.sources import Source, check_expansion
from corpora.text.tagged_tokens import cut_tokens, iob2_tags
from corpora.text.tokens import Tokens, split_sentences

# The group in which spaCy's span categorizer looks by default.
_GROUP = "sc"
_NOT_DOCBIN = "this is not a DocBin that spaCy can read."


def _spacy() -> Any:
    try:
        import spacy
    except ImportError:
        raise UserError(
            "The format spacy needs spaCy. Install it with: pip install 'curaloop[spacy]'"
        ) from None
    return spacy


def is_docbin(source: Source) -> bool:
    """It is a compressed MessagePack map, whose first key is the version."""
    with source.binary() as stream:
        start = stream.read(4096)
    try:
        return b"\xa7version" in zlib.decompressobj().decompress(start, 16)
    except zlib.error:
        return False


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    if not is_docbin(source):
        raise source.error(None, _NOT_DOCBIN)
    spacy = _spacy()
    with source.binary() as stream:
        unpacker, size = zlib.decompressobj(), 0
        while piece := stream.read(1 << 14):
            size += len(unpacker.decompress(piece))
            check_expansion(source, size)
    with source.binary() as stream:
        content = stream.read()
    try:
        docs = spacy.tokens.DocBin(store_user_data=True).from_bytes(content).get_docs(spacy.Vocab())
        yield from map(_document, docs)
    except (ValueError, KeyError, TypeError, IndexError):
        raise source.error(None, _NOT_DOCBIN) from None


def _document(doc: Any) -> Document:
    spans = dict.fromkeys(
        Span(span.start_char, span.end_char, span.label_, concepts=(span.kb_id_,) if span.kb_id_ else ())
        for group in (*doc.spans.values(), doc.ents)
        for span in group
        if span.label_ and len(span)
    )
    id = doc.user_data.get("id")
    is_annotated = spans or doc.spans or doc.has_annotation("ENT_IOB")
    return Document(
        doc.text,
        id=str(id) if isinstance(id, str | int) else None,
        spans=tuple(sorted(spans, key=lambda span: (span.start, span.end))),
        labels=None if is_annotated else (),
    )


def held(document: Document) -> Document:
    spans = tuple(with_verdict(span, span.concepts[:1]) for span in document.spans)
    return replace(document, spans=spans, relations=(), relation_types=None)


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    spacy = _spacy()
    attributes = ["ORTH", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "SENT_START"]
    vocabulary, docs = spacy.Vocab(), spacy.tokens.DocBin(attributes, store_user_data=True)
    for document in documents:
        count_dropped(document, losses, handled=("concept ids",))
        docs.add(_doc(document, spacy, vocabulary, losses))
    stream.write(docs.to_bytes())


def _doc(document: Document, spacy: Any, vocabulary: Any, losses: Losses) -> Any:
    inked = cut_tokens(document.text, document.spans)
    tokens = _with_blanks(inked, document)
    tags, outer = iob2_tags(tokens, document.spans)
    breaks = (passage.start for passage in document.passages)
    starts = {
        inked.starts[sentence.start] for sentence in split_sentences(document.text, inked, breaks=breaks)[1:]
    }
    doc = spacy.tokens.Doc(
        vocabulary,
        words=tokens.words,
        spaces=[
            end < start
            for end, start in zip(tokens.ends, [*tokens.starts[1:], len(document.text)], strict=False)
        ],
        sent_starts=[
            at == 0 or (at in starts and tag[0] != "I") for at, tag in zip(tokens.starts, tags, strict=True)
        ],
        user_data={} if document.id is None else {"id": document.id},
    )

    def placed(span: Span) -> Any:
        concept = span.concepts[0] if span.concepts else ""
        return spacy.tokens.Span(doc, *tokens.covering(span.start, span.end), label=span.label, kb_id=concept)

    losses["nested or overlapping spans left out of the entities, and kept in the group sc"] += len(
        document.spans
    ) - len(outer)
    losses["discontinuous spans written as their whole extent"] += sum(
        bool(s.fragments) for s in document.spans
    )
    losses["concept ids dropped after a span's first"] += sum(len(s.concepts[1:]) for s in document.spans)
    # spaCy learns nothing from tokens whose entity is missing, which is right for a text that nobody annotated.
    if document.spans or document.labels != ():
        doc.set_ents([placed(span) for span in outer], default="outside")
        doc.spans[_GROUP] = [placed(span) for span in document.spans]
    return doc


def _with_blanks(tokens: Tokens, document: Document) -> Tokens:
    """spaCy keeps one space after a token with that token, and any other white space as a token of its own."""
    text = document.text
    starts, ends = {span.start for span in document.spans}, {span.end for span in document.spans}
    trailing = {
        at for at in tokens.ends if text[at : at + 1] == " " and at not in starts and at + 1 not in ends
    }
    offsets = sorted(
        {0, len(text), *tokens.starts, *tokens.ends, *starts, *ends, *(at + 1 for at in trailing)}
    )
    pieces = [(start, end) for start, end in pairwise(offsets) if start not in trailing]
    return Tokens([text[start:end] for start, end in pieces], [s for s, _ in pieces], [e for _, e in pieces])
