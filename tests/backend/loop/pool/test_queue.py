import pytest

from backend.jobs.leases import holding
from backend.loop.pool import adding
from backend.store import projects, tasks
from backend.store.pool import pools
from backend.studio.api import StudioError
from corpora import Document
from corpora.document import Passage
from tests.backend.pools import Killed, about, pass_time


def raising(error):
    def action():
        raise error

    return action


@pytest.fixture
def filled(pool):
    pool.add(about("gout", 12))
    pool.work()
    return pool


def test_the_queue_is_topped_up_until_every_document_has_been_a_task_once(filled):
    studio = filled.studio
    assert filled.status.to_json() == {"documents": 12, "scored": 12, "queued": 5, "done": 0}
    while filled.waiting:
        assert len(filled.waiting) == min(5, 12 - filled.status.tasks.done)
        for task in list(filled.waiting)[:2]:
            studio.submit(task)
        filled.work()
    assert sorted(filled.ids) == sorted(document.id for document in about("gout", 12))


def test_skipped_and_deleted_tasks_are_replaced_and_never_come_back(filled):
    gone = filled.waiting[2]["id"]
    filled.studio.skip(1)
    filled.studio.delete_task(2)
    filled.work()
    tasks = filled.status.tasks
    assert (tasks.queued, tasks.done, tasks.skipped, tasks.deleted) == (5, 1, 1, 1)
    filled.set(queue=50)
    filled.work()
    assert len(set(filled.ids)) == len(filled.ids) == 11
    assert gone not in filled.ids


def test_a_task_whose_annotation_is_deleted_waits_again_and_nothing_is_withdrawn(filled):
    annotation = filled.studio.submit(1)
    filled.work()
    filled.studio.delete(annotation)
    filled.set(queue=2)
    filled.work()
    assert filled.status.tasks.queued == len(filled.waiting) == 6


def test_the_pools_own_tasks_set_off_no_sync_but_other_imports_do(pool):
    due = pool.project.stored.sync_due_at
    pool.add(about("gout", 6))
    pool.work()
    assert pool.project.stored.sync_due_at == due
    pool.studio.add_tasks(1, [{"text": "Gout."}] * 5)
    assert pool.project.stored.sync_due_at > due


def test_a_worker_killed_after_the_import_leaves_no_document_to_be_sent_again(pool, monkeypatch):
    pool.add(about("gout", 7))
    pool.studio.after_import = raising(Killed)
    with pytest.raises(Killed):
        pool.work()
    pass_time(monkeypatch, hours=1)
    pool.restart()
    pool.work()
    assert pool.status.tasks.queued == len(pool.ids) == 5
    pool.set(queue=50)
    pool.work()
    assert len(set(pool.ids)) == len(pool.ids) == 7


@pytest.mark.postgresql
def test_a_worker_killed_before_the_import_loses_no_document(pool, monkeypatch):
    pool.add(about("gout", 7))
    pool.studio.before_import = raising(Killed)
    with pytest.raises(Killed):
        pool.work()
    pool.restart()
    sizes = []
    # At first the import may still be under way. Then others are sent, and at last the claims are given up.
    for seconds in (0, 20, 200, 0):
        pass_time(monkeypatch, seconds=seconds)
        pool.work()
        sizes.append(len(pool.ids))
    assert sizes == [0, 2, 2, 5]


def test_an_import_that_ends_long_after_its_timeout_is_not_doubled(pool, monkeypatch):
    pool.add(about("gout", 5))
    add_tasks, sent = pool.studio.add_tasks, []

    def time_out(_, data):
        sent.extend(data)
        raise StudioError("It timed out.")

    pool.studio.add_tasks = time_out
    pool.work()
    assert "The queue could not be topped up. It timed out." in pool.status.warnings
    pool.studio.add_tasks = add_tasks
    pass_time(monkeypatch, seconds=150)
    pool.work()
    add_tasks(1, sent)
    for _ in range(2):
        pass_time(monkeypatch, hours=1)
        pool.work()
    assert pool.status.tasks.queued == len(pool.ids) == 5
    assert "topped up" not in " ".join(pool.status.warnings)


def test_only_one_worker_tops_up_at_a_time(pool):
    pool.add(about("gout", 7))
    with holding(pool.store, f"pool:{pool.project.stored.id}:queue"):
        pool.work()
    assert pool.ids == []


def test_a_document_that_is_pushed_while_it_waits_is_not_sent_too(pool):
    every = about("gout", 4)
    pool.add(every)
    pool.studio.add_tasks(1, [{"text": every[0].text, "id": every[0].id}])
    pool.work()
    assert sorted(pool.ids) == [document.id for document in every]


@pytest.mark.postgresql
def test_tasks_whose_ids_a_restored_label_studio_uses_again_count_as_queued(filled):
    backup = filled.studio.back_up()
    filled.studio.submit(1)
    filled.work()
    filled.studio.submit(6)
    filled.studio.restore(backup)
    filled.studio.sync()
    for _ in range(3):
        filled.work()
    assert list(filled.waiting) == [1, 2, 3, 4, 5, 6]


def test_only_a_fifth_of_the_queue_is_filled_while_documents_are_arriving(pool, monkeypatch):
    monkeypatch.setattr(adding, "SHARD", 8)

    def arriving():
        yield from about("gout", 9)
        pool.work()
        assert len(pool.ids) == 1

    pool.add(arriving())
    pool.work()
    assert len(pool.ids) == 5


def test_an_article_is_queued_with_all_its_sections(pool):
    pool.set(queue=1, cut_at=200)
    texts = [" ".join(d.text for d in about(subject, 2)) for subject in ("gout", "rash", "flu")]
    starts = [sum(len(text) + 1 for text in texts[:n]) for n in range(3)]
    passages = tuple(Passage(at, at + len(text), "paragraph") for at, text in zip(starts, texts, strict=True))
    pool.add([Document(" ".join(texts), id="7", passages=passages)])
    pool.studio.after_import = raising(Killed)
    with pytest.raises(Killed):
        pool.work()
    pool.restart()
    pool.work()
    assert pool.ids == ["7"] * 3
    pool.studio.submit(1)
    assert pool.status.to_json() == {"documents": 1, "scored": 1, "queued": 2, "done": 1}


def test_a_disconnected_project_is_left_alone(pool):
    pool.add(about("gout", 6))
    with pool.store.write() as session:
        pools.change(session, projects.find(session, 1).id, stopped=True)
    pool.work()
    assert pool.status.scored == len(pool.ids) == 0
    assert "until the project is connected" in " ".join(pool.status.warnings)


def test_newest_tasks_are_read_from_the_projects_own_cloud_storage(pool):
    pool.project.config = pool.project.config.replace('value="$text"', 'value="$text" valueType="url"')
    pool.studio.read_file = lambda address, studio_id: f"Project {studio_id} has {address}."
    task = pool.studio.add("s3://papers/a.txt")
    pool.add(about("gout", 2))
    pool.work()
    with pool.store.read() as session:
        stored = tasks.find(session, pool.project.stored.id, [task])
    assert stored[task].document.text == "Project 1 has s3://papers/a.txt."
