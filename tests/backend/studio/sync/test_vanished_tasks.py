"""The newest tasks are gone without a webhook, as after a restore or an unheard deletion."""

from datetime import timedelta

import pytest

from backend.store import leases
from backend.studio import gaps, payloads
from tests.backend.label_studio import FakeStudio

BOTH, OLDER = [["gout"], ["scurvy"]], [["gout"]]


class ListenedStudio(FakeStudio):
    has_webhook = True

    def webhooks(self, _):
        url = f"{self.project.store.settings.public_url}/webhook"
        hook = {"id": 1, "url": url, "is_active": self.has_webhook, "send_for_all_actions": True}
        return [payloads.check(payloads.Webhook, hook)]

    def marked(self):
        return list(self.exported().values())


@pytest.fixture
def studio(project, store):
    """A server has been listening throughout, and task 2 is newer than the backup."""
    studio = ListenedStudio(project)
    studio.annotate("gout", "gout")
    studio.backup = studio.back_up()
    studio.annotate("scurvy", "scurvy")
    with store.write() as session:
        leases.take(session, leases.SERVER, "test")
    gaps.note_listening(store, unbroken_for=None)
    return studio


def test_work_on_tasks_that_went_without_a_webhook_is_kept_and_named(studio):
    studio.restore(studio.backup)
    for _ in range(2):
        assert (studio.sync().deleted, studio.marked()) == (0, BOTH)
        assert "has lost 1 annotation, of task 2." in studio.warnings()


def test_deleting_the_newest_task_is_a_deletion(studio):
    studio.delete_task(2)
    studio.sync()
    assert (studio.marked(), studio.warnings()) == (OLDER, "")


@pytest.mark.parametrize("cause", ["gap", "webhook off", "other work missed"])
def test_export_names_the_tasks_where_a_deletion_could_have_gone_unheard(studio, store, cause):
    studio.restore(studio.backup)
    if cause == "gap":
        gaps.note_listening(store, unbroken_for=timedelta(0))
    elif cause == "webhook off":
        studio.has_webhook = False
    else:
        studio.reachable = False
        studio.edit(1, "gout")
    for _ in range(2):
        studio.sync()
        assert studio.marked() == OLDER
        assert "with task 2." in studio.warnings()
        assert "`curaloop sync --project 1 --keep-lost`" in studio.warnings()


@pytest.mark.parametrize(("button", "marked"), [("keep", BOTH), ("drop", OLDER)])
def test_lead_says_which_it_was(studio, project, button, marked):
    studio.restore(studio.backup)
    studio.has_webhook = False
    studio.sync()
    address = f"/projects/1/settings/{button}"
    assert address in project.client.get("/projects/1/settings").text
    assert project.client.post(address).status_code == 303
    studio.sync()
    assert studio.marked() == marked
    assert "--keep-lost" not in studio.warnings()


def test_emptying_the_project_sends_no_webhook_and_is_no_proof_of_a_restore(studio):
    studio.held["tasks"].clear()
    assert studio.sync().deleted == 2
    assert "with tasks 1, 2." in studio.warnings()


def test_task_from_before_work_that_is_left_was_deleted(studio):
    task = studio.add("rickets")
    studio.edit(1, "gout")
    studio.submit(task, "rickets")
    studio.reachable = False
    studio.delete_task(task)
    assert (studio.sync().deleted, studio.warnings()) == (1, "")
