"""Label Studio's API for annotations over `FakeStudio`'s data, and a tab with the curator's page open in it."""

from copy import deepcopy
from itertools import count

from backend.studio import payloads
from backend.studio.api import StudioError
from backend.studio.curating.assistance import Changed, Marking, Search
from backend.studio.curating.curator import Curator
from backend.studio.curating.desk import Desk, Work
from tests.backend.label_studio import now

_DRAFT_IDS = count(1)


class StudioAs:
    """What Label Studio answers to one user's token. With `loses_replies` it saves, and then seems to be down."""

    def __init__(self, studio, user):
        self.studio, self.user, self.loses_replies = studio, user, False

    def task(self, _, task_id):
        task = self._held(task_id)
        if not task.get("predictions"):
            [prediction] = self.studio.project.ask([{"id": task_id, "data": task["data"]}])
            task["predictions"] = [prediction | {"id": task_id}]
        own = [draft for draft in task.get("drafts", ()) if draft["user"] == self.user]
        return payloads.check(payloads.Task, deepcopy(task) | {"drafts": own})

    def drafts(self, task_id):
        return [payloads.check(payloads.Draft, draft) for draft in self._held(task_id).get("drafts", ())]

    def draft(self, task_id, result, annotation=None):
        draft = {"id": next(_DRAFT_IDS), "user": self.user, "annotation": annotation, "result": result}
        self._held(task_id).setdefault("drafts", []).append(draft)

    def add_annotation(self, task_id, fields):
        held, task = self.studio.held, self._held(task_id)
        held["last_annotation"] += 1
        made = {
            "id": held["last_annotation"],
            "task": task_id,
            "completed_by": self.user,
            "created_at": now(),
        }
        task["annotations"].append(made)
        task["drafts"] = [draft for draft in task.get("drafts", ()) if draft["id"] != fields.get("draft_id")]
        return self._saved("ANNOTATION_CREATED", made, fields)

    def change_annotation(self, id, fields):
        annotation = self.studio._annotation(id)
        task = self._held(annotation["task"])
        task["drafts"] = [draft for draft in task.get("drafts", ()) if draft["annotation"] != id]
        return self._saved("ANNOTATION_UPDATED", annotation, fields)

    def _held(self, task_id):
        return self.studio.held["tasks"][task_id]

    def _saved(self, action, annotation, fields):
        annotation |= deepcopy(fields) | {"updated_at": now(), "updated_by": self.user}
        task = self._held(annotation["task"])
        task["updated_at"] = now()
        self.studio._tell(
            action, annotation=annotation, task=task | {"annotations": [], "total_predictions": 1}
        )
        if self.loses_replies:
            raise StudioError("Label Studio did not save the annotation.")
        return payloads.check(payloads.Annotation, deepcopy(annotation))


class Tab:
    """It holds a task as the page's scripts do. A mention is named by its words."""

    def __init__(self, suggester, studio, task_id, user=1):
        self.api, self.id = StudioAs(studio, user), task_id
        self._suggester, project = suggester, studio.project
        project.setup()
        self._curator = Curator(str(user), "", project.stored.id, studio.same_project(None))
        self.task = self._desk.open(self.api, task_id)
        self.mentions, self.relations, self.answers = (
            self.task[key] for key in ("mentions", "relations", "answers")
        )

    @property
    def _desk(self):
        return Desk(self._suggester, self._curator)

    def words(self, mention):
        return self.task["text"][mention["start"] : mention["end"]]

    def shown(self):
        return [
            (self.words(m), m["label"], *(concept["id"] for concept in m["concepts"])) for m in self.mentions
        ]

    def named(self, words):
        return [mention for mention in self.mentions if self.words(mention) == words]

    def mark(self, words, label, **more):
        start = self.task["text"].index(words)
        asked = Marking(
            digest="", mentions=self.mentions, start=start, end=start + len(words), label=label, **more
        )
        answer = self._assistant.mark(asked)
        self._put(answer["mentions"], answer["replaced"])

    def relabel(self, words, label):
        changed = [mention | {"label": label} for mention in self.named(words)]
        self._put(
            self._assistant.relabel(Changed(digest="", mentions=self.mentions, changed=changed))["mentions"]
        )

    def offers(self, words, query=""):
        asked = Search(digest="", mentions=self.mentions, mention=self.named(words)[0], query=query)
        return self._assistant.offer(asked)["offers"]

    def link(self, words, *ids):
        for mention in self.named(words):
            mention |= {"concepts": [{"id": id} for id in ids], "none": not ids}

    def remove(self, *mentions):
        self._put([], [mention["id"] for mention in mentions])

    def submit(self, **more):
        work = {"mentions": self.mentions, "relations": self.relations, "answers": self.answers, "seconds": 7}
        self._desk.save(
            self.api, self.id, Work(digest=self.task["digest"], basis=self.task["basis"], **work | more)
        )

    @property
    def _assistant(self):
        return self._desk.assistant(self.id, self.task["digest"])

    def _put(self, new, gone=()):
        ids = {*gone, *(mention["id"] for mention in new)}
        self.mentions = sorted(
            [*(m for m in self.mentions if m["id"] not in ids), *new], key=lambda m: m["start"]
        )


def as_the_editor_saves(result):
    """Label Studio's editor gives back only the keys that it knows."""
    return [{key: value for key, value in item.items() if key != "curaloop"} for item in result]
