"""Small projects in which several simulated curators have worked."""

from tests.backend.requests import region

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
