"""An invented article, and a project to which documents can be pushed."""

from contextlib import nullcontext
from types import SimpleNamespace

from backend.loop import projects
from backend.studio import payloads
from backend.studio.sync.push import push
from corpora import Document
from corpora.document import Passage

PARTS = [
    ("title", "", "Stiff backs in bakers."),
    ("abstract", "Abstract", "We studied ankylosing spondylitis (AS) in 212 bakers."),
    ("heading", "Methods", "Methods"),
    ("paragraph", "Methods", "Each baker took aspirin 🙂 daily."),
    ("paragraph", "Methods", "We asked each of them about asthma."),
    ("heading", "Results", "Results"),
    ("paragraph", "Results", "Patients with AS had more pain, and aspirin caused asthma."),
]
# Cuts the article into its opening, its methods and its results.
CUT_AT = 90


def article(parts=PARTS, *, gap=" ", id="101"):
    passages, start = [], 0
    for kind, section, text in parts:
        passages.append(Passage(start, start + len(text), kind, attributes={"section": section}))
        start += len(text) + len(gap)
    return Document(
        gap.join(text for *_, text in parts), id=id, passages=tuple(passages), meta={"year": "2020"}
    )


class Pushing:
    """The part of Label Studio's API that a push uses, over a `FakeProject`."""

    def __init__(self, project):
        self.project, self.annotated = project, set()
        self.client = SimpleNamespace(
            projects=SimpleNamespace(import_tasks=self._import), tasks=SimpleNamespace(update=self._update)
        )
        project.setup()

    def set(self, **settings):
        projects.configure(self.project.store, self.project.stored, settings)

    def push(self, *documents, **options):
        return push(self, self.project.stored, documents, **options)

    def asking(self, what):
        return nullcontext()

    def pages(self, _):
        return [self.tasks(_, self.project.data)]

    def tasks(self, _, ids):
        done = [{"id": 1, "result": [], "updated_at": self.project.now()}]
        listed = (
            {"id": id, "data": self.project.data[id], "annotations": done * (id in self.annotated)}
            for id in ids
        )
        return [payloads.check(payloads.Task, task) for task in listed]

    def _import(self, id, request):
        for task in request:
            self.project.add(task["data"])

    def _update(self, id, data):
        self.project.data[int(id)] = data
