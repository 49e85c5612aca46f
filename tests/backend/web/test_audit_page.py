import pytest

from backend.web.dashboard import report_cache
from tests.backend.requests import region
from tests.backend.web.test_dashboard import parsed, words

TEXT = "It was a blorpitis case."
URL = "/projects/1/audit"


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    monkeypatch.setattr(report_cache, "PATIENCE_SECONDS", 120)


def listed(client, button="dismiss", query=""):
    return parsed(client.get(URL + query)).xpath(f"//button[@name='{button}']/@value")


def test_false_alarm_stays_dismissed_until_it_is_restored(client, project):
    project.annotate(TEXT, ("blorp", "Disease"))
    [finding] = listed(client)
    for _ in range(2):
        assert client.post(URL, data={"dismiss": finding}).status_code == 303
    project.annotate("Nothing is here.")
    assert "Every finding has been dismissed" in words(client.get(URL))
    assert listed(client, "restore", "?show=dismissed") == [finding]
    client.post(URL, data={"restore": finding})
    assert listed(client) == [finding]


def test_dismissal_ends_when_the_words_are_marked_otherwise(client, project):
    task = project.add(TEXT)
    annotation = project.submit(task, [region(TEXT, "blorp", "Disease")])
    [finding] = listed(client)
    client.post(URL, data={"dismiss": finding})
    project.submit(task, [region(TEXT, "blorp", "Disease")], id=annotation, action="ANNOTATION_UPDATED")
    assert listed(client) == []
    project.submit(task, [region(TEXT, "blorpit", "Disease")], id=annotation, action="ANNOTATION_UPDATED")
    assert len(listed(client)) == 1
    assert "look at the audit again" in words(client.post(URL, data={"dismiss": finding}), 404)
