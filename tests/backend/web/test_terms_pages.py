"""Ruling on terms from the dashboard."""

from lxml import html

from backend.store import projects

TERMS = "/projects/1/terms"


def rule(client, **form):
    response = client.post(TERMS, data=form, follow_redirects=True)
    return response.status_code, html.fromstring(response.data)


def test_unmarked_words_are_pinned_with_a_concept_and_blocked_under_every_label(client, project):
    project.setup()
    _, page = rule(client, new=1, key="zeta fog", label="Disease", concept="gout", ruling="pinned")
    assert "MESH:D006073" in page.find(".//tbody").text_content()
    rule(client, new=1, key="asthma", label="", ruling="blocked")
    assert project.suggested("He had zeta fog and asthma.") == [("zeta fog", "Disease")]


def test_refused_form_keeps_what_was_typed(client, project):
    project.setup()
    code, page = rule(client, new=1, key='zeta "fog"', label="Chemical", concept="D00650", ruling="pinned")
    assert code == 422
    assert "neither an id for Chemical" in page.find(".//*[@role='alert']").text_content()
    assert dict(page.forms[0].form_values()) == {
        "new": "1",
        "key": 'zeta "fog"',
        "label": "Chemical",
        "concept": "D00650",
        "ruling": "pinned",
    }


def test_page_of_a_term_names_who_taught_it(client, project, store):
    project.annotate("The room.", ("room", "Disease"), completed_by=4)
    project.annotate("A room.", ("room", "Disease"), completed_by=5)
    with store.write() as session:
        projects.change(session, project.stored.id, curator_names={"4": "<b>Lead</b>"})
    page = html.fromstring(client.get("/projects/1/term?key=room&label=Disease").data)
    assert page.xpath("//tbody/tr/th/text()") == ["Curator 5", "<b>Lead</b>"]


def test_enter_in_a_box_makes_no_ruling_that_was_not_chosen(client, project):
    project.annotate("The room.", ("room", "Disease"))
    for address in (TERMS, "/projects/1/term?key=room&label=Disease"):
        [form] = html.fromstring(client.get(address).data).xpath("//form[.//input[@name='concept']]")
        assert not form.xpath(".//button[@name]")
        code, _ = rule(client, **dict(form.form_values()) | {"key": "room"})
        assert code == 422


def test_buttons_narrow_a_ruling_to_one_letter_case_and_lift_it(client, project):
    def press(page, words):
        [button] = page.xpath("//button[.=$words]", words=words)
        return rule(client, **dict(button.getparent().form_values()), ruling=button.get("value"))[1]

    project.setup()
    _, page = rule(client, from_term=1, key="ZFA", label="Disease", ruling="pinned")
    assert len(project.suggested("ZFA and zfa.")) == 2
    page = press(page, "Hold only in this letter case")
    assert project.suggested("ZFA and zfa.") == [("ZFA", "Disease")]
    press(page, "Unpin")
    assert project.suggested("ZFA and zfa.") == []
