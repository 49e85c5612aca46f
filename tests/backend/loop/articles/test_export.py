import pytest
from lxml import html

from backend.loop.gold.held_out import is_held_out
from backend.loop.training.sources import linked
from backend.loop.training.training_set import training_set
from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export
from corpora.document import text_hash
from tests.backend.articles import CUT_AT, PARTS, Pushing, article
from tests.backend.requests import config_with, mentions, region

MARKS = {1: "ankylosing spondylitis", 2: "asthma", 3: "pain"}


@pytest.fixture
def studio(project):
    studio = Pushing(project)
    studio.set(cut_at=CUT_AT)
    assert studio.push(article()).added == 3
    return studio


def submit(project, task, words=None, **fields):
    drawn = region(project.data[task]["text"], words or MARKS[task], "Disease") | {"id": "same"}
    return project.submit(task, [drawn], **fields)


def exported(project):
    export = Export(project.store, project.stored)
    return list(export.documents()), " ".join(export.notes())


def passages(document):
    return [(p.type, p.attributes.get("section"), document.text[p.start : p.end]) for p in document.passages]


def test_sections_done_in_any_order_export_as_the_article(project, studio):
    for task in (3, 1, 2):
        submit(project, task)
    [joined], notes = exported(project)
    whole = article()
    assert (joined.id, joined.text, joined.passages, joined.meta) == (
        "101",
        whole.text,
        whole.passages,
        whole.meta,
    )
    assert mentions(joined) == [(words, "Disease") for words in MARKS.values()]
    assert len({span.id for span in joined.spans}) == 3
    assert "article" not in notes


def test_text_that_is_not_done_is_never_exported_as_unannotated(project, studio):
    submit(project, 1)
    submit(project, 2, was_cancelled=True)
    last = submit(project, 3)
    [joined], notes = exported(project)
    assert passages(joined) == PARTS[:2] + PARTS[5:]
    assert mentions(joined) == [(MARKS[1], "Disease"), ("pain", "Disease")]
    assert "101 (2 of 3 sections)" in notes
    listed = joined.meta["curaloop_sections"][1]
    assert article().text[listed["start_in_article"] :] == joined.text[listed["start"] : listed["end"]]

    [with_skip] = project.exported(include=["skipped"])
    assert with_skip.text == article().text
    assert with_skip.meta["curaloop_status"] == "skipped"

    project.delete(last)
    assert [d.text for d in project.exported()] == [article(PARTS[:2]).text]


def test_page_and_datasheet_say_which_articles_are_not_whole(client, project, studio):
    def said():
        page = html.fromstring(client.get("/projects/1/publish").data)
        export = Export(project.store, project.stored)
        warnings = page.xpath("string(//main/*[not(contains(@class, 'columns'))][contains(., 'article')])")
        return [
            "101 (2 of 3 sections)" in text
            for text in (warnings, markdown(datasheet(export, list(export.tasks()))))
        ]

    submit(project, 1)
    submit(project, 3)
    assert said() == [True, True]
    submit(project, 2)
    assert said() == [False, False]


@pytest.mark.parametrize("new", ["Each master baker", "A baker"])
def test_edited_section_moves_all_that_follows_it(project, studio, new):
    project.data[2]["text"] = project.data[2]["text"].replace("Each baker", new)
    for task in MARKS:
        submit(project, task)
    [joined], notes = exported(project)
    assert passages(joined) == [(*about, text.replace("Each baker", new)) for *about, text in PARTS]
    assert [words for words, _ in mentions(joined)] == list(MARKS.values())
    assert "101 (section 2)" in notes
    assert "passages" not in joined.meta


def test_deleted_section_comes_back_with_the_next_push_and_nothing_else_does(project, studio):
    submit(project, 1)
    project.delete(submit(project, 2, "aspirin"))
    project.data[1]["text"] += " Edited."
    del project.data[2]
    studio.set(cut_at=160)
    assert studio.push(article()).added == 0
    studio.set(cut_at=CUT_AT)
    assert studio.push(article()).added == 1
    submit(project, 3)
    submit(project, max(project.data), "asthma")
    whole, deleted = project.exported(include=["deleted"])
    assert (whole.text, mentions(whole)[1][0]) == (article().text, "asthma")
    assert (deleted.id, deleted.meta["curaloop_status"]) == ("101-task2", "deleted")


def test_article_is_annotated_for_the_labels_that_all_its_sections_had(project, studio):
    submit(project, 1)
    project.config = config_with("Disease", "Chemical", "Gene")
    submit(project, 2)
    assert project.exported()[0].labels == ("Disease", "Chemical")


def test_sections_share_a_split(project, studio):
    for task in MARKS:
        submit(project, task)
    by_split = [project.exported(split=split, splits="34/33/33") for split in ("train", "dev", "test")]
    assert [d.text for documents in by_split for d in documents] == [article().text]


def test_sections_are_held_out_together(project, studio):
    numbered = (article([(*about, f"{text} {n}") for *about, text in PARTS], id=str(n)) for n in range(50))
    sides = {is_held_out(text_hash(document.text)): document for document in numbered}
    project.data.clear()
    studio.push(*sides.values())
    for task in list(project.data):
        project.submit(task, [])
    found = training_set(project.store, project.stored, linked(project.store, project.stored, ()))
    assert {document.id for document in found.held_out} == {sides[True].id}
    assert {document.id for document in found.corrections} == {sides[False].id}
    assert {project.data[task]["id"] for task in found.held_out_tasks} == {sides[True].id}
