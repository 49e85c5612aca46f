from dataclasses import replace

import pytest

from corpora import Document, Span
from corpora.document import Relation
from corpora.errors import UserError
from corpora.pubmed import eutils, papers
from corpora.pubmed.eutils import Service
from corpora.pubmed.papers import Papers
from tests.backend.articles import CUT_AT, Pushing, article
from tests.backend.requests import CONCEPTS, config_with, marked, mentions, region
from tests.ncbi import FakeNcbi, Paper

RELATIONS = '<Relations><Relation value="CID"/></Relations>'
TEXT = "Aspirin caused asthma and wobbles."
TAGGED = Document(
    TEXT,
    id="1",
    spans=(
        Span(0, 7, "chemical", concepts=("D001241",)),
        Span(26, 33, "SpecificDisease", concepts=("D004244",)),
        Span(8, 14, "Verb"),
    ),
    relations=(Relation("CID", ("D001241", "D004244")), Relation("Bind", ("D001241", "D004244"))),
)
SHOWN = [("Aspirin", "Chemical"), ("wobbles", "Disease")]


@pytest.fixture
def studio(project):
    project.config = config_with("Disease", "Chemical", extra=CONCEPTS + RELATIONS)
    return Pushing(project)


def test_push_that_fails_midway_keeps_what_it_had_and_resumes(project, studio, monkeypatch):
    monkeypatch.setattr(eutils, "RETRY_WAITS", ())
    monkeypatch.setattr(eutils, "WINDOW", 0)
    monkeypatch.setattr(papers, "RECORDS_AT_ONCE", 2)
    with FakeNcbi([Paper(str(n), f"Gout {n}.") for n in range(1, 6)], window=0) as ncbi:
        ncbi.faults = [None, None, 503]
        with pytest.raises(UserError, match="503"):
            studio.push(papers=Papers(Service(ncbi.url), query="gout"))
        assert len(project.data) == 2
        ncbi.requests.clear()
        pushed = studio.push(papers=Papers(Service(ncbi.url), query="gout", full_text=True))
    assert (pushed.added, pushed.already_there, pushed.there_as_abstracts) == (3, 2, 2)
    assert ncbi.fetched() == ["3", "2", "1"]
    assert [data["id"] for data in project.data.values()] == list("54321")


def test_number_that_json_lacks_is_sent_as_null(project, studio):
    studio.push(Document("Gout.", meta={"year": float("nan"), "scores": [float("inf"), 0.5]}))
    assert project.data[1] == {"text": "Gout.", "year": None, "scores": [None, 0.5]}


def test_article_that_an_earlier_release_pushed_as_one_block_is_not_added_again(project, studio):
    project.add({"id": "101", "text": article().text})
    studio.set(cut_at=CUT_AT)
    assert studio.push(article()).added == 0


def test_files_spans_are_suggested_whatever_is_learned_and_are_no_gold_until_submitted(project, studio):
    pushed = studio.push(TAGGED, as_suggestions=True)
    assert (pushed.spans_left_out, pushed.relations_left_out, pushed.unknown_labels) == (1, 1, ["Verb"])
    project.annotate("Asthma and asthma.", ("asthma", "Disease"))
    studio.set(threshold=0.99)
    result = project.predict(1)["result"]
    assert marked(result) == SHOWN
    boxes = [item["value"]["text"] for item in result if item["type"] == "textarea"]
    assert boxes == [["MESH:D001241 (Aspirin)"], ["MESH:D004244 (Dizziness)"]]
    assert [item["labels"] for item in result if item["type"] == "relation"] == [["CID"]]
    assert TEXT not in [document.text for document in project.exported()]

    kept = [item | {"origin": "prediction"} for item in result]
    project.submit(1, [*kept, region(TEXT, "asthma", "Disease")])
    gold = project.exported(provenance=True)[0]
    assert mentions(gold) == [SHOWN[0], ("asthma", "Disease"), SHOWN[1]]
    assert [span.provenance.get("model") for span in gold.spans] == ["from-file", None, "from-file"]
    assert (gold.meta, [relation.type for relation in gold.relations]) == ({}, ["CID"])


def test_second_push_gives_the_spans_to_tasks_that_are_not_annotated(project, studio):
    studio.push(TAGGED, replace(TAGGED, id="2"))
    studio.annotated.add(2)
    assert ("wobbles", "Disease") not in marked(project.predict(1)["result"])
    for updated in (1, 0):
        pushed = studio.push(TAGGED, replace(TAGGED, id="2"), as_suggestions=True)
        assert (pushed.added, pushed.updated, pushed.spans_suggested) == (0, updated, 2)
    assert marked(project.predict(1)["result"]) == SHOWN


def test_edited_text_gets_the_models_suggestions(project, studio):
    studio.push(TAGGED, as_suggestions=True)
    project.data[1]["text"] = f"So: {TEXT}"
    assert ("asthma", "Disease") in marked(project.predict(1)["result"])


def test_sections_share_out_the_spans_and_the_linker_gives_the_ids_that_the_file_lacks(project, studio):
    studio.set(cut_at=CUT_AT)
    at = article().text.rindex("AS")
    studio.push(replace(article(), spans=(Span(at, at + 2, "Disease"),)), as_suggestions=True)
    [span, box] = project.predict(3)["result"]
    assert (span["value"]["text"], box["value"]["text"][0].split()[0]) == ("AS", "MESH:D013167")


def test_spans_follow_their_words_into_a_screen_with_two_texts(project):
    project.config = (
        '<View><Labels name="a" toName="title"><Label value="Disease"/></Labels><Text name="title" value="$title"/>'
        '<Labels name="b" toName="body"><Label value="Disease"/></Labels><Text name="body" value="$body"/></View>'
    )
    whole = article(gap="\n\n")
    at = whole.text.index("pain")
    Pushing(project).push(replace(whole, spans=(Span(at, at + 4, "Disease"),)), as_suggestions=True)
    assert marked(project.predict(1)["result"]) == [("pain", "Disease")]


@pytest.mark.parametrize(("spans", "message"), [((), "no spans"), (TAGGED.spans[2:], r"\(Verb\).*--map")])
def test_file_with_nothing_to_suggest_adds_nothing(project, studio, spans, message):
    with pytest.raises(UserError, match=message):
        studio.push(replace(TAGGED, spans=spans), as_suggestions=True)
    assert project.data == {}
