"""The rule that the lead means by what they typed."""

from dataclasses import dataclass

from backend.domain.gold.mention_index import TaskFilter, TreatmentCount, index_term
from backend.domain.mends import Action, Rule
from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.memory.naming import concept_ids, label_named, new_term
from backend.loop.mention_index import reading_index
from backend.loop.picker.choosing import is_none
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, mention_index
from corpora.concepts import NONE_FITS, normalise
from corpora.errors import UserError

# Stands for the mentions whose concept box is empty.
EMPTY = "(empty)"


@dataclass(frozen=True, slots=True)
class Typed:
    """What to find and what to do with it, as a form or a command has them. Empty stands for not given."""

    action: Action
    words: str = ""
    label: str = ""
    concept: str = ""
    match_case: bool = False
    to_label: str = ""
    to_concept: str = ""
    choice: str = ""
    answer: str = ""


def rule_for(store: Store, project: Project, typed: Typed) -> Rule:
    words = as_written(typed.words) or None
    label = label_named(project, typed.label) if typed.label.strip() else None
    concept = concept_sought(store, project, typed.concept, label)
    if words is None and not concept:
        raise UserError("A mend needs some words or a concept to look for.")
    if words:
        new_term(words, "")
    to_label = label_named(project, typed.to_label) if typed.action == "relabel" else ""
    if typed.action == "add" and (words is None or concept is not None):
        raise UserError("Unmarked words have no concept to find them by. Look for the words alone.")
    to_concepts: tuple[str, ...] = ()
    under = to_label or label
    if under is None and typed.action in ("add", "relink"):
        under = _label_meant(store, project, words, concept)
        # A concept is the same under every label, but words are not.
        label = None if concept else under
    if under and typed.to_concept.strip() and typed.action in ("relink", "relabel", "add"):
        asked = typed.to_concept.strip()
        to_concepts = (NONE_FITS,) if is_none(asked) else concept_ids(store, project, under, asked)
    elif typed.action == "relink":
        raise UserError("Give the id or the name of the concept that the mentions should have.")
    choice, answer = (typed.choice, typed.answer) if typed.action == "choose" else ("", "")
    match_case = typed.match_case and bool(words)
    return Rule(typed.action, words, label, concept, match_case, to_label, to_concepts, choice, answer)


def past_uses(store: Store, project: Project, typed: Typed) -> int:
    """How many of the gold's mentions have these words, in any letter case, and this label and concept."""
    rule = rule_for(store, project, typed)
    wanted = TaskFilter(rule.words and index_term(rule.words), rule.label, rule.concept)
    return sum(found.mentions for found in usual(store, project, wanted, limit=1000))


def concept_sought(store: Store, project: Project, typed: str, label: str | None) -> str | None:
    """An id that the work has, even if no vocabulary does, or else the one concept that has this name."""
    if not (typed := typed.strip()) or typed in (EMPTY, NONE_FITS):
        return {EMPTY: "", NONE_FITS: NONE_FITS}.get(typed)
    labels = [label] if label else list(project.label_names)
    vocabularies = project_vocabularies(store, project)
    for ids in (
        (normalise(typed, name) for name in ("", *labels)),
        (named.id for name in labels if (named := vocabularies.of(name).resolve(typed))),
    ):
        used = [
            id for id in dict.fromkeys(ids) if usual(store, project, TaskFilter(None, label, id), limit=1)
        ]
        if len(used) > 1:
            raise UserError(f"{typed!r} may be {' or '.join(used)}. Give the id that you mean.")
        if used:
            return used[0]
    return normalise(typed, label or "")


def usual(store: Store, project: Project, wanted: TaskFilter, *, limit: int) -> list[TreatmentCount]:
    with reading_index(store, project) as session:
        return mention_index.treatments(session, project.id, wanted, limit=limit)


def _label_meant(store: Store, project: Project, words: str | None, concept: str | None) -> str:
    """The one that such mentions have or, where there is none, whose vocabulary has the concept."""
    found = usual(store, project, TaskFilter(words and index_term(words), None, concept), limit=1000)
    vocabularies = project_vocabularies(store, project)
    listing = (label for label in project.label_names if concept and vocabularies.of(label).name(concept))
    labels = list(dict.fromkeys(one.treatment.label for one in found)) or list(listing)
    if len(labels) == 1 or (labels and concept):
        return labels[0]
    cause = f"Those mentions are {' and '.join(labels)}" if labels else "No such mention is marked yet"
    raise UserError(f"{cause}. Say which label you mean.")
