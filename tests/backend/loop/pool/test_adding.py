from dataclasses import replace

import pytest

from backend.loop import projects
from backend.loop.pool import adding, known
from backend.loop.pool.searches import request
from backend.reports.pool import pool_status
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up, restore
from backend.store.pool import documents, searches
from corpora import Document, Span
from tests.backend.pools import Killed, Pooled, about
from tests.backend.requests import FakeProject


def test_a_text_is_added_once_whatever_its_id(pool):
    first = [Document("Gout and asthma.", id="1"), Document("GOUT  and asthma", id="2"), Document(" ?\n")]
    assert pool.add(first) == adding.Added(added=1, already_there=1, blank=1)
    second = [
        Document("Gout and asthma.", id="3"),
        Document("Rash.", id="1"),
        Document("Fever."),
        Document("Flu."),
    ]
    assert pool.add(second) == adding.Added(added=3, already_there=1)
    assert pool.add(second) == adding.Added(already_there=4)
    assert pool.status.documents == 4


def test_what_is_a_task_already_is_not_added_unless_the_task_was_deleted(pool):
    pool.studio.add_tasks(1, [{"text": "Gout."}, {"text": "Old words.", "PMID": 77}, {"text": "Fever."}])
    pool.studio.sync()
    pool.studio.delete_task(3)
    added = pool.add([Document("gout", id="a"), Document("New words.", id="77"), Document("Fever.")])
    assert added == adding.Added(added=2, already_there=1)
    assert adding.Addition(pool.store, pool.project.stored).held(["77", "78"]) == {"77"}


def test_each_project_has_its_own_pool(pool, client, suggester):
    other = Pooled(FakeProject(client, pool.store, id=2), suggester)
    assert [each.add(about("gout", 3)).added for each in (pool, other)] == [3, 3]
    projects.purge(pool.store, 2)
    assert pool.status.documents == 3


def test_a_killed_addition_keeps_its_shards_and_can_be_repeated(pool, monkeypatch):
    monkeypatch.setattr(known, "_MOST_UNSORTED", 100)
    every = about("gout", adding.SHARD + 20)

    def killed():
        yield from every[:-10]
        raise Killed

    with pytest.raises(Killed):
        pool.add(killed())
    assert pool.status.documents == adding.SHARD
    assert pool.add(every) == adding.Added(added=20, already_there=adding.SHARD)


@pytest.mark.postgresql
def test_two_additions_at_once_store_a_document_once(pool, monkeypatch):
    every, pack = about("gout", 6), adding.pack

    def overtaken(texts):
        monkeypatch.setattr(adding, "pack", pack)
        pool.add(every[:4])
        return pack(texts)

    monkeypatch.setattr(adding, "pack", overtaken)
    assert pool.add(every) == adding.Added(added=2, already_there=4)
    assert pool.status.documents == 6


def test_odd_text_is_stored_as_it_came_but_without_spans_or_nan(pool):
    odd = Document(
        "Gout\0 and \ud83d 痛風\r\n",
        id="\0\ud83d",
        spans=(Span(0, 4, "Disease"),),
        meta={"year": [float("nan"), 1999]},
    )
    assert pool.add([odd]) == adding.Added(added=1, spans_left_out=1)
    with pool.store.read() as session:
        assert documents.find(session, pool.project.stored.id, [0]) == {
            0: replace(odd, spans=(), meta={"year": [None, 1999]})
        }


@pytest.mark.postgresql
def test_clearing_keeps_what_label_studio_has_and_lets_the_rest_be_added_again(pool):
    pool.add(about("gout", 12))
    pool.work()
    pool.set(queue=4)
    pool.studio.delete_task(1)
    assert adding.clear(pool.store, pool.project.stored) == 8
    assert pool.status.to_json() == {"documents": 4, "scored": 4, "queued": 4, "done": 0}
    pool.set(queue=6)
    pool.work()
    assert len(pool.waiting) == 4
    assert pool.add(about("gout", 12)).added == 8
    pool.work()
    assert len(set(pool.ids)) == 6


def test_a_backup_holds_the_pool(pool, tmp_path):
    pool.add(about("gout", 8))
    pool.work()
    request(pool.store, pool.project.stored, "gout", save=True)
    back_up(pool.store, tmp_path / "backup")
    with Store(Settings(home=tmp_path / "again", database_url=None)) as again:
        restore(again, tmp_path / "backup")
        project = projects.find(again, 1)
        assert pool_status(again, project).to_json() == {"documents": 8, "scored": 8, "queued": 5, "done": 0}
        assert adding.Addition(again, project).add(about("gout", 9)).added == 1
        with again.read() as session:
            assert [search.query for search in searches.every(session, project.id)] == ["gout"]
