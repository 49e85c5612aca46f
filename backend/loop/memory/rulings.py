"""The lead's rulings on terms. Each function changes only what it names, and returns the terms as they then stand."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.learning.term_evidence import Term, TermEvidence
from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.memory.letter_case import as_ruled, rulings_on
from backend.loop.memory.naming import concept_ids, known_term, known_terms, label_named, new_term
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.text_sample import sample_texts
from backend.store import Store, projects, taught_terms
from corpora.errors import UserError
from corpora.text.patterns import looks_like_pattern
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key

# Given a term and its variants in other cases that have rulings, it gives those of them that change.
_Change = Callable[[Session, Term, list[Term]], list[Term]]


def pin(
    store: Store,
    project: Project,
    typed: str,
    label: str | None = None,
    concept: str = "",
    match_case: bool = False,
) -> list[Term]:
    """Suggest a term wherever it occurs, even one that nobody has marked, and with this concept if one is given."""
    _refuse_pattern(store, project, typed, "To pin it as one, use `curaloop terms pin --pattern`.")
    found = _term_to_pin(store, project, typed, label, match_case)
    ids = concept_ids(store, project, found.label, concept)

    def pinned(term: Term) -> Term:
        concepts = replace(
            term.concepts, pinned=ids or term.concepts.pinned, blocked=_without(term.concepts.blocked, ids)
        )
        return replace(term, ruling="pinned", concepts=concepts)

    return _rule(store, project, [found], _in_case(typed, match_case, pinned), typed)


def block(
    store: Store,
    project: Project,
    typed: str,
    label: str | None = None,
    concept: str = "",
    match_case: bool = False,
) -> list[Term]:
    """Never suggest a term, under one label or else under any. With a concept, never suggest that for it."""
    _refuse_pattern(store, project, typed, "Only exact words can be blocked.")
    if not concept.strip():
        found = [new_term(typed, name) for name in _labels(project, label)]
        blocking = _in_case(typed, match_case, lambda term: replace(term, ruling="blocked"))
        return _rule(store, project, found, blocking, typed)
    linked = _term_to_pin(store, project, typed, label, match_case)
    ids = concept_ids(store, project, linked.label, concept)

    def unlinked(term: Term) -> Term:
        blocked = (*_without(term.concepts.blocked, ids), *ids)
        concepts = replace(term.concepts, pinned=_without(term.concepts.pinned, ids), blocked=blocked)
        return replace(term, concepts=concepts)

    # Blocking a concept must not widen a pin that the lead gave in one spelling.
    unlinking = _in_case(linked.spelling or typed, match_case or bool(linked.spelling), unlinked)
    return _rule(store, project, [linked], unlinking, typed)


def lift(
    store: Store, project: Project, typed: str, label: str | None = None, concept: str = ""
) -> list[Term]:
    """Take back the pin or block that decides about a term or, given a blocked concept's id, that block."""

    def lifted(_: Session, term: Term, variants: list[Term]) -> list[Term]:
        holding = rulings_on(term.spelling or typed, [term, *variants])
        if concept:
            return [
                replace(t, concepts=replace(t.concepts, blocked=_without(t.concepts.blocked, (concept,))))
                for t in holding
            ]
        return [
            replace(t, ruling=None, concepts=replace(t.concepts, pinned=())) for t in holding if t.ruling
        ][:1]

    return _rule(store, project, _ruled_terms(store, project, typed, label), lifted, typed)


def forget(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """Let a term start afresh. Its votes so far no longer count, and later ones do."""

    def forgotten(session: Session, term: Term, _: list[Term]) -> list[Term]:
        taught_terms.mark_lessons(session, project.id, term, forgotten=True)
        return [replace(term, evidence=TermEvidence(), forgotten=True)]

    return _rule(store, project, [known_term(store, project, typed, label)], forgotten, typed)


def restore(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """Let a term's forgotten votes count again."""
    found = [known_term(store, project, typed, label)]
    return _rule(store, project, found, lambda session, term, _: [_restored(session, project, term)], typed)


def reset(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """Take back every ruling on a term, so that all of its votes decide."""

    def undone(session: Session, term: Term, variants: list[Term]) -> list[Term]:
        return [t.unruled for t in (_restored(session, project, term), *rulings_on(typed, variants))]

    return _rule(store, project, _ruled_terms(store, project, typed, label), undone, typed)


def move_rulings(
    session: Session, project_id: int, old: str, new: str, *, clock: int, keep: bool = False
) -> None:
    """Carry the rulings under a label over to its new name, where that has none of its own. `keep` copies them."""
    every = {(term.key, term.label): term for term in taught_terms.changed_since(session, project_id, 0)}
    changed = []
    for term in every.values():
        if term.label == old and (term.is_ruled or term.forgotten):
            heir = every.get((term.key, new)) or Term(term.key, new, term.text, TermEvidence())
            heir = heir if heir.is_ruled else heir.ruled_as(term)
            changed += [replace(heir, forgotten=heir.forgotten or term.forgotten)]
            changed += [] if keep else [replace(term.unruled, forgotten=False)]
    taught_terms.save(session, project_id, [(term, True) for term in changed], clock=clock)


def one_label(project: Project, typed: str | None) -> str:
    """The label that was typed, which a project with only one can do without."""
    first, *others = _labels(project, typed)
    if others:
        raise UserError(f"Say which label you mean: {', '.join((first, *others))}.")
    return first


def _refuse_pattern(store: Store, project: Project, typed: str, advice: str) -> None:
    """A name may have such signs too, but then the project has met it."""
    if looks_like_pattern(typed) and not known_terms(store, project, typed):
        phrases = Phrases([term_key(typed) or typed], any_case=True)
        if not any(any(phrases.find(text)) for text in sample_texts(store, project)):
            raise UserError(f"“{typed}” looks like a pattern, and no document has those very words. {advice}")


def _rule(store: Store, project: Project, chosen: list[Term], change: _Change, typed: str) -> list[Term]:
    standing = []
    with store.write() as session:
        clock = projects.tick(session, project.id)
        # Read again under the lock, since a curator may have voted meanwhile.
        stored = {
            (t.key, t.label): t for t in taught_terms.find(session, project.id, [term.key for term in chosen])
        }
        ruled = taught_terms.ruled(session, project.id)
        for term in (stored.get((term.key, term.label), term) for term in chosen):
            variants = [t for t in ruled if t.folded == term.folded and t.key != term.key]
            changed = [t if t.is_ruled else t.unruled for t in change(session, term, variants)]
            taught_terms.save(session, project.id, [(t, True) for t in changed], clock=clock)
            now = {t.key: t for t in (term, *variants, *changed)}
            standing.append(as_ruled(now[term.key], now[term.key].spelling or typed, now.values()))
    return standing


def _in_case(typed: str, match_case: bool, ruling: Callable[[Term], Term]) -> _Change:
    """Of a term's variants, only one has the rulings that hold in any case: the one that was ruled on last."""

    def change(_: Session, term: Term, variants: list[Term]) -> list[Term]:
        if match_case:
            return [replace(ruling(term), spelling=as_written(typed))]
        general = [variant for variant in variants if not variant.spelling]
        merged = as_ruled(term, term.spelling, [term, *general])
        return [replace(ruling(merged), spelling=""), *(variant.unruled for variant in general)]

    return change


def _restored(session: Session, project: Project, term: Term) -> Term:
    taught_terms.mark_lessons(session, project.id, term, forgotten=False)
    lessons = taught_terms.lessons(session, project.id, named=(term.key, term.label))
    return replace(term, evidence=sum((x.term.evidence for x in lessons), TermEvidence()), forgotten=False)


def _ruled_terms(store: Store, project: Project, typed: str, label: str | None) -> list[Term]:
    """The term under each label where the lead has had a say on it."""
    with store.read() as session:
        ruled = {term.folded for term in taught_terms.ruled(session, project.id)}
    found = [t for t in known_terms(store, project, typed, label) if t.forgotten or t.folded in ruled]
    return found or [known_term(store, project, typed, label)]


def _term_to_pin(store: Store, project: Project, typed: str, label: str | None, match_case: bool) -> Term:
    labels = _labels(project, label)
    fresh = new_term(typed, labels[0])
    known = known_terms(store, project, typed, labels[0] if label else None)
    # "GOUT" may mean the "gout" that curators marked, but "ALL" does not mean the "all" that they removed.
    known = [
        t
        for t in known
        if t.label in labels and (t.key == fresh.key or (t.evidence.support and not match_case))
    ]
    likely = [term for term in known if term.ruling == "pinned" or term.evidence != TermEvidence()] or known
    if len(likely) == 1 or len(labels) == 1:
        return likely[0] if likely else fresh
    if likely:
        names = " and ".join(term.label for term in likely)
        raise UserError(f"{typed!r} is known as {names}. Say which label you mean.")
    raise UserError(f"Nobody has marked {typed!r} yet. Say which label you mean: {', '.join(labels)}.")


def _labels(project: Project, typed: str | None) -> list[str]:
    """The label that was typed, or else all under which terms are suggested."""
    dependent = ServingSettings.from_schema(project.schema, "", ()).dependent
    named = [label_named(project, typed)] if typed else project.label_names
    if labels := [label for label in named if label not in dependent]:
        return labels
    if not named:
        raise UserError(f"Project {project.studio_id} has no labels.")
    raise UserError(f"{named[0]} is suggested only around other spans, so it has no terms of its own.")


def _without(ids: Iterable[str], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(id for id in ids if id not in others)
