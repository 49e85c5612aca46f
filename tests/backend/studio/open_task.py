"""A task open in a stand-in for Label Studio's editor, which treats live replies as the real one does."""

from copy import deepcopy
from itertools import count

from tests.backend.requests import box, region


class OpenTask:
    def __init__(self, project, text, *marks):
        """Without (words, label) `marks`, the task opens with Curaloop's prediction."""
        self.project, self.text, self.task = project, text, project.add(text)
        self.annotations, self._numbers, self._saved = [], count(), {}
        self.predicted = [] if marks else project.predict(self.task)["result"]
        self.result = [item | {"origin": "prediction"} for item in self.predicted]
        for words, label in marks:
            self.result += [region(text, words, label, nth=nth) for nth in range(text.count(words))]

    def regions(self, words):
        found = (item for item in self.result if item["type"] == "labels" and item["value"]["text"] == words)
        return sorted(found, key=lambda item: item["value"]["start"])

    def lines(self, words, control="concept"):
        """What each mention of these words has in a box."""
        boxes = {item["id"]: item["value"]["text"] for item in self.result if item["from_name"] == control}
        return [boxes.get(item["id"], []) for item in self.regions(words)]

    def ids(self, words):
        return ["|".join(line.split()[0] for line in lines) for lines in self.lines(words)]

    def fill(self, words, *lines, nth=0, control="concept"):
        """Replace a box's lines. With none, the box is gone from the result."""
        typed = box(self.regions(words)[nth], *lines, control=control)
        self.result = [i for i in self.result if (i["id"], i["from_name"]) != (typed["id"], control)]
        self.result += [typed] if lines else []

    def search(self, words, typed, *, nth=0):
        self.fill(words, typed, nth=nth, control="find")
        self._ask(self.regions(words)[nth]["value"]["labels"])

    def draw(self, words, label, *, nth=0, auto=True):
        """`auto` says whether Auto-Annotation is on."""
        self.result.append(region(self.text, words, label, nth=nth) | {"id": f"drawn{next(self._numbers)}"})
        if auto:
            self._ask([label])

    def relabel(self, words, label, *, nth=0, auto=False):
        """The boxes stay as they are."""
        item = self.regions(words)[nth]
        item["value"] = item["value"] | {"labels": [label]}
        item["origin"] = "manual" if item["origin"] == "manual" else "prediction-changed"
        if auto:
            self._ask([label])

    def remove(self, *regions):
        gone = {item["id"] for item in regions}
        self.result = [item for item in self.result if item["id"] not in gone]

    def submit(self):
        """Submit, or from then on Update."""
        event = self.project.submission(self.task, self.result, parent_prediction=self.task, **self._saved)
        self.project.send(event)
        self._saved = {key: event["annotation"][key] for key in ("id", "created_at")}
        self._saved["action"] = "ANNOTATION_UPDATED"
        self.annotations = [deepcopy(event["annotation"])]
        return self.project.exported()[-1].spans

    def _ask(self, labels):
        sent = {item["id"] for item in self.result if item["value"].get("labels") == labels}
        task = {"id": self.task, "data": {"text": self.text}, "predictions": [{"result": self.predicted}]}
        task["annotations"] = self.annotations
        [answer] = self.project.ask([task], context={"result": [i for i in self.result if i["id"] in sent]})
        replaced = {item["id"] for item in answer["result"]}
        self.result = [item for item in self.result if item["id"] not in replaced] + answer["result"]
