"""Ontologies in the OBO format, such as HPO and MONDO."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from corpora.concepts import normalise
from corpora.files.options import Warn, log_warning
from corpora.files.sources import Source
from corpora.vocabularies.dictionary import Concept, distinct_ids, tidy_concept

# A term's lines, by tag.
_Stanza = defaultdict[str, list[str]]

_OPENING = re.compile(r"^(format-version:|\[Term\]\s*$)", re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*) *([\w:]*)')
# ChEBI and Cellosaurus call every everyday or brand name RELATED. Elsewhere, such a synonym names something else.
_RELATED_ARE_NAMES = ("CHEBI:", "CVCL_")
_STRUCTURE = re.compile(r"formula|smiles|inchi", re.IGNORECASE)


def recognises(head: str) -> bool:
    return bool(_OPENING.search(head.replace("\r", "\n")))


def release(head: str) -> str:
    stated = re.search(r"^data-version:\s*(\S+)", head, re.MULTILINE)
    return stated[1].rpartition("releases/")[2] if stated else ""


def read(source: Source, warn: Warn = log_warning) -> Iterator[Concept]:
    """Give each current term of the ontology's own, with the synonyms that name that very thing."""
    terms = []
    successors: dict[str, str] = {}
    for stanza in _stanzas(source):
        if "true" not in map(_value, stanza["is_obsolete"]):
            terms.append(stanza)
        elif len(replacements := _ids(stanza, "replaced_by")) == 1:
            successors |= dict.fromkeys(_ids(stanza, "id", "alt_id"), replacements[0])
    replaced = defaultdict(list)
    for retired, successor in successors.items():
        # The successor may since have been retired too, and a faulty file may go round in a circle.
        passed = set()
        while successor in successors and successor not in passed:
            passed.add(successor)
            successor = successors[successor]
        replaced[successor].append(retired)
    own = _own_terms(terms, source.head())
    if len(own) < len(terms):
        warn(
            f"{source.name}: {len(terms) - len(own):,} term(s) that it imports from other ontologies were left out."
        )
    for stanza in own:
        id = normalise(_value(stanza["id"][0]))
        yield tidy_concept(
            _value(stanza["name"][0]),
            id,
            _synonyms(stanza, related=id.startswith(_RELATED_ARE_NAMES)),
            _ids(stanza, "alt_id", "xref"),
            parents=_ids(stanza, "is_a"),
            retired_ids=distinct_ids((*_ids(stanza, "alt_id"), *replaced[id]), besides=id),
        )


def _stanzas(source: Source) -> Iterator[_Stanza]:
    stanza: _Stanza | None = None
    start = 0
    for number, line in chain(source.lines(), [(0, "[End]")]):
        line = line.strip()
        if line.startswith("["):
            if stanza and (stanza["name"] or stanza["replaced_by"]):
                if not stanza["id"]:
                    raise source.error(start, "this term has no id.")
                if stanza["name"] or "true" in map(_value, stanza["is_obsolete"]):
                    yield stanza
            stanza, start = defaultdict(list) if line == "[Term]" else None, number
        elif stanza is not None and ":" in line:
            tag, _, value = line.partition(":")
            stanza[tag].append(value.strip())


def _own_terms(terms: list[_Stanza], head: str) -> list[_Stanza]:
    """Those whose ids start with the name that the header gives the ontology. If none does, all are its own."""
    stated = re.findall(r"^(?:ontology|data-version):(.*)", head.lower().replace("\r", "\n"), re.MULTILINE)
    names = set(re.findall(r"[a-z]\w*", " ".join(stated))) - {"http", "https", "obo"}
    prefixes = (re.split("[:_]", normalise(_value(term["id"][0])))[0].lower() for term in terms)
    return [term for term, prefix in zip(terms, prefixes, strict=True) if prefix in names] or terms


def _synonyms(stanza: _Stanza, *, related: bool) -> Iterator[str]:
    for tag, unstated in (("synonym", "RELATED"), ("exact_synonym", "EXACT"), ("related_synonym", "RELATED")):
        for match in filter(None, map(_QUOTED.match, stanza[tag])):
            name, scope, kind = match[1], match[2] or unstated, match[3]
            is_structure = _STRUCTURE.search(kind) or name.startswith("InChI")
            if (scope == "EXACT" or (related and scope == "RELATED")) and not is_structure:
                yield _unescape(name)


def _ids(stanza: _Stanza, *tags: str) -> tuple[str, ...]:
    return distinct_ids(value.split()[0] for tag in tags for value in stanza[tag] if value)


def _value(value: str) -> str:
    """Drop the trailing `{qualifiers}` and `! comment`."""
    return _unescape(re.sub(r"(?<!\s)\s++(\{[^{}]*=[^{}]*\}\s*)?(!.*)?$", "", value))


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nWt" else match[1], value)
