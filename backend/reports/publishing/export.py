"""A project's corrected corpus."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time

from backend.domain.project_settings import GoldRule, ProjectSettings
from backend.domain.projects import Project
from backend.loop.corrections.gold import GOLD, Work, percentile, resolve
from backend.reports.publishing.provenance import pseudonyms, with_provenance
from backend.reports.snapshot import with_corrections
from backend.store import Store
from corpora import Document
from corpora.document import split_name, text_hash
from corpora.errors import UserError

INCLUDABLE = ("deleted", "skipped", "unreviewed")
_REASONS = {
    "deleted": "whose annotations were deleted (--include deleted adds them)",
    "skipped": "that were only skipped (--include skipped adds them)",
    "unreviewed": "whose predictions became annotations unreviewed (--include unreviewed adds them)",
    "unreadable": "whose annotations do not fit the text or the label config; open and submit them again",
}
_NAMED = 10


@dataclass(frozen=True, slots=True)
class Selection:
    """What to export. `splits` are the train, dev and test percentages."""

    include: Collection[str] = ()
    rule: GoldRule | None = None
    as_of: datetime | None = None
    splits: tuple[int, int, int] | None = None
    split: str | None = None
    provenance: bool = False

    @classmethod
    def typed(
        cls,
        *,
        include: Collection[str] = (),
        rule: str | None = None,
        splits: str | None = None,
        split: str | None = None,
        as_of: str | None = None,
        provenance: bool = False,
    ) -> "Selection":
        """From what a user typed. Asking for one split implies the usual shares."""
        kinds = {kind.strip().lower() for listed in include for kind in listed.split(",")}
        if unknown := kinds - set(INCLUDABLE):
            raise UserError(f"Only {', '.join(INCLUDABLE)} work can be included, not {min(unknown)!r}.")
        return cls(
            include=kinds,
            rule=ProjectSettings.checked({"gold_rule": rule}).gold_rule if rule else None,
            splits=_parse_splits(splits or "70/15/15") if splits or split else None,
            split=split_name(split) if split else None,
            as_of=_parse_time(as_of) if as_of and as_of.strip() else None,
            provenance=provenance,
        )


@dataclass(slots=True)
class Export:
    """Iterate over `documents` once; `notes` then says what was left out and why."""

    store: Store
    project: Project
    selection: Selection = field(default_factory=Selection)
    left_out: dict[str, list[int]] = field(default_factory=dict)
    tally: Counter[str] = field(default_factory=Counter)

    def documents(self) -> Iterator[Document]:
        return (document for _, document in self.works())

    def works(self) -> Iterator[tuple[Work, Document]]:
        chosen, names = self.selection, set()
        for work, document in self._resolved():
            if document is None:
                self.left_out.setdefault(work.status, []).append(work.task_id)
                continue
            if document.id in names:
                self.tally["renamed"] += 1
                document = replace(document, id=f"{document.id}-task{work.task_id}")
            names.add(document.id)
            if work.status != GOLD:
                document = replace(document, meta={**document.meta, "curaloop_status": work.status})
            if chosen.splits:
                document = replace(document, split=_split(document, chosen.splits))
            if chosen.split in (None, document.split):
                self.tally["exported"] += 1
                decided = work.adjudication or any(opinion.ground_truth for opinion in work.opinions)
                self.tally["unsettled"] += work.disputed and not decided
                yield work, document

    def notes(self) -> list[str]:
        notes = [
            f"Left out {len(ids)} task(s) {_REASONS[reason]}: "
            + ", ".join(map(str, ids[:_NAMED]))
            + (", ..." if len(ids) > _NAMED else ".")
            for reason, ids in self.left_out.items()
        ]
        if count := self.tally["unsettled"]:
            rule = self.selection.rule or self.project.settings.gold_rule
            notes.append(
                f"Curators differ on {count} task(s) that nobody has settled; the rule {rule!r} chose."
            )
        if count := self.tally["renamed"]:
            notes.append(
                f"{count} document(s) had the id of an earlier one, and got their task's added to it."
            )
        if not self.tally["exported"]:
            as_of, split = self.selection.as_of, self.selection.split
            which = f" in its {split} split" if split else ""
            which += f" as of {as_of.astimezone():%Y-%m-%d %H:%M}" if as_of else ""
            notes.append(f"Project {self.project.studio_id} has no reviewed work to export{which}.")
        return notes

    def _resolved(self) -> Iterator[tuple[Work, Document | None]]:
        store, project, chosen = self.store, self.project, self.selection
        works = resolve(store, project, rule=chosen.rule, as_of=chosen.as_of, include=chosen.include)
        if not chosen.provenance:
            return ((work, work.document) for work in works)
        names = pseudonyms(store, project)
        return ((w, with_provenance(w, found, names)) for w, found in with_corrections(store, project, works))


def _parse_time(typed: str) -> datetime:
    """A date alone means the end of that day. Without a zone, this machine's is meant."""
    spelled = re.sub(
        r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", typed.strip().upper()
    )
    try:
        if re.fullmatch(r"[\d-]{8,10}", spelled):
            return datetime.combine(date.fromisoformat(spelled), time.max).astimezone(UTC)
        return datetime.fromisoformat(spelled).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(
            f"Give a date with the year first, as 2025-03-31 or 2025-03-31T17:00, not {typed!r}."
        ) from None


def _parse_splits(typed: str) -> tuple[int, int, int]:
    found = re.fullmatch(r"\s*(\d+)\s*[/,:]\s*(\d+)\s*[/,:]\s*(\d+)\s*", typed)
    if found is None or sum(map(int, found.groups())) != 100:
        raise UserError(
            f"Give train, dev and test percentages that add up to 100, as 70/15/15, not {typed!r}."
        )
    return int(found[1]), int(found[2]), int(found[3])


def _split(document: Document, shares: tuple[int, int, int]) -> str:
    """By the text alone, so no later work moves a document. Test starts with those that no model trains on."""
    _, dev, test = shares
    place = percentile(text_hash(document.text))
    return "test" if place < test else "dev" if place < test + dev else "train"
