from dataclasses import replace

import pytest

from backend.domain.gold.fact_index import FactFilter
from backend.loop import projects
from backend.loop.fact_index import reading
from backend.loop.memory import rulings
from backend.loop.pool import adding, tagging
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.versions.lineage import serving_version
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up
from backend.store.fact_index import facts
from backend.store.tables import Base
from corpora import Document
from corpora.errors import UserError
from model.card import starter_version
from tests.backend.articles import CUT_AT, PARTS, article
from tests.backend.lines import config_relating
from tests.backend.pools import Killed, about
from tests.backend.requests import config_with
from tests.backend.tagged import PAPERS, Tagged
from tests.backend.trainings import skip_learning, train

PREDICTED = [
    ("1", "aspirin", "asthma", "predicted"),
    ("2", "aspirin", "asthma", "predicted"),
    ("2", "heparin", "gout", "predicted"),
]
LATER = Document("Heparin caused gout again.", id="4")


@pytest.fixture
def pool(project, suggester, monkeypatch):
    monkeypatch.setattr(adding, "SHARD", 2)
    return Tagged(project, suggester, monkeypatch)


def fact_rows(store):
    tables = [table for table in Base.metadata.sorted_tables if table.name.startswith("fact")]
    with store.read() as session:
        return {table.name: session.execute(table.select()).all() for table in tables}


@pytest.mark.postgresql
def test_curators_work_replaces_the_prediction_for_as_long_as_it_stands(pool):
    pool.tag(*PAPERS)
    assert pool.facts() == PREDICTED
    assert (pool.tagging.tagged, pool.tagging.notes, pool.status.scored) == (3, [], 3)
    pool.work()
    task, key = pool.task_with("Heparin"), pool.tagging.key
    first = pool.curate(task, ("Heparin", "asthma"), text="Heparin caused, as retyped here, asthma.")
    assert pool.facts() == [("2", "heparin", "asthma", "curated"), PREDICTED[0]]
    assert reading.count_bands(pool.store, pool.project.stored, (0, 0.9, 1)) == [0, 1]
    pool.curate(task, id=first, action="ANNOTATION_UPDATED")
    assert pool.facts() == PREDICTED[:1]
    pool.project.delete(first)
    assert (pool.facts(), pool.tagging.key) == (PREDICTED, key)


def test_other_paper_that_gets_a_tasks_id_after_a_restore_replaces_nothing(pool):
    empty = pool.studio.back_up()
    pool.tag(*PAPERS)
    pool.work()
    task = pool.task_with("Heparin")
    pool.studio.restore(empty)
    pool.studio.held["tasks"][task] = {"data": {"text": "Another paper.", "id": "9"}}
    pool.curate(task)
    assert pool.facts() == PREDICTED


def test_work_that_was_done_before_the_tagging_replaces_it_too(pool):
    pool.add(PAPERS)
    pool.work()
    pool.curate(pool.task_with("ten patients"))
    pool.studio.skip(pool.task_with("Heparin"))
    pool.tag()
    assert pool.facts() == PREDICTED[1:]


def test_only_the_sections_that_are_done_are_replaced_and_an_article_counts_once(pool):
    parts = [
        *PARTS[:3],
        ("paragraph", "Methods", "Heparin caused gout, and aspirin caused asthma."),
        *PARTS[5:],
    ]
    pool.set(cut_at=CUT_AT)
    pool.tag(article(parts))
    assert sorted(pool.facts()) == [("101", *row[1:]) for row in PREDICTED[1:]]
    pool.work()
    pool.curate(pool.task_with("Heparin"))
    assert pool.facts() == [("101", "aspirin", "asthma", "predicted")]
    pool.curate(pool.task_with("Heparin"), ("aspirin", "asthma"))
    assert pool.facts() == [("101", "aspirin", "asthma", "curated")]
    pool.curate(pool.task_with("more pain"), ("aspirin", "asthma"))
    assert pool.facts() == [("101", "aspirin", "asthma", "curated")]


def test_full_text_is_tagged_in_place_of_its_abstract_and_a_curated_abstract_covers_its_opening(pool):
    def paper(id, *body):
        parts = [("title", "", f"Ward {id}."), ("abstract", "", "Aspirin caused asthma."), *body]
        return replace(article(parts, id=id), meta={"pmcid": f"PMC{id}", "full_text": bool(body)})

    body = "paragraph", "Results", "Heparin caused gout."
    pool.tag(paper("1"))
    pool.work()
    pool.curate(pool.task_with("Ward 1"))
    pool.tag(paper("2"))
    pool.add([paper("1", body), paper("2", body)])
    pool.score()
    assert pool.facts() == [*PREDICTED[1:], ("1", "heparin", "gout", "predicted")]


@pytest.mark.postgresql
def test_new_papers_gain_facts_and_removed_ones_leave_nothing_behind(pool):
    pool.tag(*PAPERS)
    keys = [pool.tagging.key]
    pool.add([LATER], source="later")
    assert pool.tagging.notes == [
        f"Only 3 of the pool's 4 documents are tagged by {starter_version()} so far."
    ]
    pool.score()
    assert pool.facts() == [*PREDICTED, ("4", "heparin", "gout", "predicted")]
    keys.append(pool.tagging.key)
    adding.clear(pool.store, pool.project.stored, "later")
    assert pool.facts() == PREDICTED
    assert len({*keys, pool.tagging.key}) == 3
    adding.clear(pool.store, pool.project.stored)
    left = fact_rows(pool.store)
    assert not any(row.facts for row in left.pop("fact_totals"))
    assert not any(left.values())


@pytest.mark.postgresql
def test_facts_are_backed_up_and_go_with_their_project(pool, tmp_path):
    pool.tag(*PAPERS)
    back_up(pool.store, tmp_path / "backup")
    with Store(Settings(home=tmp_path / "backup", database_url=None)) as copy:
        assert tagging.status(copy, projects.find(copy, 1)) == pool.tagging
        assert len(reading.draw(copy, projects.find(copy, 1), 0, 1, 9)) == 3
    projects.purge(pool.store, 1)
    assert not any(fact_rows(pool.store).values())


def test_kill_within_a_shards_transaction_loses_and_doubles_nothing(pool, monkeypatch):
    def change_and_die(*arguments, change=facts.change):
        change(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(facts, "change", change_and_die)
        pool.tag(*PAPERS)
    assert (pool.facts(), pool.tagging.tagged) == ([], 0)
    pool.restart()
    pool.score()
    tagging.tag_shard(pool.suggester, pool.project.stored, range(2))
    assert pool.facts() == PREDICTED


@pytest.mark.parametrize("change", ["cleared", "begun again"])
def test_shard_that_is_outdated_while_it_is_tagged_is_not_stored(pool, monkeypatch, change):
    def start(self, documents, start=Pipeline.start):
        if change == "cleared":
            adding.clear(pool.store, pool.project.stored)
        else:
            tagging.request(pool.store, pool.project.stored, again=True)
        return start(self, documents)

    pool.add(PAPERS)
    tagging.request(pool.store, pool.project.stored)
    monkeypatch.setattr(Pipeline, "start", start)
    tagging.tag_shard(pool.suggester, pool.project.stored, range(2))
    assert (pool.facts(), pool.tagging.tagged) == ([], 0)


def test_tagging_keeps_its_model_through_a_promotion_until_it_is_asked_for_again(pool, starter, monkeypatch):
    pool.tag(*PAPERS)
    skip_learning(monkeypatch, starter)
    pool.project.annotate("She had gout.", ("gout", "Disease"))
    train(pool.project)
    with pool.store.read() as session:
        promoted = serving_version(session, pool.project.stored)
    pool.add([LATER])
    pool.score()
    before = pool.tagging
    assert before.notes == [f"The pool's facts are those of {starter_version()}, and {promoted} serves now."]
    pool.tag()
    assert (pool.tagging.version, pool.tagging.notes, len(pool.facts())) == (promoted, [], 4)
    assert pool.tagging.key != before.key


def test_new_guideline_is_announced_and_taken_in_by_tagging_again(pool):
    pool.tag(*PAPERS)
    before = pool.tagging
    pool.tag()
    assert pool.tagging == before
    rulings.block(pool.store, pool.project.stored, "gout")
    assert "guidelines" in pool.tagging.notes[0]
    pool.tag()
    assert (pool.facts(), pool.tagging.notes) == (PREDICTED[:2], [])


def test_renamed_type_and_a_config_without_relations_are_followed_unasked(pool):
    def kinds(config, **settings):
        pool.project.config = config
        pool.project.setup()
        pool.set(**settings)
        pool.score()
        found = reading.facts(pool.store, pool.project.stored, FactFilter("predicted"))
        return {(fact.first_label, fact.type) for fact in found}

    pool.tag(*PAPERS)
    pool.work()
    pool.curate(pool.task_with("ten patients"), ("Aspirin", "asthma"))
    renamed = config_relating("causes", labels=("Disease", "Drug"))
    assert kinds(renamed, rename=["CID=causes", "Chemical=Drug"]) == {("Drug", "causes")}
    assert kinds(config_with("Disease")) == {("Disease", "")}


def test_stopped_tagging_takes_in_no_papers_and_goes_on_when_asked(pool):
    pool.tag(*PAPERS)
    tagging.stop(pool.store, pool.project.stored)
    pool.add([LATER])
    pool.score()
    assert pool.facts() == PREDICTED
    assert "stopped" in pool.tagging.notes[0]
    pool.tag()
    assert len(pool.facts()) == 4


def test_curators_queue_is_filled_before_any_shard_is_tagged(pool):
    pool.set(queue=3)
    pool.add(about("gout", 6))
    tagging.request(pool.store, pool.project.stored)
    while not pool.tagging.tagged:
        pool.top_up()
        assert pool.jobs.score_next()
    assert len(pool.waiting) == 3


def test_draws_are_the_same_in_every_tagging_and_can_be_continued(pool):
    def lots(count, after=-1):
        return [
            found.lot for found in reading.draw(pool.store, pool.project.stored, 0.9, 1, count, after=after)
        ]

    pool.tag(*PAPERS)
    drawn = reading.draw(pool.store, pool.project.stored, 0, 1, 9)
    pool.tag(again=True)
    assert lots(1) + lots(9, after=drawn[0].lot) == [found.lot for found in drawn]
    assert not reading.draw(pool.store, pool.project.stored, 0, 0.9, 9)
    pool.work()
    pool.curate(pool.task_with("Heparin"))
    left = reading.still_there(pool.store, pool.project.stored, {found.lot: found.number for found in drawn})
    assert [found.fact.document for found in left.values()] == ["1"]


def test_what_could_give_no_facts_is_refused(pool):
    with pytest.raises(UserError, match="pool is empty"):
        pool.tag()
    pool.set(relations=False)
    with pytest.raises(UserError, match="--relations on"):
        pool.tag(*PAPERS)
