"""Projects with relations, and a task on which a simulated curator works with lines as Label Studio's editor does."""

from backend.loop.edits.relations import relation_edits
from backend.loop.gold.resolving import resolve
from backend.loop.suggesters import pipeline
from backend.store.serving import suggestions
from corpora.document import Relation
from corpora.relations import mentions_by_concept, typed_pairs
from tests.backend.curators import linked
from tests.backend.requests import CONCEPTS, box, config_with

ASPIRIN, HEPARIN = "MESH:D001241", "MESH:D006493"
ASTHMA, GOUT, FEVER = "MESH:D001249", "MESH:D006073", "MESH:D005334"
TEXT = "Aspirin caused asthma. Heparin was given for gout. Later the asthma eased."


def relations_tag(*types):
    return "<Relations>" + "".join(f'<Relation value="{name}"/>' for name in types) + "</Relations>"


def config_relating(*types, labels=("Disease", "Chemical")):
    return config_with(*labels, extra=CONCEPTS + relations_tag(*types))


def suggest_always(monkeypatch, *relations):
    """In place of a relation model, suggest each (type, id, id) wherever both concepts are mentioned."""

    class Fixed:
        def suggest(self, documents, types, **_):
            return [
                tuple(
                    Relation(type, tuple(ids), attributes={"score": 0.9})
                    for type, *ids in relations
                    if type in types and set(ids) <= mentions_by_concept(document).keys()
                )
                for document in documents
            ]

    monkeypatch.setattr(pipeline, "relation_model", lambda *_: Fixed())


def pairs(document):
    return {(pair.type, pair.first, pair.second) for pair in typed_pairs(document)}


class LinedTask:
    """It opens with Curaloop's prediction. A mention is named by its words, which mean their first occurrence."""

    def __init__(self, project, text=TEXT):
        self.project, self.text, self.id, self._saved = project, text, project.add(text), {}
        self.result = project.predict(self.id)["result"]

    def shown(self):
        words = {i["id"]: i["value"]["text"] for i in self.result if i["type"] == "labels"}
        return [(words[line["from_id"]], words[line["to_id"]], *line["labels"]) for line in self._lines()]

    def draw(self, start, end, *types):
        ends = {"from_id": self._region(start)["id"], "to_id": self._region(end)["id"]}
        self.result.append({"type": "relation", **ends, "direction": "right"} | {"labels": [*types]})

    def retype(self, start, end, *types):
        self._line(start, end)["labels"] = list(types)

    def erase(self, start, end):
        self.result.remove(self._line(start, end))

    def remove(self, words):
        gone = self._region(words)["id"]
        self.result = [i for i in self.result if gone not in (i.get("id"), i.get("from_id"), i.get("to_id"))]

    def mark(self, words, label, concept, **fields):
        self.result += [item | fields for item in linked(self.text, words, label, concept)]

    def link(self, words, *concepts):
        region = self._region(words)
        self.result = [
            i for i in self.result if (i.get("id"), i.get("from_name")) != (region["id"], "concept")
        ]
        self.result += [box(region, *concepts)] if concepts else []

    def save(self, **fields):
        event = self.project.submission(
            self.id, self.result, parent_prediction=self.id, **self._saved | fields
        )
        self.project.send(event)
        self._saved = {key: event["annotation"][key] for key in ("id", "created_at")}
        self._saved["action"] = "ANNOTATION_UPDATED"
        return self.gold.document

    @property
    def gold(self):
        [task] = resolve(self.project.store, self.project.stored, task_id=self.id)
        return task

    def lost(self):
        return [(relation.type, *relation.arguments) for relation in self.gold.lost_relations]

    def edits(self):
        [revision] = self.gold.opinions
        with self.project.store.read() as session:
            seen = suggestions.find(session, self.project.stored.id, [revision.suggestion_id or ""])
        return relation_edits(seen.get(revision.suggestion_id), revision)

    def kinds(self):
        return sorted(edit.kind for edit in self.edits())

    def _region(self, words):
        found = (i for i in self.result if i["type"] == "labels" and i["value"]["text"] == words)
        return min(found, key=lambda item: item["value"]["start"])

    def _lines(self):
        return [item for item in self.result if item["type"] == "relation"]

    def _line(self, start, end):
        ends = {self._region(start)["id"], self._region(end)["id"]}
        return next(line for line in self._lines() if {line["from_id"], line["to_id"]} == ends)
