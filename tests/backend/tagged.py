"""A pool that is tagged by hand-run jobs, and curators who work on its tasks."""

from backend.domain.gold.fact_index import FactFilter
from backend.loop.fact_index import reading
from backend.loop.pool import tagging
from corpora import Document
from tests.backend.curators import linked
from tests.backend.lines import ASPIRIN, ASTHMA, GOUT, HEPARIN, config_relating, suggest_always
from tests.backend.pools import Pooled

PAPERS = [
    Document("Aspirin caused asthma in ten patients.", id="1"),
    Document("Heparin caused gout. In others, aspirin caused asthma.", id="2"),
    Document("Nothing was found in the third ward.", id="3"),
]
_CONCEPTS = {"aspirin": ASPIRIN, "heparin": HEPARIN, "asthma": ASTHMA, "gout": GOUT}


class Tagged(Pooled):
    """Its model says that aspirin causes asthma and heparin gout, wherever a text has both."""

    def __init__(self, project, suggester, monkeypatch, **settings):
        project.config = config_relating("CID")
        suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA), ("CID", HEPARIN, GOUT))
        super().__init__(project, suggester, **settings)

    def tag(self, *documents, **options):
        self.add(documents)
        tagging.request(self.store, self.project.stored, **options)
        self.score()

    @property
    def tagging(self):
        return tagging.status(self.store, self.project.stored)

    def facts(self, **wanted):
        found = reading.facts(self.store, self.project.stored, FactFilter(**wanted))
        return [(f.document, f.first_name.casefold(), f.second_name.casefold(), f.source) for f in found]

    def task_with(self, words):
        return next(id for id, task in self.studio.held["tasks"].items() if words in task["data"]["text"])

    def curate(self, task, *pairs, text=None, **fields):
        """Submit a task with a line for each (chemical, disease). With `text`, it has been edited."""
        data = self.studio.held["tasks"][task]["data"]
        self.project.data[task] = data = data | {"text": text or data["text"]}
        result = []
        for chemical, disease in pairs:
            one = linked(data["text"], chemical, "Chemical", _CONCEPTS[chemical.casefold()])
            other = linked(data["text"], disease, "Disease", _CONCEPTS[disease])
            ends = {"from_id": one[0]["id"], "to_id": other[0]["id"], "direction": "right"}
            result += [*one, *other, {"type": "relation", **ends, "labels": ["CID"]}]
        return self.project.submit(task, result, **fields)
