"""What a pool needs next, and running the network over one shard of it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from backend.domain.digests import digest
from backend.domain.learning.pools import Pool, Shortlisted
from backend.domain.projects import Project
from backend.domain.tasks import CachedPrediction
from backend.loop.pool.ranking import rank
from backend.loop.pool.shortlist import is_outdated
from backend.loop.pool.words import OPENING
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.versions.models import serving_settings
from backend.store import Store
from backend.store.pool import documents, pools, scores
from corpora import Document

# Past this many, a document is scored only when it reaches the shortlist.
MOST_SCORED_AHEAD = 100_000
_SHORTLIST_SHARD = 100
# More than there will be workers.
_SHARDS_OFFERED = 64


@dataclass(frozen=True, slots=True)
class Needs:
    """`unscored` are the next shards that no model has seen."""

    pool: Pool
    shortlist: list[Shortlisted]
    redraw: bool
    unscored: list[range]

    @property
    def stale(self) -> dict[int, list[int]]:
        """The listed documents that the present model has not scored, in shards that all workers agree on."""
        shards = defaultdict(list)
        for listed in self.shortlist:
            if listed.rank is None:
                shards[listed.place // _SHORTLIST_SHARD].append(listed.number)
        return shards


def needs(store: Store, project: Project) -> Needs:
    """No model is loaded for this."""
    with store.read() as session:
        pool = pools.get(session, project.id)
        shortlist = scores.shortlist(session, project.id, scorer(serving_settings(session, project)))
        limit = _SHARDS_OFFERED if pool.scored < MOST_SCORED_AHEAD else 0
        unscored = documents.shards(session, project.id, unscored=True, limit=limit)
    redraw = is_outdated(project, pool, left=len(shortlist), is_being_scored=bool(unscored))
    return Needs(pool, shortlist, redraw, unscored)


def rescore(suggester: SuggestionService, project: Project, numbers: Collection[int]) -> None:
    """Score those of the documents that the present model has not."""
    store = suggester.store
    with store.read() as session:
        present = scorer(serving_settings(session, project))
        scorers = scores.scorers(session, project.id, numbers)
        found = documents.find(session, project.id, [n for n in numbers if scorers.get(n) != present])
    pipeline = suggester.pipeline(project)
    # An article is judged by its opening, so that it costs, and counts, no more than a long abstract.
    openings, settings = [Document(document.text[:OPENING]) for document in found.values()], pipeline.settings
    ranks = {
        number: rank_of(settings, opening, prediction)
        for number, opening, prediction in zip(found, openings, pipeline.start(openings), strict=True)
    }
    with store.write() as session:
        pools.get(session, project.id, lock=True)
        scores.keep(session, project.id, ranks, present)


def score_shard(suggester: SuggestionService, project: Project, shard: range) -> None:
    """Score those of its documents that no model has."""
    store = suggester.store
    with store.read() as session:
        scored = scores.scorers(session, project.id, shard)
    rescore(suggester, project, [number for number in shard if number not in scored])
    with store.write() as session:
        pools.get(session, project.id, lock=True)
        documents.mark_scored(session, project.id, shard)


def rank_of(settings: ServingSettings, opening: Document, prediction: CachedPrediction) -> float:
    return rank(opening.text, prediction, settings.strategy, settings.favoured)


def scorer(settings: ServingSettings) -> str:
    return digest([settings.version, dict(settings.heads), settings.strategy, settings.favoured])
