"""A stand-in for Label Studio's own data, which can be backed up, restored, listed and exported."""

import json
from copy import deepcopy
from datetime import UTC, datetime

from backend.reports.coverage import missing_work
from backend.studio import payloads
from backend.studio.sync.pulling import pull, pull_export
from tests.backend.requests import mentions, region


def now():
    return datetime.now(UTC).isoformat()


class FakeStudio:
    """Like the real one, it counts its ids upwards, and moves a task's time whenever an annotation changes."""

    def __init__(self, project):
        self.project, self.reachable = project, True
        self.held = {"tasks": {}, "last_task": 0, "last_annotation": 0}

    def back_up(self):
        return deepcopy(self.held)

    def restore(self, backup):
        self.held = deepcopy(backup)

    def add(self, text):
        self.held["last_task"] += 1
        id = self.held["last_task"]
        times = {"created_at": now(), "updated_at": now()}
        self.held["tasks"][id] = {"id": id, "data": {"text": text}, "annotations": [], **times}
        return id

    def submit(self, task, *words, by=1, label="Disease"):
        self.held["last_annotation"] += 1
        annotation = {
            "id": self.held["last_annotation"],
            "task": task,
            "completed_by": by,
            "created_at": now(),
        }
        self.held["tasks"][task]["annotations"].append(annotation)
        return self._save("ANNOTATION_CREATED", annotation, words, label)

    def annotate(self, text, *words, **details):
        return self.submit(self.add(text), *words, **details)

    def edit(self, id, *words):
        return self._save("ANNOTATION_UPDATED", self._annotation(id), words, "Disease")

    def delete(self, id):
        annotation = self._annotation(id)
        task = self.held["tasks"][annotation["task"]]
        task["annotations"].remove(annotation)
        task["updated_at"] = now()
        self._tell("ANNOTATIONS_DELETED", annotations=[{"id": id}])

    def delete_task(self, id):
        del self.held["tasks"][id]
        self._tell("TASKS_DELETED", tasks=[{"id": id}])

    def export(self, path):
        path.write_text(json.dumps([task for task in self.held["tasks"].values() if task["annotations"]]))
        return path

    def sync(self, file=None, **options):
        store, project = self.project.store, self.project.stored
        return pull_export(store, project, file, **options) if file else pull(store, self, project)

    def exported(self, **options):
        """The words marked in each text of Curaloop's export."""
        return {d.text: [words for words, _ in mentions(d)] for d in self.project.exported(**options)}

    def warnings(self):
        return " ".join(missing_work(self.project.store, self.project.stored))

    def same_project(self, _):
        return payloads.check(payloads.Project, self.project.event("")["project"])

    def pages(self, _):
        return [[payloads.check(payloads.Task, task) for task in self.held["tasks"].values()]]

    def user_names(self):
        return {"1": "First Curator", "99": "Of another project"}

    def _annotation(self, id):
        return next(a for task in self.held["tasks"].values() for a in task["annotations"] if a["id"] == id)

    def _save(self, action, annotation, words, label):
        task = self.held["tasks"][annotation["task"]]
        result = [region(task["data"]["text"], word, label) for word in words]
        annotation |= {"result": result, "updated_at": now(), "lead_time": 4, "updated_by": 1}
        task["updated_at"] = now()
        self._tell(action, annotation=annotation, task=task | {"annotations": []})
        return annotation["id"]

    def _tell(self, action, **parts):
        self.last_event = deepcopy(self.project.event(action, **parts))
        if self.reachable:
            self.project.send(self.last_event)
