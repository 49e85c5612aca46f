"""A task on which several simulated curators draw relations, and the lead decides."""

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.reports.quality.disagreements import dispute, find_dispute
from corpora.relations import concept_relations
from tests.backend.curators import regions
from tests.backend.requests import CONCEPTS, config_with

TEXT = "Aspirin caused severe asthma and gout. The wheezing ended, but not the rash."
ASPIRIN, ASTHMA, GOUT = "Aspirin/Chemical=D001241", "asthma=D001249", "gout=D006073"
SPANS = ASPIRIN, ASTHMA, GOUT
NAMES = {"MESH:D001241": "aspirin", "MESH:D001249": "asthma", "MESH:D006073": "gout", "MESH:D005076": "rash"}


def config(*types):
    listed = "".join(f'<Relation value="{name}"/>' for name in types)
    return config_with(
        "Disease", "Chemical", extra=CONCEPTS + f"<Relations>{listed}</Relations>" * bool(types)
    )


def result(marks, lines, text=TEXT):
    """A line is `words TYPE words`, or has `-` for no type. `marks` are those that `regions` takes."""
    drawn = regions(text, marks)
    ids = {item["value"]["text"].split()[-1]: item["id"] for item in drawn if item["type"] == "labels"}
    for first, name, second in map(str.split, lines):
        ends = {"from_id": ids[first], "to_id": ids[second], "direction": "right"}
        drawn.append({"type": "relation", **ends, "labels": [] if name == "-" else [name]})
    return drawn


class RelatedTask:
    def __init__(self, project, *types):
        project.config = config(*types)
        self.project, self.id, self._saved = project, project.add(TEXT), {}

    def save(self, curator, *lines, spans=SPANS, **fields):
        earlier = self._saved.get(curator, {})
        event = self.project.submission(
            self.id, result(spans, lines), completed_by=curator, **earlier, **fields
        )
        self.project.send(event)
        kept = {key: event["annotation"][key] for key in ("id", "created_at")}
        self._saved[curator] = kept | {"action": "ANNOTATION_UPDATED"}

    def delete(self, curator):
        self.project.delete(self._saved.pop(curator)["id"])

    def gold(self, **typed):
        """The exported relations between concepts, as `name TYPE name`."""
        [document] = self.project.exported(**typed)
        return sorted(
            f"{NAMES[p.first]} {p.type} {NAMES[p.second]}" for p in concept_relations(document).pairs
        )

    def open(self):
        [task] = resolve(self.project.store, self.project.stored)
        return [
            d.option.words for d in dispute(task).in_question if d.layer.name == "relations" and task.open
        ]

    def choose(self, curator):
        store, project = self.project.store, self.project.stored
        found = find_dispute(store, project, self.id)
        [side] = (one.id for one in found.annotations if one.author == str(curator))
        seen = {"settles": found.revisions, "replaces": found.replaces, "author": "lead"}
        adjudicate(store, project, self.id, found.choice(side), **seen)
