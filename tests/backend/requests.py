"""A stand-in for Label Studio's side of the protocol, which sends the app the bodies that the real one does."""

from datetime import UTC, datetime, timedelta
from itertools import count

from backend.loop import projects
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection


def config_with(*labels, extra=""):
    listed = "".join(f'<Label value="{label}"/>' for label in labels)
    return f'<View><Labels name="label" toName="text">{listed}</Labels><Text name="text" value="$text"/>{extra}</View>'


CONFIG = config_with("Disease", "Chemical")
CONCEPTS = '<TextArea name="concept" toName="text" perRegion="true"/>'
CREATED = datetime(2024, 3, 1, 9, tzinfo=UTC)


def region(text, words, label, *, nth=0, control="label", target="text"):
    """A region drawn by hand on the nth occurrence of these words."""
    start = -1
    for _ in range(nth + 1):
        start = text.index(words, start + 1)
    value = {"start": start, "end": start + len(words), "text": words, "labels": [label]}
    names = {"from_name": control, "to_name": target, "type": "labels", "origin": "manual"}
    return {"id": f"m{target}{start}{label}", **names, "value": value}


def box(of, *lines, control="concept"):
    """What a curator typed in one of a region's text areas."""
    value = {"start": of["value"]["start"], "end": of["value"]["end"], "text": list(lines)}
    return of | {"from_name": control, "type": "textarea", "value": value}


def marked(result):
    return [(item["value"]["text"], *item["value"]["labels"]) for item in result if item["type"] == "labels"]


def mentions(document):
    return [(document.text[span.start : span.end], span.label) for span in document.spans]


class FakeProject:
    def __init__(self, client, store, *, id=1, config=CONFIG, created=CREATED):
        self.client, self.store, self.id, self.config, self.created = client, store, id, config, created
        self.data = {}
        self._ids, self._seconds = count(1), count(1)

    @property
    def name(self):
        return f"{self.id}.{int(self.created.timestamp())}"

    @property
    def stored(self):
        return projects.find(self.store, self.id)

    def now(self):
        return (self.created + timedelta(seconds=next(self._seconds))).isoformat()

    def add(self, data):
        task = next(self._ids)
        self.data[task] = {"text": data} if isinstance(data, str) else data
        return task

    def setup(self, extra_params=None):
        body = {"project": self.name, "schema": self.config, "extra_params": extra_params}
        return self.client.post(
            "/setup", json=body | {"access_token": "secret-token", "hostname": "http://x"}
        )

    def ask(self, tasks, context=None):
        params = {"login": None, "password": None, "context": context}
        body = {"project": self.name, "label_config": self.config, "tasks": tasks, "params": params}
        response = self.client.post("/predict", json=body)
        assert response.status_code == 200, response.json
        return response.json["results"]

    def predict(self, task):
        [prediction] = self.ask([{"id": task, "data": self.data[task], "annotations": [], "predictions": []}])
        return prediction

    def suggested(self, text):
        return marked(self.predict(self.add(text))["result"])

    def event(self, action, *, project=None, **parts):
        about = {
            "id": self.id,
            "created_at": self.created.isoformat(),
            "updated_at": self.now(),
            "title": f"Project {self.id}",
            "label_config": self.config,
            "token": "secret-token",
            "task_data_password": "secret-password",
        }
        return {"action": action, "project": about | (project or {}), **parts}

    def send(self, event):
        response = self.client.post("/webhook", json=event)
        assert response.status_code == 200, response.json

    def submission(self, task, result, *, action="ANNOTATION_CREATED", **fields):
        time = self.now()
        annotation = {
            "id": next(self._ids),
            "task": task,
            "result": result,
            "completed_by": 1,
            "lead_time": 5.0,
        }
        annotation |= {"created_at": time, "updated_at": time, "was_cancelled": False, **fields}
        about = {"id": task, "data": self.data[task], "total_predictions": 1}
        return self.event(action, annotation=annotation, task=about)

    def submit(self, task, result, **fields):
        event = self.submission(task, result, **fields)
        self.send(event)
        return event["annotation"]["id"]

    def annotate(self, text, *marks, **fields):
        """Submit a new task with these (words, label) marked, without looking at a suggestion."""
        return self.submit(self.add(text), [region(text, words, label) for words, label in marks], **fields)

    def correct(self, text, *, remove=(), add=(), **fields):
        """Open a new task, remove the suggestions with these words, mark (words, label), and submit."""
        task = self.add(text)
        shown = self.predict(task)["result"]
        gone = {item["id"] for item in shown if item["value"]["text"] in list(remove)}
        assert len(gone) >= len(remove), f"{remove} not all among {marked(shown)}"
        kept = [item | {"origin": "prediction"} for item in shown if item["id"] not in gone]
        drawn = [region(text, words, label) for words, label in add]
        return self.submit(task, kept + drawn, parent_prediction=task, **fields)

    def delete(self, *annotations):
        self.send(self.event("ANNOTATIONS_DELETED", annotations=[{"id": id} for id in annotations]))

    def exported(self, **typed):
        return list(Export(self.store, self.stored, Selection.typed(**typed)).documents())
