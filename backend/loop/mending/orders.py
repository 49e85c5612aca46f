"""The lead's orders: confirming a mend, undoing it, and lifting a guideline. Label Studio is written afterwards."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.mends import Guideline, Mend, Rule
from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.memory.naming import new_term
from backend.store import Store, projects, taught_terms
from backend.store.mending import guidelines, mends
from corpora.errors import UserError

LONGEST_NOTE = 500


def numbered(store: Store, project: Project, number: int) -> Mend:
    with store.read() as session:
        found = mends.find(session, project.id, number=number) if 0 < number < 2**31 else None
    if found is None:
        raise UserError(f"Project {project.studio_id} has no mend {number}.")
    return found


def confirm(store: Store, project: Project, previewed: Mend, note: str = "") -> Mend:
    """Give a preview its number and, if it is for all occurrences, lay down its guideline. Twice does no more."""
    if len(note := as_written(note)) > LONGEST_NOTE:
        raise UserError(f"A note may have {LONGEST_NOTE} characters, and this one has {len(note):,}.")
    with store.write() as session:
        clock = projects.tick(session, project.id)
        mend = _current(session, previewed)
        if mend.state != "previewed":
            return mend
        number, time = mends.next_number(session, project.id), now()
        mends.change(session, mend.id, number=number, note=note, state="mending", made_at=time, asked_at=time)
        for rule in _guidelines(mend.rule, project) if mend.whole else ():
            term = new_term(rule.words, rule.label or "") if rule.words and rule.is_ruling else None
            made = Guideline(rule, time, note, number)
            keys = guidelines.lay_down(session, project.id, made, term.key if term else None)
            if term:
                taught_terms.add_missing(session, project.id, term)
            _follow(session, project, keys, [rule], clock)
        return _current(session, mend)


def undo(store: Store, project: Project, mend: Mend) -> Mend:
    """Take back its guideline, and ask for its annotations to be restored. Again, it tries those that were kept."""
    with store.write() as session:
        clock = projects.tick(session, project.id)
        mend = _current(session, mend)
        if mend.number is None:
            raise UserError("That mend is only a preview, so there is nothing to undo.")
        if mend.state == "undone" and "kept" not in mends.count_steps(session, mend):
            raise UserError(f"Mend {mend.number} has been undone already.")
        mends.change_steps(session, mend.id, ["kept"], state="mended", reason="")
        mends.change(session, mend.id, state="undoing", asked_at=now(), problem="")
        _follow(session, project, guidelines.take_back(session, project.id, mend.number), [mend.rule], clock)
        return _current(session, mend)


def lift(store: Store, project: Project, ids: Collection[int]) -> None:
    """End these guidelines. What was mended stays as it is."""
    with store.write() as session:
        clock = projects.tick(session, project.id)
        rules = [one.rule for one in guidelines.standing(session, project.id) if one.id in ids]
        _follow(session, project, guidelines.lift(session, project.id, ids), rules, clock)


def _current(session: Session, mend: Mend) -> Mend:
    if found := mends.find(session, mend.project_id, id=mend.id):
        return found
    raise UserError("That preview is more than a day old. Make it again.")


def _guidelines(rule: Rule, project: Project) -> list[Rule]:
    """A block belongs to a term, and a term to a label."""
    is_general = rule.is_ruling and rule.label is None
    return [replace(rule, label=label) for label in project.label_names] if is_general else [rule]


def _follow(session: Session, project: Project, keys: set[str], rules: Collection[Rule], clock: int) -> None:
    """Let waiting tasks get new suggestions: at once for the terms that are known, and for the rest by a sync."""
    concepts = {rule.concept for rule in rules if rule.concept and not rule.words}
    keys = keys | {new_term(rule.words, "").key for rule in rules if rule.words}
    if concepts:
        keys |= {
            t.key for t in taught_terms.changed_since(session, project.id, 0) if concepts & t.evidence.ids
        }
    taught_terms.sway(session, project.id, keys, clock=clock)
    if not all(rule.is_ruling for rule in rules):
        projects.change(session, project.id, sync_due_at=now())
