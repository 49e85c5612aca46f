"""The lead's rulings on terms: pin, block, forget and reset. Each returns the terms as they then stand."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.terms import Term, TermConcepts, TermEvidence
from backend.loop.memory.naming import concept_ids, known_term, known_terms, label_named, new_term
from backend.loop.suggesters.settings import ServingSettings
from backend.store import Store, projects, terms
from corpora.errors import UserError


def pin(
    store: Store, project: Project, typed: str, label: str | None = None, concept: str = ""
) -> list[Term]:
    """Suggest a term wherever it occurs, even one that nobody has marked, and with this concept if one is given."""
    found = _term_to_pin(store, project, typed, label)
    ids = concept_ids(store, project, found.label, concept)

    def pinned(_: Session, term: Term) -> Term:
        concepts = replace(
            term.concepts, pinned=ids or term.concepts.pinned, blocked=_without(term.concepts.blocked, ids)
        )
        return replace(term, ruling="pinned", concepts=concepts)

    return _rule(store, project, [found], pinned)


def block(
    store: Store, project: Project, typed: str, label: str | None = None, concept: str = ""
) -> list[Term]:
    """Never suggest a term, under one label or else under any. With a concept, never suggest that for it."""
    if not concept.strip():
        found = [new_term(typed, name) for name in _labels(project, label)]
        return _rule(store, project, found, lambda _, term: replace(term, ruling="blocked"))
    linked = new_term(typed, _term_to_pin(store, project, typed, label).label)
    ids = concept_ids(store, project, linked.label, concept)

    def unlinked(_: Session, term: Term) -> Term:
        blocked = (*_without(term.concepts.blocked, ids), *ids)
        concepts = replace(term.concepts, pinned=_without(term.concepts.pinned, ids), blocked=blocked)
        return replace(term, concepts=concepts)

    return _rule(store, project, [linked], unlinked)


def forget(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """Let a term start afresh. Its votes so far no longer count, and later ones do."""

    def forgotten(session: Session, term: Term) -> Term:
        terms.mark_lessons(session, project.id, term, forgotten=True)
        return replace(_unruled(term), evidence=TermEvidence(), ruling="forgotten")

    return _rule(store, project, [known_term(store, project, typed, label)], forgotten)


def reset(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """Take back every ruling on a term, so that all of its votes decide."""

    def restored(session: Session, term: Term) -> Term:
        terms.mark_lessons(session, project.id, term, forgotten=False)
        lessons = terms.lessons(session, project.id, named=(term.key, term.label))
        return replace(_unruled(term), evidence=sum((x.term.evidence for x in lessons), TermEvidence()))

    ruled = [term for term in known_terms(store, project, typed, label) if term.is_ruled]
    return _rule(store, project, ruled or [known_term(store, project, typed, label)], restored)


def move_rulings(
    session: Session, project_id: int, old: str, new: str, *, clock: int, keep: bool = False
) -> None:
    """Carry the rulings under a label over to its new name, where that has none of its own. `keep` copies them."""
    every = {(term.key, term.label): term for term in terms.changed_since(session, project_id, 0)}
    changed = []
    for term in every.values():
        if term.label == old and term.is_ruled:
            heir = every.get((term.key, new)) or Term(term.key, new, term.text, TermEvidence())
            changed += [] if heir.is_ruled else [replace(heir, ruling=term.ruling, concepts=term.concepts)]
            changed += [] if keep else [_unruled(term)]
    terms.save(session, project_id, [(term, True) for term in changed], clock=clock)


def _rule(
    store: Store, project: Project, chosen: list[Term], ruling: Callable[[Session, Term], Term]
) -> list[Term]:
    with store.write() as session:
        clock = projects.tick(session, project.id)
        # Read again under the lock, since a curator may have voted meanwhile.
        stored = {(t.key, t.label): t for t in terms.find(session, project.id, [term.key for term in chosen])}
        ruled = [ruling(session, stored.get((term.key, term.label), term)) for term in chosen]
        terms.save(session, project.id, [(term, True) for term in ruled], clock=clock)
    return ruled


def _term_to_pin(store: Store, project: Project, typed: str, label: str | None) -> Term:
    labels = _labels(project, label)
    fresh = new_term(typed, labels[0])
    known = known_terms(store, project, typed, labels[0] if label else None)
    # "GOUT" may mean the "gout" that curators marked, but "ALL" does not mean the "all" that they removed.
    known = [t for t in known if t.label in labels and (t.key == fresh.key or t.evidence.support)]
    likely = [term for term in known if term.ruling == "pinned" or term.evidence != TermEvidence()] or known
    if len(likely) == 1 or len(labels) == 1:
        return likely[0] if likely else fresh
    if likely:
        names = " and ".join(term.label for term in likely)
        raise UserError(f"{typed!r} is known as {names}. Choose one with --label.")
    raise UserError(f"Nobody has marked {typed!r} yet. Give its label with --label: {', '.join(labels)}.")


def _labels(project: Project, typed: str | None) -> list[str]:
    """The label that was typed, or else all under which terms are suggested."""
    dependent = ServingSettings.of(project.labels, project.settings, "", ()).dependent
    named = [label_named(project, typed)] if typed else project.label_names
    if labels := [label for label in named if label not in dependent]:
        return labels
    if not named:
        raise UserError(f"Project {project.studio_id} has no labels. See `curaloop status`.")
    raise UserError(f"{named[0]} is suggested only around other spans, so it has no terms of its own.")


def _without(ids: Iterable[str], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(id for id in ids if id not in others)


def _unruled(term: Term) -> Term:
    return replace(term, ruling=None, concepts=TermConcepts(withdrawn=term.concepts.withdrawn))
