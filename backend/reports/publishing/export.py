"""A project's corrected corpus, and what a reader of it should be told."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from backend.domain.projects import Project
from backend.domain.provenance import UNRESOLVED, derivations, derived_ids
from backend.domain.sections import article_hash
from backend.loop.articles.gathering import STATUS, Articles
from backend.loop.gold.held_out import percentile
from backend.loop.gold.resolving import GOLD, ResolvedTask, as_submitted, resolve
from backend.loop.suggesters.from_file import without_record
from backend.reports.audit.relations import line_caveats
from backend.reports.corrections import with_corrections
from backend.reports.counting import plural
from backend.reports.coverage import missing_work
from backend.reports.publishing.provenance import pseudonyms, with_provenance
from backend.reports.publishing.selection import INCLUDABLE, Selection
from backend.reports.quality.caveats import caveat_notes, named
from backend.store import Store
from backend.store.review import activity, dismissals
from corpora import Document
from corpora.errors import UserError
from corpora.files.writing import held

_LEFT_OUT = {
    "deleted": "whose annotations were deleted (--include deleted adds them)",
    "skipped": "that were only skipped (--include skipped adds them)",
    "unreviewed": "whose predictions became annotations unreviewed (--include unreviewed adds them)",
    "unreadable": "whose annotations do not fit the text or the label config; mark them again and Update",
}


@dataclass(slots=True)
class Export:
    """Iterate over `documents` or `tasks` once; `notes` then says what was left out and why."""

    store: Store
    project: Project
    selection: Selection = field(default_factory=Selection)
    format: str = "jsonl"
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    caveats: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    unsettled: list[int] = field(default_factory=list)
    unrelated: list[int] = field(default_factory=list)
    renamed: set[int] = field(default_factory=set)
    articles: Articles = field(default_factory=Articles)
    tally: Counter[str] = field(default_factory=Counter)

    def documents(self) -> Iterator[Document]:
        return self.joined(self.tasks())

    def joined(self, tasks: Iterable[tuple[ResolvedTask, Document]]) -> Iterator[Document]:
        """The documents to write for what `tasks` gave: an article's sections as one, and no id twice."""
        names = set()
        for task_id, document in self.articles.joined((task.task_id, document) for task, document in tasks):
            if document.id in names:
                self.renamed.add(task_id)
                document = replace(document, id=f"{document.id}-task{task_id}")
            names.add(document.id)
            yield document

    def tasks(self) -> Iterator[tuple[ResolvedTask, Document]]:
        """Each task with its own document, which may be one section of an article."""
        chosen = self.selection
        with self.store.read() as session:
            edited = {} if chosen.as_of else activity.edited_texts(session, self.project.id)
            dismissed = dismissals.every(session, self.project.id)
        for task, document in self._resolved():
            if document is None:
                self.left_out[task.status].append(task.task_id)
                continue
            document = without_record(document)
            if task.status != GOLD:
                document = replace(document, meta={**document.meta, STATUS: task.status})
            if chosen.splits:
                document = replace(document, split=_split(document, chosen.splits))
            if chosen.split in (None, document.split):
                self._count(
                    task, document, dismissed, outdated=document.text != self._present_text(task, edited)
                )
                yield task, document
        if self.tally["spans"] and not self.tally["held"]:
            raise UserError(
                f"{self.format} has no place for any of the {plural(self.tally['spans'], 'span')} "
                "under this project's labels, so nothing was exported. Choose another format."
            )

    def notes(self) -> list[str]:
        notes = [self._left_out(reason) for reason in self.left_out if reason in INCLUDABLE] + self.doubts()
        notes += self.disputes()
        if self.unrelated:
            notes.append(
                f"{len(self.unrelated)} task(s) were annotated without some of the project's types of relation, "
                f"so they may lack relations that hold: {named(self.unrelated, cut=True)}"
            )
        if count := len(self.renamed):
            notes.append(
                f"{count} document(s) had the id of an earlier one, and got their task's added to it."
            )
        if count := self.tally["derived"]:
            outcome = (
                "They are left out." if self.selection.as_submitted else "--as-submitted leaves them out."
            )
            notes.append(f"Curaloop derived {count:,} concept id(s) from what curators submitted. {outcome}")
        if not self.tally["exported"]:
            as_of, split = self.selection.as_of, self.selection.split
            which = f" in its {split} split" if split else ""
            which += f" as of {as_of.astimezone():%Y-%m-%d %H:%M}" if as_of else ""
            notes.append(f"Project {self.project.studio_id} has no reviewed work to export{which}.")
        return notes + missing_work(self.store, self.project)

    def doubts(self) -> list[str]:
        """The notes on tasks that somebody has to open in Label Studio before the export is whole and right."""
        unreadable = [self._left_out(reason) for reason in self.left_out if reason not in INCLUDABLE]
        return unreadable + caveat_notes(self.caveats) + self.articles.notes()

    def disputes(self) -> list[str]:
        if not self.unsettled:
            return []
        rule = self.selection.rule or self.project.settings.gold_rule
        return [
            f"Curators differ on {len(self.unsettled)} task(s) that nobody has settled; "
            f"the rule {rule!r} chose: {named(self.unsettled, cut=True)}"
        ]

    def _left_out(self, reason: str) -> str:
        ids = self.left_out[reason]
        return f"Left out {len(ids)} task(s) {_LEFT_OUT[reason]}: {named(ids, cut=reason in INCLUDABLE)}"

    def _resolved(self) -> Iterator[tuple[ResolvedTask, Document | None]]:
        store, project, chosen = self.store, self.project, self.selection
        tasks = resolve(store, project, rule=chosen.rule, as_of=chosen.as_of, include=chosen.include)
        if not chosen.provenance:
            return ((task, self._as_asked(task).document) for task in tasks)
        names = pseudonyms(store, project)
        traced = with_corrections(store, project, tasks)
        return ((task, with_provenance(self._as_asked(task), found, names)) for task, found in traced)

    def _as_asked(self, task: ResolvedTask) -> ResolvedTask:
        chosen = self.selection
        if chosen.as_submitted:
            return as_submitted(self.project, task, rule=chosen.rule, include=chosen.include)
        return task

    def _count(
        self,
        task: ResolvedTask,
        document: Document,
        dismissed: Collection[tuple[int, str]],
        *,
        outdated: bool,
    ) -> None:
        self.tally.update(exported=1, spans=len(document.spans))
        whole = task.document or document
        if not self.tally["held"] or any(map(derived_ids, whole.spans)):
            spans = held(whole, self.format).spans
            self.tally.update(held=len(spans), derived=len(derivations(spans)))
        found = {
            "older text": outdated and task.status == GOLD,
            "slip": any(UNRESOLVED in span.provenance for span in document.spans),
            **line_caveats(task, document, dismissed),
        }
        for caveat in (*task.caveats, *filter(found.get, found)):
            self.caveats[caveat].append(task.task_id)
        if {type.name for type in self.project.schema.suggested_relations}.difference(
            document.relation_types or ()
        ):
            self.unrelated.append(task.task_id)
        if task.open and not any(opinion.ground_truth for opinion in task.opinions):
            self.unsettled.append(task.task_id)

    def _present_text(self, task: ResolvedTask, edited: Mapping[int, activity.ListedText]) -> str:
        """The text that Label Studio last listed or sent with an annotation, whichever came later."""
        listed, synced = edited.get(task.task_id), self.project.synced_at
        if listed and (listed.is_newest or (synced and synced >= task.history[-1].made_at)):
            return listed.text
        return next(revision.document.text for revision in reversed(task.history) if revision.document)


def _split(document: Document, shares: tuple[int, int, int]) -> str:
    """By the text alone, so no later work moves a document. Test starts with those that no model trains on."""
    _, dev, test = shares
    place = percentile(article_hash(document))
    return "test" if place < test else "dev" if place < test + dev else "train"
