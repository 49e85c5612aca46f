"""Finding more terms from seeds, and answering for them."""

import pytest
from lxml import html

from backend.loop import projects
from backend.loop.memory import phrases, rulings
from backend.loop.memory.patterns import pattern_rule, pin_pattern
from backend.loop.pool.adding import Addition
from backend.reports.similar_phrases import similar_phrases
from corpora import Document
from corpora.errors import UserError
from tests.backend.requests import FakeProject, config_with

PAGE = "/projects/1/terms/suggest"
TASK = "Aspirin harmed the <b>liver</b>, the spleen and the CNS."
POOL = ["Patients had pain in the kidney and the spleen.", "A study of the pancreas in 1990."]


@pytest.fixture
def project(client, store):
    made = FakeProject(client, store, config=config_with("Site", "Other"))
    made.suggested(TASK)
    Addition(store, made.stored).add(list(map(Document, POOL)))
    return made


def offered(project, *seeds, label="Site", limit=None):
    return [one.term for one in similar_phrases(project.store, project.stored, label, seeds, limit).phrases]


def test_seeds_are_typed_or_else_marked_and_what_is_settled_is_left_out(project, store):
    with pytest.raises(UserError, match="Give a few such terms"):
        offered(project)
    assert set(offered(project, "Liver", limit=3)) == {"kidney", "spleen", "pancreas"}
    project.annotate("The liver.", ("liver", "Site"))
    assert set(offered(project, limit=3)) == {"kidney", "spleen", "pancreas"}
    rulings.block(store, project.stored, "kidney")
    rulings.pin(store, project.stored, "spleen", "Other")
    pin_pattern(store, project.stored, pattern_rule(project.stored, "panc.*", "Site"))
    assert not {"liver", "kidney", "spleen", "pancreas"} & set(offered(project))


@pytest.mark.postgresql
def test_a_rejection_holds_for_its_label_under_any_name_until_it_is_restored(project, store):
    project.annotate("The liver and the spleen.", ("liver", "Site"))
    phrases.reject(store, project.stored, "site", ["KIDNEY", "kidney"])
    assert "kidney" not in offered(project) and "kidney" in offered(project, "liver", label="Other")
    project.config = config_with("Organ", "Other")
    project.setup()
    projects.configure(store, project.stored, {"rename": "Site=Organ"})
    assert "kidney" not in offered(project, label="Organ")
    phrases.restore(store, project.stored, "Organ", ["Kidney"])
    assert "kidney" in offered(project, label="Organ")
    with pytest.raises(UserError, match="No such phrase"):
        phrases.restore(store, project.stored, "Organ", ["kidney"])


def test_page_pins_what_is_accepted_and_never_shows_an_answered_phrase_again(project, client):
    def rows(page):
        return page.xpath("//tbody/tr/th/text()")

    page = html.fromstring(client.get(PAGE, query_string={"label": "Site", "seeds": "heart,1,2-x"}).data)
    assert rows(page)[:2] == ["heart", "1,2-x"] and "<b>liver</b>" in page.find(".//tbody").text_content()
    answers = {"phrase:spleen": "accept", "phrase:CNS": "accept", "phrase:kidney": "reject"}
    page = html.fromstring(client.post(PAGE + page.forms[1].action, data=answers, follow_redirects=True).data)
    assert page.forms[0].fields["seeds"] == "heart, 1,2-x, spleen, CNS"
    assert "liver" in rows(page) and not {"spleen", "CNS", "kidney"} & set(rows(page))
    assert project.suggested("Spleen, kidney, CNS and cns.") == [("Spleen", "Site"), ("CNS", "Site")]


@pytest.mark.parametrize("asked", [{}, {"label": "None such"}, {"label": "Site", "seeds": "!!"}])
def test_page_explains_what_it_cannot_rank(project, client, asked):
    response = client.get(PAGE, query_string=asked)
    assert response.status_code == 422 and 'role="alert"' in response.text
