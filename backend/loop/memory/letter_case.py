"""Which of the lead's rulings hold for some words. Votes tell "ALL" from "all", and a ruling only if asked to."""

from collections.abc import Iterable
from dataclasses import replace

from backend.domain.learning.term_evidence import Term
from backend.loop.memory.lessons import as_written


def rulings_on(words: str, variants: Iterable[Term]) -> list[Term]:
    """Of the terms that differ from these words only in case, those whose rulings hold. The prevailing one is first."""
    holding = (t for t in variants if t.is_ruled and (not t.spelling or _bare(t.spelling) == _bare(words)))
    return sorted(holding, key=lambda term: (not term.spelling, term.key))


def as_ruled(term: Term, words: str, variants: Iterable[Term]) -> Term:
    """The term with the rulings that hold where it is written as these words, whichever variant has them."""
    holding = rulings_on(words, variants)
    if not holding:
        return term.unruled if term.is_ruled else term
    deciding = next((ruled for ruled in holding if ruled.ruling), holding[0])
    blocked = tuple(dict.fromkeys(id for ruled in holding for id in ruled.concepts.blocked))
    return term.ruled_as(replace(deciding, concepts=replace(deciding.concepts, blocked=blocked)))


def _bare(words: str) -> str:
    return as_written(words).replace(" ", "")
