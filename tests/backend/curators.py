"""Small projects in which several simulated curators have worked."""

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.reports.publishing.export import Export
from backend.reports.quality.disagreements import dispute, find_dispute
from corpora.concepts import verdict_of
from tests.backend.requests import CONCEPTS, config_with, region

TEXT = "Aspirin caused severe asthma, but no rash or gout."
FIRST = [("Aspirin", "Chemical"), ("severe asthma", "Disease"), ("rash", "Disease")]
SECOND = [("Aspirin", "Chemical"), ("asthma", "Disease"), ("gout", "Disease")]


def share(project, text, *opinions, curators=(7, 12, 3), **fields):
    """One task, with one list of (words, label) for each curator."""
    task = project.add(text)
    for curator, marks in zip(curators, opinions, strict=False):
        project.submit(task, [region(text, *mark) for mark in marks], completed_by=curator, **fields)
    return task


def linked(text, words, label, concept):
    drawn = region(text, words, label)
    place = {key: drawn["value"][key] for key in ("start", "end")}
    return [drawn, drawn | {"from_name": "concept", "type": "textarea", "value": place | {"text": [concept]}}]


def regions(text, marks):
    """A mark is `words`, a Disease, or `words/Label`. Either may be followed by `=what is typed in the box`."""
    result = []
    for mark in marks:
        span, _, typed = mark.partition("=")
        words, _, label = span.partition("/")
        result += linked(text, words, label or "Disease", typed)[: 2 if typed else 1]
    return result


def written(document):
    """A document's spans as the marks that `regions` takes."""
    return [
        document.text[span.start : span.end]
        + f"/{span.label}" * (span.label != "Disease")
        + f"={'|'.join(verdict_of(span))}" * bool(verdict_of(span))
        for span in document.spans
    ]


class SharedTask:
    """A project's only task, which curators save and edit, and the lead settles."""

    def __init__(self, project, text):
        project.config = config_with("Disease", "Chemical", extra=CONCEPTS)
        self.project, self.text, self.id = project, text, project.add(text)
        self.annotations, self._created = {}, {}

    def save(self, curator, *marks, by=None):
        fields = {"completed_by": curator, "updated_by": by or curator}
        if curator in self.annotations:
            fields |= {"id": self.annotations[curator], "created_at": self._created[curator]}
            fields["action"] = "ANNOTATION_UPDATED"
        event = self.project.submission(self.id, regions(self.text, marks), **fields)
        self.project.send(event)
        self.annotations[curator], self._created[curator] = (
            event["annotation"][k] for k in ("id", "created_at")
        )

    def retype(self, text):
        self.text = self.project.data[self.id]["text"] = text

    def keep(self, *mentions):
        self._settle(
            lambda d: d.merge([n for n, x in enumerate(d.differences) if x.excerpt.mention in mentions])
        )

    def choose(self, curator):
        self._settle(lambda d: d.choice(next(a.id for a in d.annotations if a.author == str(curator))))

    def gold(self, **typed):
        [document] = self.project.exported(**typed)
        return written(document)

    def open(self):
        [task] = resolve(self.project.store, self.project.stored)
        return [found.excerpt.mention for found in dispute(task).in_question] if task.open else []

    def notes(self):
        export = Export(self.project.store, self.project.stored)
        list(export.documents())
        return " ".join(export.notes())

    def _settle(self, decide):
        store, project = self.project.store, self.project.stored
        found = find_dispute(store, project, self.id)
        seen = {"settles": found.revisions, "replaces": found.replaces}
        adjudicate(store, project, self.id, decide(found), author="lead", **seen)
