"""Queries over guidelines. A term's pins and blocks are read from them, and saved as them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.learning.term_evidence import Ruling, Term, TermConcepts
from backend.domain.mends import Guideline, Rule
from backend.store import projects
from backend.store.tables.mends import GuidelineRow

_RULINGS: dict[str, Ruling] = {"add": "pinned", "remove": "blocked"}


def standing(session: Session, project_id: int) -> list[Guideline]:
    """The oldest first."""
    rows = _standing(session, project_id)
    renames = projects.renames(session, project_id) if rows else {}
    return [_guideline(row, {} if row.key else renames) for row in rows]


def beyond_rulings(session: Session, project_id: int) -> list[Guideline]:
    """All that stand, unless they are only pins and blocks, which their terms have."""
    return standing(session, project_id) if _standing(session, project_id, GuidelineRow.key.is_(None)) else []


def patterns(session: Session, project_id: int) -> list[Guideline]:
    rows = [row for row in _standing(session, project_id, GuidelineRow.key.is_(None)) if _rule(row).pattern]
    renames = projects.renames(session, project_id) if rows else {}
    return [_guideline(row, renames) for row in rows]


def as_of(session: Session, project_id: int, time: datetime) -> list[Guideline]:
    renames = projects.renames(session, project_id)
    return [
        _guideline(row, renames)
        for row in _ever(session, project_id)
        if (row.made_at or time) <= time and (row.lifted_at is None or time < row.lifted_at)
    ]


def lay_down(session: Session, project_id: int, guideline: Guideline, key: str | None) -> set[str]:
    """Add a guideline in place of the pins and blocks that it contradicts. Give the keys that it touches."""
    rule, rows = guideline.rule, _standing(session, project_id)
    if same := next((row for row in rows if key and row.key == key and _is_same(_rule(row), rule)), None):
        same.note = guideline.note or same.note
        return set()
    rivals = [row for row in rows if _are_rivals(rule, key, row)]
    for row in rivals:
        row.lifted_at, row.lifted_by = now(), guideline.mend
    session.add(_row(project_id, guideline, key))
    return {own for own in (key, *(row.key for row in rivals)) if own}


def take_back(session: Session, project_id: int, mend: int) -> set[str]:
    """Lift a mend's guidelines, and let those stand again that it replaced. Give the keys that this touches."""
    rows = [row for row in _ever(session, project_id) if mend in (row.mend, row.lifted_by)]
    for row in rows:
        if row.mend == mend:
            row.lifted_at, row.lifted_by = row.lifted_at or now(), None
    others = _standing(session, project_id)
    for row in rows:
        if row.lifted_by == mend:
            is_overtaken = any(_are_rivals(_rule(row), row.key, other) for other in others)
            row.lifted_at, row.lifted_by = row.lifted_at if is_overtaken else None, None
    return {row.key for row in rows if row.key}


def lift(session: Session, project_id: int, ids: Collection[int]) -> set[str]:
    rows = _standing(session, project_id, GuidelineRow.id.in_(ids))
    for row in rows:
        row.lifted_at = now()
    return {row.key for row in rows if row.key}


def ruled_keys(project_id: int) -> Select[Any]:
    return select(GuidelineRow.key).filter_by(project_id=project_id, lifted_at=None)


def with_rulings(session: Session, project_id: int, terms: Sequence[Term]) -> list[Term]:
    rows = _of_terms(session, project_id, terms)
    return [_ruled(term, list(map(_rule, rows.get((term.key, term.label), ())))) for term in terms]


def save_rulings(session: Session, project_id: int, terms: Sequence[Term]) -> None:
    """A ruling that only moves to another label or letter case keeps its date and its note."""
    rows, lifted, new = _of_terms(session, project_id, terms), {}, []
    for term in terms:
        held, wanted = rows.get((term.key, term.label), []), list(_rules(term))
        for row in held:
            if not any(_is_same(_rule(row), rule) for rule in wanted):
                row.lifted_at = now()
                lifted[_gist(term, _rule(row))] = _guideline(row, {})
        new += [(term, rule) for rule in wanted if not any(_is_same(_rule(row), rule) for row in held)]
    for term, rule in new:
        earlier = lifted.get(_gist(term, rule)) or Guideline(rule, now())
        session.add(_row(project_id, replace(earlier, rule=rule), term.key))


def _gist(term: Term, rule: Rule) -> object:
    return term.key.casefold(), rule.action, rule.concept, rule.to_concepts


def _rules(term: Term) -> Iterator[Rule]:
    about = Rule("add", term.spelling or term.text, term.label, match_case=bool(term.spelling))
    if term.ruling:
        yield replace(
            about, action="add" if term.ruling == "pinned" else "remove", to_concepts=term.concepts.pinned
        )
    yield from (replace(about, action="unlink", concept=id) for id in term.concepts.blocked)


def _ruled(term: Term, rules: Sequence[Rule]) -> Term:
    if not rules:
        return term
    deciding = next((rule for rule in reversed(rules) if rule.action in _RULINGS), rules[0])
    blocked = tuple(rule.concept for rule in rules if rule.concept)
    return replace(
        term,
        ruling=_RULINGS.get(deciding.action),
        concepts=TermConcepts(deciding.to_concepts, blocked),
        spelling=deciding.words or "" if deciding.match_case else "",
    )


def _is_same(one: Rule, other: Rule) -> bool:
    """Of two rulings on one key. Their words tell them apart only where case does."""
    return one == replace(other, words=other.words if other.match_case else one.words)


def _are_rivals(rule: Rule, key: str | None, row: GuidelineRow) -> bool:
    """A term has one pin or block, and only one of its variants has one that holds in any case."""
    other = _rule(row)
    if not (key and row.key and rule.label == other.label and {rule.action, other.action} <= _RULINGS.keys()):
        return False
    return key == row.key or (key.casefold() == row.key.casefold() and not rule.match_case)


def _of_terms(
    session: Session, project_id: int, terms: Iterable[Term]
) -> dict[tuple[str | None, str | None], list[GuidelineRow]]:
    keys, found = {term.key for term in terms}, defaultdict(list)
    among = GuidelineRow.key.in_(keys) if len(keys) < 1000 else GuidelineRow.key.is_not(None)
    for row in _standing(session, project_id, among) if keys else ():
        found[row.key, _rule(row).label].append(row)
    return found


def _ever(session: Session, project_id: int) -> Iterable[GuidelineRow]:
    return session.scalars(select(GuidelineRow).filter_by(project_id=project_id).order_by(GuidelineRow.id))


def _standing(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> list[GuidelineRow]:
    query = select(GuidelineRow).filter_by(project_id=project_id, lifted_at=None).where(*conditions)
    return sorted(session.scalars(query), key=lambda row: row.id)


def _rule(row: GuidelineRow) -> Rule:
    return Rule.from_json(row.rule)


def _guideline(row: GuidelineRow, renames: Mapping[str, str]) -> Guideline:
    return Guideline(_rule(row).renamed(renames), row.made_at, row.note, row.mend, row.id)


def _row(project_id: int, made: Guideline, key: str | None) -> GuidelineRow:
    rule = made.rule.to_json()
    return GuidelineRow(
        project_id=project_id, key=key, rule=rule, note=made.note, made_at=made.made_at, mend=made.mend
    )
