"""What a project's term memory holds, and the evidence for it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from backend.domain.learning.term_evidence import VOTE, Term, TermEvidence
from backend.domain.mends import Guideline
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.memory.letter_case import as_ruled
from backend.loop.memory.naming import known_term
from backend.loop.memory.weighing import weigh
from backend.loop.versions.models import serving_settings
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store, revisions, taught_terms
from corpora.errors import UserError
from corpora.labels import spelled
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key

TermState = Literal["taught", "rejected", "undecided", "pinned", "blocked", "forgotten"]
STATES: tuple[TermState, ...] = get_args(TermState)


@dataclass(frozen=True, slots=True)
class KnownTerm:
    """An annotation has one vote on a term. `added` and `rejected` count annotations.

    `ruled` says that the lead has had a say, which `terms reset` would take back. The rulings hold in
    any letter case, unless `spelling` gives the only one. `forgotten` says that some votes are left out.
    """

    term: str
    key: str
    label: str
    state: TermState
    votes_for: float
    votes_against: float
    added: int
    rejected: int
    concepts: tuple[str, ...]
    blocked_concepts: tuple[str, ...]
    ruled: bool
    spelling: str
    forgotten: bool


@dataclass(frozen=True, slots=True)
class TermVote:
    """What one annotation says about a term. `curator` is Label Studio's id of whoever cast the vote."""

    task_id: int
    annotation_id: int
    verdict: Literal["added", "accepted", "rejected", "mixed"]
    concepts: tuple[str, ...]
    forgotten: bool
    curator: str | None = None
    curator_name: str | None = None
    excerpt: Excerpt | None = None


def list_terms(store: Store, project: Project) -> list[KnownTerm]:
    """Those that curators changed most often come first.

    Unless the lead has ruled on it, a term is left out when its annotations are gone or its label has no memory.
    """
    with store.read() as session:
        serving = serving_settings(session, project)
        stored = taught_terms.changed_since(session, project.id, 0)
    found = [
        describe(term)
        for term in _as_ruled(stored, stored)
        if ((term.is_ruled or term.forgotten) and term.label in serving.heads.keys() - serving.dependent)
        or (term.label in serving.remembered and (term.evidence.support or term.evidence.against))
    ]
    return sorted(found, key=lambda t: (-t.added - t.rejected, -t.votes_for, t.key, t.label))


def select_terms(
    known: Iterable[KnownTerm], *, state: str = "", label: str = "", search: str = ""
) -> list[KnownTerm]:
    state, search = (" ".join(typed.casefold().split()) for typed in (state, search))
    if state and state not in STATES:
        raise UserError(f"A term is {', '.join(STATES[:-1])} or {STATES[-1]}, not {state!r}.")
    return [
        term
        for term in known
        if state in ("", term.state)
        and (not label.strip() or spelled(" ".join(label.split()), [term.label]))
        and (search in term.term.casefold() or any(search in c.casefold() for c in term.concepts))
    ]


def select_patterns(
    pinned: Iterable[Guideline], *, state: str = "", label: str = "", search: str = ""
) -> list[Guideline]:
    return [
        one
        for one in pinned
        if state.strip().casefold() in ("", "pinned")
        and (not label.strip() or spelled(" ".join(label.split()), [one.rule.label or ""]))
        and search.strip().casefold() in one.rule.pattern.casefold()
    ]


def find_term(store: Store, project: Project, typed: str, label: str | None = None) -> KnownTerm:
    """A term in any of its spellings."""
    with store.read() as session:
        ruled = taught_terms.ruled(session, project.id)
    return describe(_as_ruled([known_term(store, project, typed, label)], ruled)[0])


def describe(term: Term) -> KnownTerm:
    evidence, treatment = term.evidence, weigh(term)
    states: dict[str | None, TermState] = {"suggest": "taught", "suppress": "rejected", None: "undecided"}
    afresh = term.forgotten and evidence == TermEvidence()
    return KnownTerm(
        term=term.spelling or term.text,
        key=term.key,
        label=term.label,
        state=term.ruling or ("forgotten" if afresh else states[treatment.action]),
        votes_for=round(evidence.support / VOTE, 2),
        votes_against=round(evidence.against / VOTE, 2),
        added=int(evidence.added),
        rejected=int(evidence.rejected),
        concepts=tuple(id for id in treatment.concepts or () if id not in treatment.blocked),
        blocked_concepts=treatment.blocked,
        ruled=term.is_ruled or term.forgotten,
        spelling=term.spelling,
        forgotten=term.forgotten,
    )


def votes_on(store: Store, project: Project, term: KnownTerm) -> list[TermVote]:
    """The annotations that speak of the term, the last task first, as yet without curators and excerpts."""
    with store.read() as session:
        lessons = list(taught_terms.lessons(session, project.id, named=(term.key, term.label)))
    votes = (
        TermVote(
            lesson.task_id,
            lesson.annotation_id,
            _verdict(lesson.term.evidence),
            tuple(sorted(lesson.term.evidence.ids)),
            lesson.forgotten,
        )
        for lesson in lessons
    )
    return sorted(votes, key=lambda vote: (-vote.task_id, vote.annotation_id))


def in_detail(store: Store, project: Project, term: KnownTerm, votes: Sequence[TermVote]) -> list[TermVote]:
    """Give each vote its curator, and the term's first occurrence in its task."""
    detailed, phrases = [], Phrases([term.key])
    with store.read() as session:
        for vote in votes:
            history = revisions.history(session, project.id, vote.annotation_id)
            curator = _who_voted(history, term)
            text = history[-1].document.text if history and history[-1].document else ""
            first = next(phrases.find(text), None)
            quoted = excerpt(text, first.start, first.end) if first else None
            name = project.curator_names.get(curator or "")
            detailed.append(replace(vote, curator=curator, curator_name=name, excerpt=quoted))
    return detailed


def _as_ruled(shown: Iterable[Term], known: Iterable[Term]) -> list[Term]:
    """A variant with no votes or rulings of its own is left as it is, and so is not listed twice."""
    variants = defaultdict(list)
    for term in known:
        if term.is_ruled:
            variants[term.folded].append(term)
    return [
        as_ruled(term, term.spelling or term.text, variants[term.folded])
        if term.is_ruled or term.forgotten or term.evidence != TermEvidence()
        else term
        for term in shown
    ]


def _who_voted(history: Sequence[Revision], term: KnownTerm) -> str | None:
    """Whoever last changed how the annotation marks the term, who may be a lead editing a curator's work."""
    curator, before = None, None
    for revision in history:
        if (document := revision.document) is None:
            continue
        marks = [
            span.concepts
            for span in document.spans
            if span.label == term.label and term_key(document.text[span.start : span.end]) == term.key
        ]
        if marks != before:
            curator, before = revision.updated_by or revision.author, marks
    return curator


def _verdict(evidence: TermEvidence) -> Literal["added", "accepted", "rejected", "mixed"]:
    if evidence.rejected:
        return "mixed" if evidence.support else "rejected"
    return "added" if evidence.added else "accepted"
