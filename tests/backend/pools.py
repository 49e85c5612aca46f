"""A project with a pool, a stand-in for Label Studio that takes tasks, and a worker that is run by hand."""

import random
from datetime import timedelta

from backend.domain import clock
from backend.jobs.pool.pooling import PoolJobs
from backend.loop import projects
from backend.loop.pool.adding import Addition
from backend.reports.pool import pool_status
from backend.studio import payloads
from corpora import Document
from tests.backend.label_studio import FakeStudio, now


class Killed(BaseException):
    """No handler of errors sees it."""


def about(subject, count, *, start=0):
    """Invented texts that draw their words from the subject's own thirty."""
    words = [f"{subject}{letter}{other}" for letter in "abcde" for other in "uvwxyz"]
    return [
        Document(" ".join(random.Random(f"{subject}{n}").sample(words, 10)) + ".", id=f"{subject}-{n}")
        for n in range(start, start + count)
    ]


def pass_time(monkeypatch, **duration):
    class Later(clock.datetime):
        @classmethod
        def now(cls, zone, before=clock.datetime.now):
            return before(zone) + timedelta(**duration)

    monkeypatch.setattr(clock, "datetime", Later)


class TakingStudio(FakeStudio):
    """`before_import` and `after_import` are each called once, if they are set."""

    before_import = after_import = None

    def add_tasks(self, _, data):
        self._once("before_import")
        ids = [self.add("") for _ in data]
        for id, each in zip(ids, data, strict=True):
            self.held["tasks"][id]["data"] = each
        self._tell("TASKS_CREATED", tasks=[{"id": id} for id in ids])
        self._once("after_import")
        return ids

    def pages(self, _, *, after=0):
        page = [payloads.check(payloads.Task, task) for id, task in self.held["tasks"].items() if id > after]
        return [page] if page else []

    def skip(self, task):
        self.held["last_annotation"] += 1
        skip = {"id": self.held["last_annotation"], "task": task, "was_cancelled": True, "created_at": now()}
        self.held["tasks"][task]["annotations"].append(skip)
        return self._save("ANNOTATION_CREATED", skip, (), "")

    def _once(self, name):
        if action := getattr(self, name):
            setattr(self, name, None)
            action()


class Pooled:
    def __init__(self, project, suggester, **settings):
        project.setup()
        self.project, self.store, self.suggester = project, project.store, suggester
        self.studio, self.jobs = TakingStudio(project), PoolJobs(suggester)
        self.set(**settings)

    def set(self, **settings):
        projects.configure(self.store, self.project.stored, settings)

    def add(self, documents, **options):
        return Addition(self.store, self.project.stored, **options).add(documents)

    def score(self):
        while self.jobs.score_next():
            pass

    def top_up(self):
        self.jobs.top_up(lambda: self.studio)

    def work(self):
        self.score()
        self.top_up()

    def restart(self):
        self.jobs = PoolJobs(self.suggester)

    @property
    def status(self):
        return pool_status(self.store, self.project.stored)

    @property
    def ids(self):
        """The document ids of all the tasks."""
        return [task["data"].get("id") for task in self.studio.held["tasks"].values()]

    @property
    def waiting(self):
        return {id: task["data"] for id, task in self.studio.held["tasks"].items() if not task["annotations"]}

    @property
    def subjects(self):
        return [data["id"].partition("-")[0] for data in self.waiting.values()]
