"""The lines of a concept box, as ids and back. Whatever is written here reads back as the same ids."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from corpora.concepts import NO_CONCEPT, NONE_FITS, id_shape, looks_like_id, normalise, split_ids

_WORD = re.compile(r"MeSH|[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_CONCEPT_WORD = re.compile(
    r"(umls|entity)?(concept|mesh|omim|cui|norm|normali[sz](e|ed|ation)|link|linked|linking)(id|code|term)?s?"
)
_NOTE_WORD = re.compile(r"(note|comment|remark|reason|doubt|question)s?")
_ID_WORD = re.compile(r"c?ids?")
_CODE = re.compile(r"\S*\d\S*")
_QUOTED = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+"')
# A spreadsheet, or a phone's keyboard, makes a dash of the hyphen.
_NONE_FITS = (NONE_FITS, "\u2013", "\u2014", NO_CONCEPT, "none")
_BRACKET = re.compile(r"[()]")
_AFTER_NAME = re.compile(r"\s*$|\s*[|,;+]|\s+\S+\s+\(")


def is_concept_control(name: str) -> bool:
    """Whether a per-region text area of this name holds concept ids. `mesh_id` does, `abnormality_note` not."""
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or any(map(_NOTE_WORD.fullmatch, words)):
        return False
    return any(map(_CONCEPT_WORD.fullmatch, words)) or bool(_ID_WORD.fullmatch(words[-1]))


def read_concepts(lines: Iterable[str]) -> tuple[str, ...]:
    """The ids in what a curator typed: `MESH:D001249 (Asthma)`, `d001249`, `D003920|OMIM:125853`.

    Words without an id are kept whole, since they may be a name or a term of the project's own.
    """
    found = (id for line in lines for words, name in _entries(line.strip()) for id in _ids(words, name))
    return tuple(dict.fromkeys(found))


def read_verdict(lines: Sequence[str]) -> tuple[str, ...]:
    """As `read_concepts`, but a box that has no id and says that none fits gives `NONE_FITS`."""
    others = [line for line in lines if line.strip().lower() not in _NONE_FITS]
    return read_concepts(others) or ((NONE_FITS,) if len(others) < len(lines) else ())


def concept_line(concept: str, name: str = "") -> str:
    """An id, with its name in brackets. One that would not read back as it is goes in quotation marks."""
    if concept == NONE_FITS:
        return concept
    name = " ".join(name.split())
    unbracketed = name.translate(str.maketrans("()", "[]"))
    ids = (concept, json.dumps(concept, ensure_ascii=False))
    lines = [f"{id} ({words})" if words else id for id in ids for words in (name, unbracketed)]
    return next((line for line in lines if read_concepts([line]) == (_spelled(concept),)), lines[-1])


def _entries(line: str) -> Iterator[tuple[str, str | None]]:
    """Cut a line after each name in brackets. An entry is the words before the brackets, and the name."""
    start, position = 0, quoted.end() if (quoted := _QUOTED.match(line)) else 0
    while (opening := line.find("(", position)) >= 0:
        closing = _closing(line, opening)
        before, position = line[start:opening], closing + 1
        # The brackets of `p.(Arg211His)` and `poly(A) tail` are not around a name.
        set_apart = before[-1:].isspace() or looks_like_id(before.rpartition("|")[2])
        if set_apart and _AFTER_NAME.match(line, min(position, len(line))):
            yield before.rstrip(), line[opening + 1 : closing]
            start = len(line) - len(line[position:].lstrip("|,;+ \t"))
    if line[start:]:
        yield line[start:], None


def _closing(line: str, opening: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(line, opening):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return bracket.start()
    return len(line)


def _ids(words: str, name: str | None) -> list[str]:
    if _QUOTED.fullmatch(words):
        return [_spelled(json.loads(words))]
    pieces = split_ids(words)
    if all(map(looks_like_id, pieces)) or all(map(_is_code, pieces)):
        # In `COVID-19 (D000086382)` the id is the one in brackets.
        if name and _is_mesh_or_omim(name) and not any(map(looks_like_id, pieces)):
            return [_spelled(name)]
        return list(map(_spelled, pieces))
    *others, last = words.split("|")
    parts = filter(None, map(str.strip, (*others, last if name is None else f"{last} ({name})")))
    return [_spelled(id) for part in parts for id in _ids_among_words(part) or [part]]


def _is_code(piece: str) -> bool:
    """An id of no known shape, such as `J45.9` or `90`. `4-D`, which a comma leaves of `2,4-D`, is none."""
    return bool(_CODE.fullmatch(piece)) and (piece[0].isalpha() or not any(map(str.isalpha, piece)))


def _ids_among_words(part: str) -> list[str]:
    """`Asthma D001249` has an id. A number among words, as in `CYP 450 inhibitor`, is none."""
    return [word for word in re.split(r"[\s,;+()]+", part) if looks_like_id(word) and not word.isdigit()]


def _is_mesh_or_omim(words: str) -> bool:
    return id_shape(normalise(words)) in ("MESH", "OMIM")


def _spelled(concept: str) -> str:
    """Only MeSH's and OMIM's ids are respelled, so that another vocabulary's stay as it has them."""
    return normalise(concept) if _is_mesh_or_omim(concept) else concept
