"""A project's facts as a user asks for them, and what a reader of them should be told."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import floor

from backend.domain.gold.fact_index import FactFilter
from backend.domain.projects import Project
from backend.loop.checking.answers import without_refuted
from backend.loop.checking.estimates import promised
from backend.loop.fact_index import reading
from backend.loop.pool import tagging
from backend.reports.counting import plural
from backend.reports.coverage import missing_work
from backend.reports.facts.precision import precision_report
from backend.reports.publishing.export import Export
from backend.store import Store
from corpora.errors import UserError
from corpora.facts import Fact

_CURATED = FactFilter(source="curated")


@dataclass(slots=True)
class ProjectFacts:
    """Iterate over it once. `basis` then says what a `precision` rests on, and `warnings` what the table lacks."""

    store: Store
    project: Project
    pool: bool = False
    min_score: float = 0
    precision: float | None = None
    basis: str = ""
    warnings: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Fact]:
        store, project = self.store, self.project
        self.warnings += _doubts(store, project)
        if not self.pool and self.precision is None:
            yield from reading.facts(store, project, _CURATED)
            return
        if (status := tagging.status(store, project)) is None:
            raise UserError(
                f"The pool has not been tagged. Run `curaloop pool tag --project {project.studio_id}`."
            )
        self.warnings += status.notes
        wanted = (
            FactFilter(min_score=self.min_score) if self.precision is None else self._precise(self.precision)
        )
        yield from without_refuted(store, project, reading.facts(store, project, wanted))
        if (
            self.precision is not None
            and (later := tagging.status(store, project))
            and later.key != status.key
        ):
            raise UserError("The pool's facts changed while they were read, so their precision is not known.")

    def _precise(self, precision: float) -> FactFilter:
        report, settings = precision_report(self.store, self.project), self.store.settings
        page = f"{settings.browser_url or settings.public_url}/projects/{self.project.studio_id}/check"
        if not report.estimates:
            cause = report.obstacle or f"Have a curator check some of the pool's present facts, at {page}."
            raise UserError(f"The precision is not known. {cause} {report.staleness}".strip())
        allowed = [estimate for estimate in report.estimates if estimate.threshold >= self.min_score]
        if not allowed:
            raise UserError(f"The check covers no threshold from {self.min_score:g} up. Lower --min-score.")
        if chosen := promised(allowed, precision):
            self.basis = (
                f"The precision of the {plural(chosen.facts, 'predicted fact')} with a score of {chosen.threshold:g} "
                f"or more is at least {_percent(chosen.low)}, with 95% confidence, by "
                f"{plural(chosen.answers, 'answer')} about {report.version}."
            )
            return FactFilter(min_score=chosen.threshold)
        best = max(allowed, key=lambda estimate: estimate.low)
        could = (
            any(own.high >= precision and own.threshold in report.more for own in allowed) or report.lacking
        )
        self.warnings.append(
            f"No predicted facts are known to have a precision of {precision:g}, so the table has only curated ones. "
            f"The best lower end is {_percent(best.low)}, for scores of {best.threshold:g} or more."
            + f" More answers, at {page}, may raise it."
            * bool(could)
        )
        return _CURATED


def _doubts(store: Store, project: Project) -> list[str]:
    """The curated facts are those of the export, and so is what may be wrong with them."""
    export = Export(store, project)
    deque(export.documents(), maxlen=0)
    return [*export.doubts(), *export.disputes(), *missing_work(store, project)]


def _percent(low: float) -> str:
    """A lower end is never rounded up."""
    return f"{floor(round(1000 * low, 6)) / 10:g}%"
