"""Listing tasks from a Label Studio that has `TASK_API_PAGE_SIZE_MAX` set."""

import json

import httpx
import pytest

from backend.settings import Settings
from backend.studio.api import Studio

HELD = [1, 2, 3, 5, 8, 13, 21]


def capped_listing(request):
    query = json.loads(request.url.params["query"])
    if "selectedItems" in query:
        ids = [id for id in HELD if id in query["selectedItems"]["included"]]
    else:
        ids = [id for id in HELD if id > query["filters"]["items"][0]["value"]]
    return httpx.Response(200, json={"total": len(ids), "tasks": [{"id": id, "data": {}} for id in ids[:2]]})


@pytest.fixture
def studio(tmp_path):
    with Studio(Settings(home=tmp_path, label_studio_token="0" * 40)) as studio:
        studio._http.close()
        studio._http = httpx.Client(transport=httpx.MockTransport(capped_listing))
        yield studio


def test_every_task_is_listed_despite_the_cap(studio):
    assert [task.id for page in studio.pages(1) for task in page] == HELD


@pytest.mark.parametrize("asked", [[], [21, 1, 8, 2, 13], [1, 4, 5, 8, 99]])
@pytest.mark.slow
def test_every_chosen_task_that_exists_is_found_despite_the_cap(studio, asked):
    assert [task.id for task in studio.tasks(1, asked)] == sorted(set(asked) & set(HELD))
