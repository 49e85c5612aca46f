"""Cellosaurus's cell lines, from a table with a name, an id and a species on each line."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corpora.files.sources import Source
from corpora.vocabularies.dictionary import Concept, tidy_concept

_ROW = re.compile(r"([^\t]+)\t(CVCL_[0-9A-Z]{4})(?:\t.*)?")
# Lines that share a name are told apart in brackets, which no paper writes: "HK-2 [Human kidney]".
_REMARK = re.compile(r" \[[^][]*\]$")


def read(source: Source) -> Iterator[Concept]:
    names = defaultdict(list)
    for number, line in source.lines():
        if row := _ROW.fullmatch(line.strip()):
            names[row[2]].append(row[1].strip())
        elif line.strip():
            raise source.error(number, "this row of Cellosaurus lacks a name, a tab or an id.")
    for id, own in names.items():
        yield tidy_concept(_preferred(own), id, own)


def with_plain_names(concept: Concept) -> Concept:
    plain = (_REMARK.sub("", name) for name in (concept.name, *concept.synonyms))
    return replace(concept, synonyms=tidy_concept(concept.name, None, plain).synonyms)


def _preferred(names: list[str]) -> str:
    """The table does not say which it is. The name that is spelled in the most ways is the one in use."""
    letters = {name: re.sub(r"\W", "", name).upper() for name in names}
    ways = Counter(letters.values())
    return min(names, key=lambda name: (not _REMARK.search(name), -ways[letters[name]], " " in name, name))
