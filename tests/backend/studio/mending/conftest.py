import pytest
from pydantic import SecretStr

from backend.jobs import mending
from tests.backend.curators import regions
from tests.backend.label_studio import FakeStudio
from tests.backend.lines import relations_tag
from tests.backend.page import StudioAs
from tests.backend.requests import CONCEPTS, FakeProject, config_with
from tests.backend.studio.mending.lead import Lead

ASSERTION = """<Choices name="assertion" toName="text" perRegion="true">
<Choice value="Present"/><Choice value="Absent" alias="no"/></Choices>"""


class Corpus(FakeStudio):
    def save(self, task, *marks, by=1, lines=(), id=None):
        """Marks are as `regions` takes them, and a line is a type between the words of two."""
        task = self.add(task) if isinstance(task, str) else task
        result = regions(self.held["tasks"][task]["data"]["text"], marks)
        ids = {item["value"]["text"]: item["id"] for item in result if item["type"] == "labels"}
        for first, type, second in lines:
            ends = {"from_id": ids[first], "to_id": ids[second]}
            result.append({"type": "relation", **ends, "direction": "right", "labels": [type]})
        api, fields = StudioAs(self, by), {"result": result, "lead_time": 4}
        return api.change_annotation(id, fields) if id else api.add_annotation(task, fields)

    def results(self):
        return {
            a["id"]: a["result"] for task in self.back_up()["tasks"].values() for a in task["annotations"]
        }


@pytest.fixture
def studio(client, store):
    config = config_with(
        "Disease", "Chemical", extra=CONCEPTS + ASSERTION + relations_tag("CID", "Association")
    )
    return Corpus(FakeProject(client, store, config=config))


@pytest.fixture
def lead(studio):
    return Lead(studio)


@pytest.fixture
def token(store, lead, monkeypatch):
    monkeypatch.setattr(
        store, "settings", store.settings.model_copy(update={"label_studio_token": SecretStr("t")})
    )
    monkeypatch.setattr(mending, "Studio", lambda _: lead.api)
