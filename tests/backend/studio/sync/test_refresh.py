from datetime import timedelta
from itertools import count

import pytest

from backend.domain.clock import now
from backend.domain.projects import Connection
from backend.jobs.syncing import sync_and_rescore
from backend.loop.projects import configure
from backend.loop.suggesters.blind import is_blind
from backend.store import leases, projects
from backend.store.serving import suggestions
from backend.studio import payloads
from backend.studio.api import StudioError
from backend.studio.sync import front, pruning, publishing, pulling, refresh
from tests.backend.label_studio import FakeStudio
from tests.backend.requests import config_with, marked

TITLE = "Curaloop"


class PredictingStudio(FakeStudio):
    """It also stores predictions, and notes the tasks of each import and each replacement."""

    def __init__(self, project, suggester):
        super().__init__(project)
        self.suggester, self.imports, self.replaced, self._ids = suggester, [], [], count(1)
        self.before_import = lambda: None

    def fill(self, number):
        return [self.add(f"Case {n} had asthma and wobbles after aspirin.") for n in range(number)]

    def refresh(self):
        self.imports, self.replaced = [], []
        sync_and_rescore(self.suggester, self, self.project.stored)

    def predictions(self, task):
        return self.held["tasks"][task].setdefault("predictions", [])

    def shown(self, task):
        [prediction] = self.predictions(task)
        return [words for words, _ in marked(prediction["result"])]

    def stream(self):
        waiting = [id for id, task in self.held["tasks"].items() if not task["annotations"]]
        return sorted(waiting, key=lambda id: self.predictions(id)[0]["score"])

    def same_project(self, project):
        return super().same_project(project).model_copy(update={"task_number": len(self.held["tasks"])})

    def tasks(self, _, ids):
        return [
            payloads.check(payloads.Task, self.held["tasks"][id]) for id in ids if id in self.held["tasks"]
        ]

    def changed_since(self, _, since):
        return [[task for task in page if task.updated_at > since] for page in self.pages(_)]

    def add_predictions(self, _, predictions):
        self.before_import()
        if any(prediction["task"] not in self.held["tasks"] for prediction in predictions):
            raise StudioError("No such task.", 400)
        self.imports.append([prediction["task"] for prediction in predictions])
        for prediction in predictions:
            self.predictions(prediction["task"]).append(prediction | {"id": next(self._ids)})

    def replace_prediction(self, id, prediction):
        self.replaced.append(prediction["task"])
        next(p for p in self.predictions(prediction["task"]) if p["id"] == id).update(prediction)


@pytest.fixture
def studio(project, suggester, store, monkeypatch):
    """A project counts as large with more than 12 waiting tasks."""
    for name, value in {"LARGE": 12, "FRONT": 4, "CANDIDATES": 8, "FIRST_ROWS": 2}.items():
        monkeypatch.setattr(front, name, value)
    monkeypatch.setattr(pulling, "follow_title", lambda store, studio, project, found: project)
    project.setup({"strategy": "random"})
    with store.write() as session:
        projects.change(session, project.stored.id, connection=Connection(TITLE, "http://127.0.0.1:9090"))
    return PredictingStudio(project, suggester)


def change(studio, **settings):
    configure(studio.project.store, studio.project.stored, settings)
    studio.refresh()


def stored_suggestions(studio, task):
    with studio.project.store.read() as session:
        return suggestions.for_task(session, studio.project.stored.id, task)


def test_the_number_of_imports_does_not_grow_with_the_project(studio, monkeypatch):
    for module in (publishing, refresh):
        monkeypatch.setattr(module, "MOST_LISTED", 1)
    tasks = studio.fill(30)
    studio.refresh()
    assert [len(tasks) for tasks in studio.imports] == [3] * 10
    assert all(studio.shown(task) == ["asthma", "aspirin"] for task in tasks)
    studio.refresh()
    assert (studio.imports, studio.replaced) == ([], [])


def test_a_task_deleted_just_before_the_import_does_not_cost_the_others_theirs(studio):
    first, gone, last = studio.fill(3)
    studio.before_import = lambda: studio.held["tasks"].pop(gone, None)
    studio.refresh()
    assert sorted(*studio.imports) == [first, last]


def test_a_task_that_label_studio_asks_about_meanwhile_gets_no_second_prediction(studio, monkeypatch):
    asked, other = studio.fill(2)
    flush = publishing.Publisher.flush

    def ask_and_flush(publisher, project):
        studio.predictions(asked).extend(studio.project.ask([studio.held["tasks"][asked]]))
        flush(publisher, project)

    monkeypatch.setattr(publishing.Publisher, "flush", ask_and_flush)
    studio.refresh()
    assert (studio.imports, len(studio.predictions(asked))) == ([[other]], 1)


def test_a_small_project_is_refreshed_whole(studio):
    tasks = studio.fill(12)
    studio.refresh()
    change(studio, strategy="entropy")
    assert sorted(studio.replaced) == tasks


def test_in_a_large_project_curators_get_fresh_tasks_though_few_are_replaced(studio, suggester):
    tasks = studio.fill(30)
    studio.refresh()
    # By entropy every task ranks behind most of the random scores that the others still have.
    change(studio, strategy="entropy")
    assert 4 <= len(studio.replaced) <= 6
    assert {*studio.stream()[:4], *tasks[:2]} == set(studio.replaced)
    studio.refresh()
    assert studio.replaced == []

    for turn in range(10):
        task = studio.stream()[0]
        assert ("wobbles" in studio.shown(task)) == (turn > 0)
        studio.submit(task, "asthma", "wobbles")
        refresh.patch(suggester, studio, studio.project.stored)
    assert not all("wobbles" in studio.shown(task) for task in studio.stream())


def test_far_down_a_large_project_a_prediction_follows_its_text_and_the_labels(studio):
    studio.fill(20)
    studio.refresh()
    last = [task for task in studio.stream() if task > 2][-1]
    studio.held["tasks"][last]["data"]["text"] = "Then gout came."
    studio.refresh()
    assert (studio.replaced, studio.shown(last)) == ([last], ["gout"])
    studio.project.config = config_with("Disease")
    studio.refresh()
    assert all("aspirin" not in studio.shown(task) for task in studio.stream())


def test_a_replaced_suggestion_is_pruned_after_a_while_unless_a_curator_may_have_used_it(studio, monkeypatch):
    idle, drafted, done = studio.fill(3)
    studio.refresh()
    change(studio, strategy="entropy")
    studio.held["tasks"][drafted]["drafts"] = [{"result": []}]
    studio.delete(studio.submit(done, "asthma"))
    studio.refresh()
    studio.refresh()
    assert len(stored_suggestions(studio, idle)) == 2

    monkeypatch.setattr(pruning, "KEPT_FOR", timedelta(0))
    studio.refresh()
    assert [len(stored_suggestions(studio, task)) for task in (idle, drafted, done)] == [1, 2, 2]
    assert stored_suggestions(studio, idle)[0].id in studio.predictions(idle)[0]["result"][0]["id"]


def test_blind_tasks_lose_their_suggestions_and_keep_their_places(studio):
    tasks = studio.fill(10)
    studio.refresh()
    order = studio.stream()
    change(studio, blind="30%")
    blind = [task for task in tasks if not studio.shown(task)]
    assert (len(blind), sorted(studio.replaced), studio.stream()) == (3, blind, order)
    assert all(stored_suggestions(studio, task)[-1].blind == (task in blind) for task in tasks)
    change(studio, blind=0)
    assert all(studio.shown(task) for task in tasks)


@pytest.mark.parametrize("first", [1, 4321, 10**9])
def test_any_run_of_tasks_holds_close_to_the_blind_share(first):
    tenth, half, every = ({t for t in range(first, first + 100) if is_blind(t, p)} for p in (10, 50, 100))
    assert (8 <= len(tenth) <= 12, 48 <= len(half) <= 52, len(every)) == (True, True, 100)
    assert tenth < half


@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize("by_sync", [False, True])
def test_suggestions_follow_an_edit_of_the_text(studio, annotated, by_sync):
    edited, other = studio.fill(2)
    studio.refresh()
    if annotated:
        studio.submit(edited, "asthma")
    studio.submit(other, "asthma")
    since, text = now(), "A note. She had gout after aspirin."
    studio.held["tasks"][edited] |= {"data": {"text": text}, "updated_at": now().isoformat()}
    if by_sync:
        studio.refresh()
    else:
        assert refresh.follow_edits(studio.suggester, studio, studio.project.stored, since) > since
    values = [item["value"] for item in studio.predictions(edited)[0]["result"]]
    assert [text[value["start"] : value["end"]] for value in values] == ["gout", "aspirin"]
    assert studio.replaced == [edited]


def test_project_is_watched_for_edits_once_somebody_opens_it(studio, store):
    with store.read() as session:
        assert leases.projects_in_use(session) == []
    studio.project.setup()
    with store.read() as session:
        assert leases.projects_in_use(session) == [studio.project.stored.id]
