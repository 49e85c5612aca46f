"""The data of a Label Studio task, as a document and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora.document import Document, Passage
from corpora.errors import UserError

ID_FIELDS = ("pmid", "id")
# Label Studio's name for the text of a file that was imported before the config named a field.
_UNNAMED = "$undefined$"
_PASSAGES = "passages"


def read_data(data: Mapping[str, Any], keys: Sequence[str]) -> Document:
    """Join the texts under `keys` by a space, as PubTator does, and keep the other data in `meta`."""
    if _UNNAMED in data and keys[0] not in data:
        data = {keys[0] if key == _UNNAMED else key: value for key, value in data.items()}
    values = [_look_up(data, key) for key in keys]
    if all(value is None for value in values):
        raise UserError(f"The task has no text under {' or '.join(map(repr, keys))}.")
    texts = [_text(key, value) for key, value in zip(keys, values, strict=True)]
    meta = {key: value for key, value in data.items() if key not in keys}
    if len(keys) == 1:
        passages = _carried_passages(meta.get(_PASSAGES), len(texts[0]))
        if passages:
            del meta[_PASSAGES]
        return Document(texts[0], passages=passages, meta=meta)
    parts, start = [], 0
    for key, text in zip(keys, texts, strict=True):
        parts.append(Passage(start, start + len(text), key))
        start += len(text) + 1
    return Document(" ".join(texts), passages=tuple(parts), meta=meta)


def text_ranges(document: Document, keys: Sequence[str]) -> dict[str, range]:
    """Where the text under each key lies in a document that `read_data` made."""
    if len(keys) == 1:
        return {keys[0]: range(len(document.text))}
    return {passage.type: range(passage.start, passage.end) for passage in document.passages}


def identify(document: Document, *, id_field: str | None, fallback: str | None) -> Document:
    """Move the document's id out of its `meta`: the field named, or else one of `ID_FIELDS`, in any case."""
    for wanted in (id_field,) if id_field else ID_FIELDS:
        for key, value in document.meta.items():
            if key.casefold() == wanted.casefold() and isinstance(value, str | int | float) and value != "":
                # A spreadsheet column with a gap reaches Label Studio as floats.
                name = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
                return replace(document, id=name, meta={k: v for k, v in document.meta.items() if k != key})
    return replace(document, id=fallback)


def write_data(document: Document, keys: Sequence[str], *, id_field: str | None = None) -> dict[str, Any]:
    """Task data that `read_data` and `identify` turn back into the document, less its spans."""
    data = dict(document.meta)
    if document.id is not None:
        data[id_field or "id"] = document.id
    if len(keys) == 1 and document.passages:
        data[_PASSAGES] = [
            {"start": p.start, "end": p.end, "type": p.type}
            | ({"attributes": dict(p.attributes)} if p.attributes else {})
            for p in document.passages
        ]
    for key, text in zip(keys, _share_out(document, len(keys)), strict=True):
        *folders, last = key.split(".")
        place = data
        for folder in folders:
            inner = place.get(folder)
            place[folder] = dict(inner) if isinstance(inner, Mapping) else {}
            place = place[folder]
        place[last] = text
    return data


def _share_out(document: Document, count: int) -> list[str]:
    """One passage for each text but the last, which takes the rest."""
    texts, start = [], 0
    for passage, following in list(zip(document.passages, document.passages[1:], strict=False))[: count - 1]:
        texts.append(document.text[start : passage.end])
        start = following.start
    return [*texts, *[""] * (count - 1 - len(texts)), document.text[start:]]


def _look_up(data: Mapping[str, Any], key: str) -> object:
    if key in data:
        return data[key]
    value: object = data
    for part in key.split("."):
        value = value.get(part) if isinstance(value, Mapping) else None
    return value


def _text(key: str, value: object) -> str:
    if isinstance(value, Mapping | list | bool):
        raise UserError(f"Expected text under {key!r}, got a {type(value).__name__}.")
    return "" if value is None else str(value)


def _carried_passages(value: Any, length: int) -> tuple[Passage, ...]:
    """The passages that `write_data` put in the data. A user's own field of that name gives none."""
    passages = []
    for item in value if isinstance(value, list) else ():
        match item:
            case {"start": int(start), "end": int(end), "type": str(kind), **rest} if (
                0 <= start <= end <= length
                and set(rest) <= {"attributes"}
                and isinstance(attributes := rest.get("attributes", {}), dict)
            ):
                passages.append(Passage(start, end, kind, attributes=attributes))
            case _:
                return ()
    return tuple(passages)
