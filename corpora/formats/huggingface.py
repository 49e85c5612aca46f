"""The JSONL of Hugging Face's token classification: a sentence a line, as `tokens` and `ner_tags`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import IO, Any

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.json_values import dump_json
from corpora.files.losses import Losses
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.conll.building import TAG, DocumentBuilder
from corpora.formats.conll.writing import held_spans, tagged_sentences
from corpora.formats.jsonl.files import records
from corpora.formats.mentions import respaced

__all__ = ["held_spans", "read", "write"]

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "ner", "tags", "labels")


def has_keys(keys: set[str]) -> bool:
    """Beside a text, `tags` and `labels` more often class the whole of it."""
    return bool(keys & {*_TOKEN_KEYS} and keys & ({"ner_tags"} if "text" in keys else {*_TAG_KEYS}))


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    """A line is a document, unless its `sentence` is a number above 0 and it has the id of the line before."""
    builder, text = DocumentBuilder(), None
    for where, record in records(source):
        with source.at(where):
            if not isinstance(record, dict):
                raise UserError("a sentence must be a JSON object.")
            id = record.get(options.id_column or "id")
            id = None if id in (None, "") else str(id)
            if not (isinstance(record.get("sentence"), int) and record["sentence"] > 0 and id == builder.id):
                yield from (_spaced_as(document, text) for document in builder.finish())
                builder, text = DocumentBuilder(id), record.get("text")
            _add_sentence(builder, record)
    yield from (_spaced_as(document, text) for document in builder.finish())


def _add_sentence(builder: DocumentBuilder, record: Mapping[str, Any]) -> None:
    tokens, tags = (next((record[k] for k in keys if k in record), None) for keys in (_TOKEN_KEYS, _TAG_KEYS))
    if not (isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)):
        raise UserError("a sentence needs a list of 'tokens', and a list of as many 'ner_tags'.")
    for token, name in zip(tokens, tags, strict=True):
        if isinstance(name, int):
            raise UserError(
                "its tags are numbers, and the file does not say what they stand for. "
                "Save the data set with names such as B-Disease, which its ClassLabel's int2str gives."
            )
        if not (isinstance(token, str) and isinstance(name, str) and (tag := TAG.fullmatch(name))):
            raise UserError("each token must be a string, with a tag such as O, B-Disease or I-Disease.")
        if token.strip():
            builder.add(token.strip(), tag)
    builder.end_sentence()


def _spaced_as(document: Document, text: object) -> Document:
    """The document on the record's own text, if it has one that the tokens spell."""
    is_same = isinstance(text, str) and "".join(text.split()) == "".join(document.text.split())
    return respaced(document, str(text)) if is_same else document


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    for document in documents:
        spans = tuple(replace(span, label=span.label.strip()) for span in document.spans)
        losses["labels changed"] += sum(span.label != span.label.strip() for span in document.spans)
        sentences = tagged_sentences(replace(document, spans=spans), losses)
        # The library takes a column's type from its first lines, so an id is a string even where there is none.
        for number, (tokens, tags) in enumerate(sentences or [([], [])]):
            row = {"id": document.id or "", "sentence": number, "tokens": tokens, "ner_tags": tags}
            stream.write(dump_json(row).encode() + b"\n")
