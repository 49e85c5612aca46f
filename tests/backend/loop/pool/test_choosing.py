import pytest

from backend.domain.learning.pools import Draw, Pool, Shortlisted
from backend.jobs.leases import holding
from backend.loop.pool import adding, queueing, scoring, shortlist
from backend.loop.pool.ranking import rank
from backend.loop.pool.relevance import learn
from backend.loop.pool.words import pack, unpack
from backend.loop.suggesters.pipeline import Pipeline
from backend.store import leases
from corpora import Document
from tests.backend.pools import Killed, about
from tests.backend.requests import CONFIG


@pytest.fixture
def config():
    return CONFIG


@pytest.fixture
def tagged(monkeypatch):
    """Fills with each text that goes through the network."""
    texts, start = [], Pipeline.start

    def counted(self, documents):
        texts.extend(document.text for document in documents)
        return start(self, documents)

    monkeypatch.setattr(Pipeline, "start", counted)
    return texts


@pytest.fixture
def small_lists(monkeypatch):
    monkeypatch.setattr(shortlist, "_LENGTH", 10)
    monkeypatch.setattr(shortlist, "_LEAST_LENGTH", 10)
    monkeypatch.setattr(adding, "SHARD", 10)


def words(documents):
    return unpack(pack(document.text for document in documents))


@pytest.mark.postgresql
def test_a_subject_is_found_by_its_words_without_scoring_the_pool(pool, small_lists, tagged, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_SCORED_AHEAD", 0)
    for document in about("gout", 4):
        pool.studio.annotate(document.text)
    pool.add([*about("rash", 600), *about("gout", 8, start=4), *about("flu", 600)])
    pool.work()
    assert pool.subjects == ["gout"] * 5
    assert len(tagged) == 10


def test_a_skip_counts_against_its_subject(pool, small_lists):
    for document in about("rash", 3):
        pool.studio.skip(pool.studio.add(document.text))
    pool.add([*about("rash", 15, start=3), *about("gout", 15)])
    pool.work()
    assert pool.subjects == ["gout"] * 5


def test_a_random_order_ignores_relevance(pool, small_lists):
    for document in about("gout", 4):
        pool.studio.annotate(document.text)
    pool.set(strategy="random")
    pool.add([*about("rash", 30), *about("gout", 5, start=4)])
    pool.work()
    assert pool.subjects.count("rash") >= 3


def test_a_pool_that_is_like_its_finished_tasks_is_not_narrowed():
    every = about("gout", 200)
    assert learn(words(every[:30]), words([]), words(every[30:])) is None
    assert learn(words(every[:30]), words([]), words(every[30:100] + about("rash", 70))) is not None


def test_the_relevant_documents_are_queued_by_the_projects_strategy(pool):
    every = about("gout", 12)
    pool.add(every)
    pool.work()
    pipeline = pool.suggester.pipeline(pool.project.stored)
    found = zip(every, pipeline.start(every), strict=True)
    ranks = {d.id: rank(d.text, prediction, pipeline.settings.strategy) for d, prediction in found}
    assert len(set(ranks.values())) > 6
    assert [ranks[id] for id in pool.ids] == pytest.approx(sorted(ranks.values())[:5], abs=1e-4)


def test_near_copies_wait_until_nothing_else_is_left(pool):
    long = " ".join(document.text for document in about("gout", 5))
    copies = [Document(f"{long} Copy {n}.", id=f"copy-{n}") for n in range(5)]
    pool.add(copies + [Document(word, id=f"other-{word}") for word in ("The", "And", "Of", "In")])
    pool.work()
    assert pool.subjects.count("copy") == 1


def test_a_change_of_model_rescores_the_shortlist_and_nothing_else(pool, small_lists, tagged):
    pool.add(about("gout", 40))
    pool.score()
    assert pool.status.scored == len(tagged) == 40
    pool.set(label_map={"Chemical": "Disease"})
    pool.top_up()
    assert pool.ids == []
    pool.work()
    assert (len(tagged), len(pool.ids), pool.status.scored) == (50, 5, 40)


def test_the_queue_is_filled_before_the_rest_is_scored_and_that_waits_for_a_training(pool, small_lists):
    pool.add(about("gout", 30))
    with holding(pool.store, leases.training(pool.project.stored.id)):
        pool.work()
    assert (pool.status.scored, len(pool.ids)) == (10, 5)


def test_a_killed_worker_costs_one_shard_and_others_pass_over_a_shard_that_is_held(
    pool, small_lists, tagged, monkeypatch
):
    pool.set(queue=0)
    pool.add(about("gout", 40))
    with holding(pool.store, f"pool:{pool.project.stored.id}:shard:10"):
        pool.score()
    before = pool.status.scored
    assert 30 <= before < 40

    def killed(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(scoring.scores, "keep", killed)
        pool.score()
    pool.restart()
    pool.score()
    assert (pool.status.scored, len(tagged)) == (40, 40 + 40 - before)


def test_one_job_waits_in_the_queue_while_there_is_work(pool):
    huey = pool.jobs.huey
    pool.add(about("gout", 3))
    pool.jobs.schedule()
    pool.jobs.schedule()
    assert huey.pending_count() == 1
    while job := huey.dequeue():
        huey.execute(job)
    pool.jobs.schedule()
    assert (pool.status.scored, huey.pending_count()) == (3, 0)


@pytest.mark.parametrize(("relevant", "first"), [(None, 99), (90_000, 99), (100, 0)])
def test_only_for_a_rare_subject_does_the_most_relevant_come_before_the_most_doubted(relevant, first):
    listed = [Shortlisted(place, place, True, rank=1 - place / 100) for place in range(100)]
    draw = Draw(100_000, 0, 0, 25, 50, True, len(listed), relevant)
    assert queueing._in_order(scoring.Needs(Pool(draw=draw), listed, False, []))[0] == first
