"""A file of JSON records, each of which is recognised by its keys and read as Curaloop's own would be."""

from collections.abc import Iterator, Mapping
from typing import Any

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.addresses import refuse_address
from corpora.formats.jsonl.files import read_record, records
from corpora.formats.jsonl.records import to_json
from corpora.formats.other_json import bigbio, prodigy, pubannotation, span_lists
from corpora.formats.passages import joined, without_jats


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    for number, (where, record) in enumerate(prodigy.accepted_records(source, options, records)):
        for example in _examples(record):
            with source.at(where):
                own = as_own_record(example)
            fields = own if options.text_column else _with_text(own)
            document = read_record(fields, where, source, options, own=own is example)
            if number == 0 and (own is not example or "spans" not in own):
                with source.at(where):
                    refuse_address(document.text)
            yield document


def _examples(record: Any) -> list[Any]:
    """The NER Annotator for spaCy puts all its examples in one object, with a null for each that was skipped."""
    match record:
        case {"classes": list(), "annotations": list(examples)} if "text" not in record:
            return [example for example in examples if example]
    return [record]


def _with_text(record: Any) -> Any:
    """A paper's title and abstract are its text, if it has no other."""
    if not isinstance(record, dict) or "text" in record:
        return record
    keys = {key.lower(): key for key in record if key.lower() in ("title", "abstract")}
    if len(keys) < 2 or not all(isinstance(record[key], str | None) for key in keys.values()):
        return record
    paper = to_json(joined((kind, without_jats(record[keys[kind]] or "")) for kind in ("title", "abstract")))
    return paper | {key: value for key, value in record.items() if key not in keys.values()}


def as_own_record(record: Any) -> Any:
    """Another tool's record in the shape of Curaloop's JSONL. Any other is given back as it is."""
    match record:
        case [str(text), Mapping() as annotations]:
            record = {**annotations, "text": text}
    if not isinstance(record, dict):
        return record
    try:
        if prodigy.is_example(record):
            return prodigy.as_own(record)
        if bigbio.is_record(record):
            return bigbio.as_own(record)
        if record.get("spans") and isinstance(record["spans"], list) and isinstance(record["spans"][0], dict):
            return span_lists.respelled(record)
        return pubannotation.as_own(record) if pubannotation.is_record(record) else span_lists.as_own(record)
    except (LookupError, TypeError, AttributeError, OverflowError):
        raise UserError("each annotation must be a span with offsets and a label, or a relation.") from None
