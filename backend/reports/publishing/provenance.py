"""Where each gold span came from, with curators under pseudonyms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.edits.carrying import carried
from backend.loop.gold.resolving import ResolvedTask
from backend.loop.layers.choices import Choices
from backend.loop.layers.opinions import Place, marked, place_of
from backend.loop.mending.history import without_undone
from backend.reports.corrections import Correction
from backend.reports.snapshot import UNKNOWN, curator
from backend.store import Store
from backend.store.review import activity
from corpora import Document, Span
from corpora.concepts import verdict_set

# Label Studio stamps a new annotation's two times one after the other.
_ONE_SAVE = timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class _Making:
    """Who first saved a span and when, and who gave it the concepts that it has. `mend` is the last to change it."""

    user: str
    at: datetime
    concepts: frozenset[str]
    linked_by: str
    mend: int | None = None


def pseudonyms(store: Store, project: Project) -> dict[str, str]:
    """`curator-A`, `curator-B` and so on, by Label Studio's user id. They hold from one export to the next."""
    with store.read() as session:
        users = activity.users(session, project.id)
    return {user: f"curator-{_letters(number)}" for number, user in enumerate(users)}


def first_corrections(corrections: Sequence[Correction]) -> dict[Place, tuple[str, str | None]]:
    """Each span's origin, and the model that suggested it, in the first annotation that has it."""
    firsts: dict[Place, tuple[str, str | None]] = {}
    for correction in corrections:
        kinds = {place_of(edit.submitted): edit.kind for edit in correction.edits if edit.submitted}
        for place in map(place_of, marked(correction.revision).spans):
            origin = kinds.get(place, "added")
            firsts.setdefault(place, (origin, None if origin == "added" else correction.model_version))
    return firsts


def suggested_choices(corrections: Sequence[Correction], document: Document) -> dict[Place, list[str]]:
    """For each span, the choices whose answer no curator gave unprompted: all who have it left it as suggested."""
    gold, prompted = Choices().values(document), dict[Any, bool]()
    for correction in corrections:
        shown = Choices().values(correction.seen.document(document.text)) if correction.seen else {}
        for key, value in Choices().values(marked(correction.revision)).items():
            if value == gold.get(key):
                prompted[key] = prompted.get(key, True) and shown.get(key) == value
    names: dict[Place, list[str]] = {}
    for key in filter(prompted.get, prompted):
        names.setdefault(key[:-1], []).append(key[-1])
    return names


def with_provenance(
    task: ResolvedTask, corrections: Sequence[Correction], names: Mapping[str, str]
) -> Document | None:
    if task.document is None or not task.opinions:
        return task.document
    standing = [_makings(task.history, opinion) for opinion in task.opinions]
    # The lead may have kept a span that its curator has since taken back.
    settles = task.adjudication.settles if task.adjudication else ()
    settled = [
        _makings(task.history, revision, text=task.document.text)
        for revision in task.history
        if revision.id in settles and revision.document
    ]
    firsts, accepted = first_corrections(corrections), suggested_choices(corrections, task.document)

    def named(users: Iterable[str]) -> list[str]:
        return sorted({names.get(user, UNKNOWN) for user in users})

    def traced(span: Span) -> Span:
        place, record = place_of(span), dict[str, Any]()
        if made := [own[place] for own in standing if place in own] or [
            o[place] for o in settled if place in o
        ]:
            record = {"curators": named(m.user for m in made), "at": min(m.at for m in made).isoformat()}
            linkers = named(m.linked_by for m in made if m.concepts == verdict_set(span))
            if verdict_set(span) and linkers and linkers != record["curators"]:
                record["concepts_by"] = linkers
            if mends := [m.mend for m in made if m.mend]:
                record["mend"] = max(mends)
        if place in firsts:
            origin, model = firsts[place]
            record |= {"origin": origin} | ({"model": model} if model else {})
        if place in accepted:
            record["accepted_choices"] = accepted[place]
        if task.adjudication and place not in task.changed_since_decision:
            record["adjudicated_at"] = task.adjudication.made_at.isoformat()
        return replace(span, provenance={**span.provenance, **record})

    return replace(task.document, spans=tuple(map(traced, task.document.spans)))


def _makings(history: Sequence[Revision], last: Revision, *, text: str | None = None) -> dict[Place, _Making]:
    """Follow one annotation's spans through its edits, up to this revision."""
    made: dict[Place, _Making] = {}
    states = [revision for revision in history if revision.annotation_id == last.annotation_id]
    before = ""
    for revision in without_undone(states[: [state.id for state in states].index(last.id) + 1]):
        if revision.kind != "reviewed" or revision.document is None:
            continue
        user = _saver(revision, is_first=revision is states[0])
        known, made = _moved(made, before, revision.document.text), {}
        for span in revision.document.spans:
            new = _Making(user, revision.made_at, verdict_set(span), user)
            old = known.get(place_of(span), new)
            made[place_of(span)] = (
                old if old.concepts == new.concepts else replace(new, user=old.user, at=old.at)
            )
        if revision.mend:
            for place in (place_of(new) for _, new in revision.mend.patches if new):
                made[place] = replace(made[place], mend=revision.mend.number)
        before = revision.document.text
    return _moved(made, before, text or before)


def _moved(made: Mapping[Place, _Making], old: str, new: str) -> dict[Place, _Making]:
    return {
        place_of(span): making for place, making in made.items() for span in carried([Span(*place)], old, new)
    }


def _saver(revision: Revision, *, is_first: bool) -> str:
    if not is_first or revision.updated_by in (None, revision.author):
        return revision.updated_by or curator(revision)
    # Somebody else had edited it before it was first stored, so a span may be the work of either.
    edited = revision.created_at and revision.made_at - revision.created_at >= _ONE_SAVE
    return UNKNOWN if edited else curator(revision)


def _letters(number: int) -> str:
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)
