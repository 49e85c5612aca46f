"""What a curator means by the words typed for a mention's concept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from backend.loop.vocabularies import LabelConcepts, ProjectVocabularies
from corpora.concepts import NO_CONCEPT, looks_like_id
from corpora.document import Candidate
from corpora.formats.label_studio.concept_boxes import read_concepts

LISTED = 5
# The most characters that a search may have.
LONGEST = 500
# The standard labels whose ids look alike.
MESH_LABELS = ("Disease", "Chemical")
_NONE = ("-", NO_CONCEPT, "0", "none")
_SAME_WORDS = "?"
_LETTERS_FOR_A_TYPO, _MOST_TYPOS = 5, 2
_KEYS = re.compile(r"\d{1,3}|\w\w?|(\w)\1+")
# An id in a scheme that Curaloop does not know, such as `c.215C>G`.
_CODE = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S+")


@dataclass(frozen=True, slots=True)
class ConceptChoice:
    """`concepts` is None where the words settle nothing. `candidates` is the list to show next."""

    concepts: tuple[str, ...] | None
    candidates: tuple[Candidate, ...]
    note: str = ""


def choose(
    typed: str, mention: str, listed: Sequence[str], label: str, vocabularies: ProjectVocabularies
) -> ConceptChoice:
    """Answer a curator who is looking: a typo is forgiven, and what is unclear gets a list to choose from."""
    known = vocabularies.of(label)
    shown = tuple(Candidate(id, known.name(id)) for id in listed)
    if len(typed) > LONGEST:
        return ConceptChoice(None, shown, f"A search can have at most {LONGEST} characters.")
    if typed == _SAME_WORDS:
        found = tuple(known.search(mention, LISTED))
        return ConceptChoice(None, found or shown, "" if found else f"Nothing fits “{mention}”.")
    if typed.isdecimal() and len(typed) == 1 and not is_none(typed) and not _numbered(typed, listed):
        return ConceptChoice(None, shown, f"The list has no number {typed}.")
    concepts = certain(typed, listed, known)
    # Names that resemble a mistyped id would only be noise.
    ids = (_is_id(piece, listed, known) or looks_like_id(piece) for piece in read_concepts([typed]))
    by_name = not (is_none(typed) or all(ids))
    found = tuple(known.search(typed, LISTED)) if by_name else ()
    if concepts is None and (meant := _misspelled(typed, found, known)):
        concepts = (meant,)
    if concepts is None and not found and is_unchecked_id(typed, known):
        concepts = read_concepts([typed])
    if concepts is None:
        advice = "Type the number of the one you mean." if found else "Try another name, or an id."
        return ConceptChoice(
            None, found or shown, f"“{typed}” is not the name or id of one concept. {advice}"
        )
    for id in concepts:
        if owner := rightful_label(id, label, vocabularies):
            return ConceptChoice(None, shown, f"{id} is the id of a {owner}, which a {label} cannot have.")
    candidates = {candidate.id: candidate for candidate in found or shown}
    added = [Candidate(id, known.name(id)) for id in concepts if id not in candidates]
    unlisted = ", ".join(id for id in concepts if known.status(id) == "unknown")
    note = f"{unlisted} is not in the vocabulary. It is kept, since it may be newer." if unlisted else ""
    return ConceptChoice(concepts, (*added, *candidates.values()), note)


def certain(typed: str, listed: Sequence[str], known: LabelConcepts) -> tuple[str, ...] | None:
    """The ids that the words can only mean: numbers from the list, ids, or names of one concept each."""
    if is_none(typed):
        return ()
    if len(typed) > LONGEST:
        return None
    pieces = read_concepts([typed])
    if not all(_is_id(piece, listed, known) for piece in pieces) and (whole := known.resolve(typed)):
        return (whole.id,)
    ids = [_certain_id(piece, listed, known) for piece in pieces]
    return tuple(dict.fromkeys(filter(None, ids))) if ids and all(ids) else None


def is_none(typed: str) -> bool:
    return typed.strip().lower() in _NONE


def may_be_keys(typed: str) -> bool:
    """Whether this may be labels' keys, which land in the picker for as long as it has the focus."""
    return bool(_KEYS.fullmatch(typed))


def is_unchecked_id(words: str, known: LabelConcepts) -> bool:
    """Whether the words pass for an id under a label that has no vocabulary to check them against."""
    is_id = looks_like_id(words, known.label) or _CODE.fullmatch(words) or known.name(words)
    return not known.checks_ids and bool(is_id or known.takes_any_words)


def rightful_label(id: str, label: str, vocabularies: ProjectVocabularies) -> str | None:
    """The other label that lists an id which this one lacks."""
    known = vocabularies.of(label)
    if known.label not in MESH_LABELS or known.status(id) != "unknown":
        return None
    others = (other for other in MESH_LABELS if other != known.label)
    return next((other for other in others if vocabularies.of(other).name(id)), None)


def outlives_relabelling(id: str, known: LabelConcepts) -> bool:
    """Whether an id that was given under another label still holds under this one."""
    return known.takes_any_words or bool(known.name(id))


def _misspelled(typed: str, found: Sequence[Candidate], known: LabelConcepts) -> str | None:
    """The one concept with a name that is a slip of the fingers away."""
    words, codes = _spelling(typed)
    typos: dict[str, int] = {}
    for candidate in found:
        names = (name for listed in known.vocabularies for name in listed.index.names(candidate.id))
        distances = [OSA.distance(words, other) for other, same in map(_spelling, names) if same == codes]
        if distances and min(distances) <= min(len(words) // _LETTERS_FOR_A_TYPO, _MOST_TYPOS):
            typos[candidate.id] = min(distances)
    nearest = [id for id, count in typos.items() if count == min(typos.values())]
    return nearest[0] if len(nearest) == 1 else None


def _spelling(name: str) -> tuple[str, list[str]]:
    """A name's words, and apart from them its numbers and letters: type 1 is no typo for type 2."""
    parts = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    codes = [part for part in parts if part.isdigit() or len(part) <= 2]
    return " ".join(part for part in parts if part not in codes), codes


def _certain_id(piece: str, listed: Sequence[str], known: LabelConcepts) -> str | None:
    if _is_id(piece, listed, known):
        return _numbered(piece, listed) or known.current(piece)
    return named.id if (named := known.resolve(piece)) else None


def _is_id(piece: str, listed: Sequence[str], known: LabelConcepts) -> bool:
    well_formed = known.accepts(piece) if known.checks_ids else looks_like_id(piece, known.label)
    return well_formed or bool(_numbered(piece, listed))


def _numbered(piece: str, listed: Sequence[str]) -> str | None:
    return {str(number): id for number, id in enumerate(listed, 1)}.get(piece.removesuffix("."))
