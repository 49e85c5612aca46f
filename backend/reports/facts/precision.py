"""How far the pool's predicted facts can be trusted, by the curators' answers about a sample of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from backend.domain.projects import Project
from backend.loop.checking.estimates import Band, Estimate, answers_to_narrow, estimates
from backend.loop.checking.sample import sample_of
from backend.reports.counting import plural
from backend.store import Store


@dataclass(frozen=True, slots=True)
class PrecisionReport:
    """Of the present tagging alone. `more` says how many further answers would narrow each threshold's interval.

    `curators` has everybody's number of answers, of which `earlier` are about other taggings and do not count now.
    """

    version: str
    obstacle: str
    estimates: Sequence[Estimate]
    more: Mapping[float, int]
    answers: int
    unsure: int
    # The answers that are needed before every threshold has an estimate.
    lacking: int
    earlier: int
    curators: Mapping[str, int]

    @property
    def staleness(self) -> str:
        if not self.earlier:
            return ""
        return (
            f"The estimate leaves out {plural(self.earlier, 'answer')} about an earlier model or pool. "
            "Such an answer counts again if the new sample comes to its fact."
        )


def precision_report(store: Store, project: Project) -> PrecisionReport:
    sample = sample_of(store, project)
    bands, status = sample.bands, sample.status
    found, more = _estimated(tuple(bands))
    return PrecisionReport(
        version=status.version if status else "",
        obstacle=sample.obstacle,
        estimates=found,
        more=more,
        answers=sum(band.answers for band in bands),
        unsure=round(sum(band.unsure for band in bands)),
        lacking=sum(not band.answers for band in bands),
        earlier=sum(not status or own.tagging != status.key for own in {*sample.answers} - {*sample.counted}),
        curators=dict(Counter(answer.curator for answer in sample.answers).most_common()),
    )


@lru_cache(maxsize=32)
def _estimated(bands: tuple[Band, ...]) -> tuple[Sequence[Estimate], Mapping[float, int]]:
    return estimates(bands), answers_to_narrow(bands)
