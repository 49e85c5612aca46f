"""Tagging a whole pool, a shard at a time, for its facts.

A tagging keeps the model that it began with, also for papers that arrive later, so that its facts are one model's
and a promotion costs neither the work nor a check of its precision. It begins again by itself only if its facts no
longer fit the project's labels and types, or its model is gone.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.gold.fact_index import HeldFact
from backend.domain.learning.pools import Tagging
from backend.domain.learning.versions import NO_MODEL
from backend.domain.projects import Project
from backend.domain.sections import section_of
from backend.loop.articles.cutting import as_tasks
from backend.loop.fact_index import standing
from backend.loop.fact_index.curated import names_of
from backend.loop.pool import scoring
from backend.loop.pool.papers import as_task
from backend.loop.pool.words import OPENING
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.lineage import serving_version
from backend.loop.versions.starters import present_name
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store, projects
from backend.store.fact_index import facts
from backend.store.mending import guidelines
from backend.store.pool import documents, pools, scores
from backend.store.training import registry
from corpora import Document
from corpora.errors import UserError
from corpora.facts import GAP, Names, facts_of
from corpora.files.document_ids import required_id
from corpora.variants import with_variant_attributes

# More than there will be workers.
_SHARDS_OFFERED = 64
_GUIDING = {"threshold", "species", "priority", "no_memory", "language", "cut_at"}


@dataclass(frozen=True, slots=True)
class TaggingStatus:
    """`key` changes whenever the predicted facts may have. `changes` say what tagging again would take in."""

    version: str
    key: str
    documents: int
    tagged: int
    is_stopped: bool
    changes: tuple[str, ...]

    @property
    def is_complete(self) -> bool:
        return self.tagged == self.documents

    @property
    def notes(self) -> list[str]:
        """What a reader of the predicted facts should be told."""
        done = f"Only {self.tagged:,} of the pool's {self.documents:,} documents are tagged by {self.version}"
        partial = f"{done}, since the tagging was stopped." if self.is_stopped else f"{done} so far."
        return [*[partial] * (not self.is_complete), *self.changes]


def request(store: Store, project: Project, *, again: bool = False) -> None:
    """Have the pool tagged by the serving model. A tagging that nothing has outdated goes on where it is."""
    if not project.labels:
        raise UserError(f"Project {project.studio_id} has no labels yet. Run `curaloop connect` first.")
    if project.schema.relation_types and not project.settings.relations:
        raise UserError(
            "The project's facts are relations, and suggesting those is off. Set `--relations on`."
        )
    guidance = _guidance(store, project)
    with store.write() as session:
        pool = pools.get(session, project.id, lock=True)
        if not pool.documents:
            raise UserError("The pool is empty. `curaloop pool add` fills it.")
        if pool.tagging and not again and not any(_changes(session, project, pool.tagging, guidance)):
            pools.change(session, project.id, tagging=replace(pool.tagging, stopped=False))
        else:
            _begin(session, project, pool.tagging, guidance)


def stop(store: Store, project: Project) -> None:
    """The facts so far stay, and new papers get none."""
    with store.write() as session:
        if (tagging := pools.get(session, project.id, lock=True).tagging) is None:
            raise UserError(f"The pool of project {project.studio_id} is not being tagged.")
        pools.change(session, project.id, tagging=replace(tagging, stopped=True))


def status(store: Store, project: Project) -> TaggingStatus | None:
    """None if the pool has never been tagged."""
    with store.read() as session:
        if (tagging := pools.get(session, project.id).tagging) is None:
            return None
        counts = documents.count_by_round(session, project.id)
        changes = tuple(_changes(session, project, tagging, _guidance(store, project)))
    key = digest([tagging.version, tagging.began, tagging.changes, sum(counts.values())])
    tagged = counts.get(tagging.round, 0)
    return TaggingStatus(tagging.version, key, sum(counts.values()), tagged, tagging.stopped, changes)


def due(store: Store, project: Project) -> list[range]:
    """The next shards to tag. No model is loaded for this."""
    with store.read() as session:
        tagging = pools.get(session, project.id).tagging
        if tagging is None or tagging.stopped or not project.labels:
            return []
        shards = documents.untagged(session, project.id, tagging.round, limit=_SHARDS_OFFERED)
        if tagging.shape == _shape(project) and not (shards and _is_gone(session, tagging.version)):
            return shards
    guidance = _guidance(store, project)
    with store.write() as session:
        is_same = pools.get(session, project.id, lock=True).tagging == tagging
        if not is_same or _shape(projects.get(session, project.id)) != _shape(project):
            return []
        _begin(session, project, tagging, guidance)
        return documents.untagged(session, project.id, tagging.round + 1, limit=_SHARDS_OFFERED)


def tag_shard(suggester: SuggestionService, project: Project, shard: range) -> None:
    """Its facts and the note that it is tagged are committed together, so a kill loses and doubles nothing."""
    store = suggester.store
    with store.read() as session:
        tagging, state = pools.get(session, project.id).tagging, documents.state(session, project.id, shard)
        if (
            tagging is None
            or state is None
            or state.round == tagging.round
            or tagging.shape != _shape(project)
        ):
            return
        pooled = documents.find(session, project.id, shard)
    pipeline = _pipeline(suggester, project, tagging.version)
    names = names_of(project, project_vocabularies(store, project))
    parts = [(number, part) for number, document in pooled.items() for part in _parts(project, document)]
    papers = {number: standing.paper_of(as_task(project, document)) for number, document in pooled.items()}
    found, ranks = {number: list[HeldFact]() for number in shard}, {}
    started = list(pipeline.start(part for _, part in parts))
    finished = pipeline.finish_each((part for _, part in parts), started)
    for (number, part), cached, tagged in zip(parts, started, finished, strict=True):
        found[number] += _facts(project, tagged, papers[number], names)
        if len(part.text) == len(pooled[number].text) <= OPENING:  # Scoring need not run the network again.
            ranks[number] = scoring.rank_of(pipeline.settings, part, cached)
    with store.write() as session:
        present = pools.get(session, project.id, lock=True).tagging
        if (
            not present
            or present.round != tagging.round
            or documents.state(session, project.id, shard) != state
        ):
            return
        unscored = ranks.keys() - scores.scorers(session, project.id, ranks)
        scores.keep(session, project.id, {n: ranks[n] for n in unscored}, scoring.scorer(pipeline.settings))
        documents.mark_tagged(session, project.id, shard, tagging.round)
        pools.change(session, project.id, tagging=replace(present, changes=present.changes + 1))
        projects.lock(session, project.id)
        standing.put(session, project.id, found, facts.papers_of(session, project.id, shard), predicted=True)


def forget_shard(session: Session, project_id: int, shard: range) -> None:
    """Remove its predicted facts. The caller holds the pool's lock."""
    if tagging := pools.get(session, project_id).tagging:
        pools.change(session, project_id, tagging=replace(tagging, changes=tagging.changes + 1))
        projects.lock(session, project_id)
        standing.remove_predicted(session, project_id, shard)


def _begin(session: Session, project: Project, earlier: Tagging | None, guidance: str) -> None:
    """The earlier facts of a shard stay until its turn comes."""
    version, round = serving_version(session, project), earlier.round + 1 if earlier else 1
    pools.change(
        session, project.id, tagging=Tagging(round, now().isoformat(), version, _shape(project), guidance)
    )


def _changes(session: Session, project: Project, tagging: Tagging, guidance: str) -> Iterator[str]:
    if (serving := serving_version(session, project)) != tagging.version:
        yield f"The pool's facts are those of {tagging.version}, and {serving} serves now."
    if tagging.shape != _shape(project):
        yield "The labels or types of relation have changed since the pool was tagged."
    elif tagging.guidance != guidance:
        yield "The guidelines, vocabularies or settings have changed since the tagging began."


def _shape(project: Project) -> str:
    """Of all that says what a fact is called."""
    schema, settings = project.schema, project.settings
    rules = {type: asdict(rule) for type, rule in schema.relation_rules.items()}
    names = [sorted(own.name for own in some) for some in (schema.labels, schema.relation_types)]
    return digest([names, rules, sorted(schema.choices), settings.label_map, settings.id_field])


def _guidance(store: Store, project: Project) -> str:
    """Of what the lead has laid down besides. Term memory is left out, since every submission changes it."""
    vocabularies = project_vocabularies(store, project).key
    with store.read() as session:
        rules = sorted(digest(one.rule.to_json()) for one in guidelines.standing(session, project.id))
    return digest([vocabularies, rules, project.settings.model_dump(include=_GUIDING)])


def _is_gone(session: Session, version: str) -> bool:
    return present_name(version) != version or bool(registry.unusable(session, [version]))


def _pipeline(suggester: SuggestionService, project: Project, version: str) -> Pipeline:
    serving = suggester.pipeline(project)
    if serving.settings.version == version:
        return serving
    tagger = None if version == NO_MODEL else suggester.models.open(version)
    return replace(pipeline_for(suggester.store, project, version, tagger), memory=serving.memory)


def _parts(project: Project, pooled: Document) -> list[Document]:
    """As curators would be shown it."""
    named = replace(pooled, id=required_id(as_task(project, pooled)), choices=project.schema.choices)
    return as_tasks(named, project.settings.cut_at)


def _facts(project: Project, tagged: Document, paper: int, names: Names) -> Iterator[HeldFact]:
    start = section.start if (section := section_of(tagged)) else 0
    concepts = not project.schema.relation_types
    for fact in facts_of(with_variant_attributes(tagged), concepts=concepts, source="predicted", names=names):
        opening = fact.evidence.partition(GAP)[0]
        yield HeldFact(paper, start + max(0, tagged.text.find(opening)), fact)
