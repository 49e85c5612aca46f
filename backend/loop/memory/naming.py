"""Which terms, label and concepts the lead means by what they typed."""

from backend.domain.learning.term_evidence import Term, TermEvidence
from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, taught_terms
from corpora.concepts import split_ids
from corpora.errors import UserError
from corpora.labels import spelled
from corpora.text.term_keys import LONGEST_TERM, term_key


def known_terms(store: Store, project: Project, typed: str, label: str | None = None) -> list[Term]:
    """The project's terms in the closest spelling that it has, under this label or under each of theirs."""
    # Case is part of a short word's key, so the spelling as typed is preferred to the others.
    keys = [key for spelling in (typed, typed.lower(), typed.upper()) if (key := term_key(spelling))]
    keys = [typed, *keys] if typed.isprintable() else keys
    with store.read() as session:
        found = taught_terms.find(session, project.id, keys)
    if label is not None:
        meant = spelled(label, (term.label for term in found))
        found = [term for term in found if term.label == meant]
    closest = min((term.key for term in found), key=keys.index, default=None)
    return sorted((term for term in found if term.key == closest), key=lambda term: term.label)


def known_term(store: Store, project: Project, typed: str, label: str | None = None) -> Term:
    """The label is needed only if the term has votes or a pin under several."""
    if not (found := known_terms(store, project, typed, label)):
        under = f" under {label!r}" if label else ""
        raise UserError(f"Project {project.studio_id} has not learned {typed!r}{under}.")
    likely = [term for term in found if term.ruling == "pinned" or term.evidence != TermEvidence()]
    if len(likely) > 1:
        labels = " and ".join(term.label for term in likely)
        raise UserError(f"{typed!r} is known as {labels}. Say which label you mean.")
    return max(likely or found, key=lambda term: term.is_ruled or term.forgotten)


def new_term(typed: str, label: str) -> Term:
    if (key := term_key(typed)) is None:
        raise UserError(f"{typed!r} is no term. Give 1 to {LONGEST_TERM} words, with a letter or a digit.")
    return Term(key, label, as_written(typed), TermEvidence())


def label_named(project: Project, typed: str) -> str:
    if label := project.schema.label(typed):
        return label
    known = ", ".join(project.label_names) or "none"
    raise UserError(f"Project {project.studio_id} has no label {typed!r}. It has: {known}.")


def concept_ids(store: Store, project: Project, label: str, typed: str) -> tuple[str, ...]:
    """The current ids for some ids, or for a name that fits exactly one concept. Anything else would be a slip."""
    if not (typed := typed.strip()):
        return ()
    own, ids = project_vocabularies(store, project).of(label), split_ids(typed)
    if not all(map(own.identify, ids)) and (named := own.resolve(typed)):
        return (named.id,)
    if ids and typed.isprintable() and all(map(own.accepts, ids)):
        return tuple(dict.fromkeys(map(own.current, ids)))
    near = "; ".join(f"{candidate.id} ({candidate.name})" for candidate in own.search(typed, 3))
    advice = f" The nearest are: {near}." if near else ""
    raise UserError(f"{typed!r} is neither an id for {label} nor the name of exactly one concept.{advice}")
