"""Likely mistakes in finished work, ranked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from backend.domain.projects import Project
from backend.loop.mending.patching import patched
from backend.loop.mending.rules import Guidelines
from backend.loop.versions.models import serving_settings
from backend.reports.audit.consistency import inconsistencies
from backend.reports.audit.findings import KINDS, Doubt, Finding, combine
from backend.reports.audit.guidelines import broken, elsewhere
from backend.reports.audit.relations import relation_doubts
from backend.reports.audit.second_opinion import SecondOpinion, contradictions, tempered
from backend.reports.audit.shapes import misshapen
from backend.reports.audit.slips import slips
from backend.reports.snapshot import GoldSnapshot
from backend.store import Store
from backend.store.mending.guidelines import standing
from backend.store.review import dismissals
from corpora import Document
from corpora.errors import UserError
from corpora.progress import Progress, silent

__all__ = [
    "KINDS",
    "Audit",
    "Finding",
    "SecondOpinion",
    "audit",
    "by_dismissal",
    "find_mistakes",
    "kind_name",
]

# Low enough that two documents which treat the same words in two ways are both listed.
_LEAST_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Audit:
    documents: int
    read_by_model: int
    findings: tuple[Finding, ...]

    def only(self, kind: str) -> "Audit":
        """The findings of one kind, or with none named, all."""
        return replace(self, findings=tuple(f for f in self.findings if not kind or kind in f.kinds))

    def named(self, id: str) -> Finding:
        for finding in self.findings:
            if finding.id == id.strip().lower():
                return finding
        raise UserError(f"There is no finding {id!r}. If its task has been edited, look at the audit again.")


def kind_name(typed: str) -> str:
    kind = typed.strip().lower()
    if kind and kind not in KINDS:
        raise UserError(f"There is no kind of finding called {typed!r}. The kinds are: {', '.join(KINDS)}.")
    return kind


def audit(
    store: Store,
    snapshot: GoldSnapshot,
    reader: SecondOpinion,
    *,
    most_read: int | None,
    progress: Progress = silent,
) -> Audit:
    """Audit a project's gold. A model reads at most `most_read` documents, the last ones."""
    documents = {work.task_id: work.document for work in snapshot.works if work.document}
    with store.read() as session:
        labels = serving_settings(session, snapshot.project).remembered
        guidelines = Guidelines(standing(session, snapshot.project.id))
    predicted = reader.read(snapshot.project, documents, most=most_read, progress=progress)
    related = {work.task_id: list(relation_doubts(work)) for work in snapshot.works}
    findings = find_mistakes(documents, predicted, term_labels=labels, known=related, guidelines=guidelines)
    return Audit(len(documents), len(predicted), findings)


def by_dismissal(store: Store, project: Project, found: Audit) -> dict[bool, Audit]:
    """The findings that have been dismissed, under True, and the others."""
    with store.read() as session:
        places = dismissals.every(session, project.id)
    return {
        wanted: replace(
            found, findings=tuple(f for f in found.findings if ((f.task_id, f.place) in places) == wanted)
        )
        for wanted in (False, True)
    }


def find_mistakes(
    documents: Mapping[int, Document],
    predicted: Mapping[int, Document],
    *,
    term_labels: Collection[str],
    known: Mapping[int, Sequence[Doubt]] | None = None,
    guidelines: Guidelines | None = None,
) -> tuple[Finding, ...]:
    """`term_labels` are those under which the same words should always be marked alike, unlike a negation.

    `known` are doubts that the documents alone do not show. Documents and predictions are compared as the
    `guidelines` would have them, so that nothing speaks against those.
    """
    guidelines = guidelines or Guidelines()
    breaches = {task_id: guidelines.breaches(document) for task_id, document in documents.items()}
    guided = {id: patched(document, [b.patch for b in breaches[id]]) for id, document in documents.items()}
    inconsistent = inconsistencies(guided, term_labels)
    findings: list[Finding] = []
    for task_id, document in documents.items():
        doubts = [doubt for doubt in inconsistent.get(task_id, ()) if doubt.weight >= _LEAST_WEIGHT]
        if task_id in predicted:
            opinion = guidelines.follow(predicted[task_id])
            doubts = [*tempered(doubts, opinion), *contradictions(guided[task_id], opinion)]
        doubts = [*elsewhere(doubts, breaches[task_id]), *broken(document, breaches[task_id])]
        doubts += [*misshapen(document), *slips(document), *(known or {}).get(task_id, ())]
        findings += combine(task_id, document, doubts)
    return tuple(sorted(findings, key=lambda finding: (-finding.score, finding.task_id, finding.start)))
