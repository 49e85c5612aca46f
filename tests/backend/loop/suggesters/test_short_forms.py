"""A short form's concept, through a project's pipeline."""

from tests.backend.loop.suggesters.test_concepts import ids
from tests.backend.requests import CONCEPTS, FakeProject, config_with

STENOSIS, SPONDYLITIS = "MESH:D001024", "MESH:D013167"
VALVE = "Patients with aortic stenosis (AS) were followed. Severe AS was fatal."


def test_short_form_gets_the_id_of_the_long_form_whatever_it_was_taught_elsewhere(client, store, suggester):
    project = FakeProject(client, store, config=config_with("Disease", extra=CONCEPTS))
    project.setup()
    expected = {"aortic stenosis": (STENOSIS,), "AS": (STENOSIS,)}
    assert ids(suggester, project, VALVE) == expected
    for _ in range(2):
        project.correct("Patients with ankylosing spondylitis (AS) were followed. Severe AS was painful.")
    assert project.exported()[0].spans[1].concepts == (SPONDYLITIS,)
    assert ids(suggester, project, VALVE) == expected
