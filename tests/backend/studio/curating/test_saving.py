"""What the curator's page shows is what is exported, whichever screen saves it next."""

from copy import deepcopy

import pytest

from backend.reports.progress.outcomes import progress
from backend.reports.snapshot import read_snapshot
from backend.studio.api import StudioError
from backend.studio.setup.templates import template
from backend.studio.writer import Conflict
from corpora.concepts import has_no_concept
from tests.backend.lines import ASPIRIN, ASTHMA, FEVER, GOUT, HEPARIN, pairs
from tests.backend.page import StudioAs, as_the_editor_saves
from tests.backend.requests import mentions, region

INDUCED = {"type": "CID", "first": ASPIRIN, "second": ASTHMA}
ANSWERS = """
<Choices name="assertion" toName="text" perRegion="true"><Choice value="Absent" alias="no"/></Choices>
<TextArea name="note" toName="text"/><Rating name="stars" toName="text"/></View>"""


def annotation(studio, tab):
    [only] = studio.held["tasks"][tab.id]["annotations"]
    return only


def exported(studio):
    [document] = studio.project.exported()
    return document


def save_in_the_editor(studio, tab, change=lambda result: result):
    result = change(as_the_editor_saves(annotation(studio, tab)["result"]))
    StudioAs(studio, 1).change_annotation(annotation(studio, tab)["id"], {"result": result})


def test_page_opens_with_the_suggestions_and_saves_them_without_a_webhook(open_tab, studio):
    studio.reachable = False
    tab = open_tab()
    assert tab.shown()[:2] == [("Aspirin", "Chemical", ASPIRIN), ("asthma", "Disease", ASTHMA)]
    assert INDUCED in tab.relations
    assert {(pair["first"], pair["second"]) for pair in tab.task["ranking"]} >= {(ASPIRIN, ASTHMA)}
    tab.submit()
    assert mentions(exported(studio)) == [shown[:2] for shown in tab.shown()]
    assert pairs(exported(studio)) == {tuple(pair.values()) for pair in tab.relations}
    assert studio.sync().stored == 0


def test_rejected_relation_stays_away_though_its_line_went_with_a_mention(open_tab, studio):
    tab = open_tab()
    tab.remove(tab.named("asthma")[0])
    tab.mark("caused asthma", "Disease", alone=True)
    tab.link("caused asthma", ASTHMA)
    tab.relations = []
    tab.submit()
    assert pairs(exported(studio)) == set()
    save_in_the_editor(studio, tab)
    assert pairs(exported(studio)) == set()


def test_relation_moves_to_another_mention_when_its_own_is_removed(open_tab, studio):
    tab = open_tab()
    tab.remove(tab.named("asthma")[0])
    tab.relations = [INDUCED]
    tab.submit()
    assert pairs(exported(studio)) == {("CID", ASPIRIN, ASTHMA)}


def test_relation_to_one_of_a_mentions_ids_survives_both_screens(open_tab, studio):
    tab = open_tab()
    tab.link("gout", GOUT, FEVER)
    tab.relations = [{"type": "CID", "first": HEPARIN, "second": FEVER}]
    tab.submit()
    first = exported(studio)
    assert pairs(first) == {("CID", HEPARIN, FEVER)}
    save_in_the_editor(studio, tab)
    assert exported(studio) == first
    assert open_tab(tab.id).relations == tab.relations


def test_mention_with_no_concept_can_be_related(open_tab, studio):
    tab = open_tab()
    tab.link("gout")
    tab.relations = [{"type": "CID", "first": HEPARIN, "second": tab.named("gout")[0]["term"]}]
    tab.submit()
    assert [has_no_concept(span) for span in exported(studio).spans].count(True) == 1
    assert open_tab(tab.id).relations == tab.relations


@pytest.mark.parametrize("config", [template("chemical-disease").rpartition("</View>")[0] + ANSWERS])
def test_answers_are_saved_and_what_the_page_cannot_show_is_kept(open_tab, studio):
    tab = open_tab()
    tab.named("gout")[0]["answers"], tab.answers = {"assertion": ["no"]}, {"note": ["<b>Odd</b>"]}
    tab.submit()
    stars = {"id": "s", "from_name": "stars", "to_name": "text", "type": "rating", "value": {"rating": 4}}
    save_in_the_editor(studio, tab, lambda result: [*result, stars])
    before = deepcopy(annotation(studio, tab)["result"])
    again = open_tab(tab.id)
    assert (again.named("gout")[0]["answers"], again.answers) == ({"assertion": ["no"]}, tab.answers)
    again.submit()
    assert as_the_editor_saves(annotation(studio, tab)["result"]) == before
    moved = open_tab(tab.id)
    moved.mark("for gout", "Disease")
    moved.answers = {}
    moved.submit()
    [span] = (span for span in exported(studio).spans if span.attributes)
    assert (span.id, span.concepts, span.attributes) == (
        tab.named("gout")[0]["id"],
        (GOUT,),
        {"assertion": "no"},
    )
    assert [item for item in annotation(studio, tab)["result"] if item["type"] != "relation"][-1] == stars


def test_second_tab_cannot_save_over_the_first(open_tab, studio):
    first = open_tab()
    second = open_tab(first.id)
    first.remove(*first.named("gout"))
    first.submit(relations=[])
    with pytest.raises(Conflict, match="saved meanwhile"):
        second.submit()
    third, fourth = open_tab(first.id), open_tab(first.id)
    third.link("asthma", FEVER)
    third.submit()
    with pytest.raises(Conflict, match="changed meanwhile"):
        fourth.submit()
    assert exported(studio).spans[1].concepts == (FEVER,)
    assert annotation(studio, first)["lead_time"] == 14


def test_saving_again_after_a_lost_reply_makes_one_annotation(open_tab, studio):
    tab = open_tab()
    tab.api.loses_replies = True
    with pytest.raises(StudioError):
        tab.submit()
    tab.submit()
    assert annotation(studio, tab)["lead_time"] == 7


def test_own_draft_is_taken_up_and_an_unseen_one_is_not_saved_over(open_tab, studio):
    task = studio.add("Gout and zorbitis.")
    StudioAs(studio, 1).draft(task, [region("Gout and zorbitis.", "zorbitis", "Chemical")])
    tab = open_tab(task)
    assert (tab.task["state"], tab.shown()) == ("draft", [("zorbitis", "Chemical")])
    tab.submit()
    again = open_tab(task)
    assert again.task["state"] == "submitted"
    StudioAs(studio, 2).draft(task, [], annotation(studio, tab)["id"])
    with pytest.raises(Conflict, match="draft"):
        again.submit(mentions=[])


def test_edited_text_refuses_the_save(open_tab, studio):
    tab = open_tab()
    studio.held["tasks"][tab.id]["data"] = {"text": "Note. " + tab.task["text"]}
    with pytest.raises(Conflict, match="edited"):
        tab.submit()


def test_skip_is_not_exported_and_can_be_done_after_all(open_tab, studio):
    tab = open_tab()
    tab.submit(skipped=True)
    assert studio.project.exported() == []
    again = open_tab(tab.id)
    assert (again.task["state"], again.shown()) == ("skipped", tab.shown())
    again.submit()
    assert len(exported(studio).spans) == len(tab.mentions)


def test_curator_sees_nobody_elses_work(open_tab, studio):
    first = open_tab()
    suggested = first.shown()
    first.mark("eased", "Chemical")
    first.submit()
    second = open_tab(first.id, user=2)
    assert (second.task["state"], second.shown()) == ("new", suggested)
    assert first.named("eased")[0]["id"] not in str(second.task)


def test_progress_gives_time_and_edits_for_each_screen(open_tab, studio, store):
    tab = open_tab()
    tab.remove(tab.named("asthma")[1])
    tab.submit()
    save_in_the_editor(studio, tab)
    studio.annotate("Gout again.", "Gout")
    screens = progress(store, read_snapshot(store, studio.project.stored)).by_screen
    found = {name: (own.annotations, own.edits, own.seconds.median) for name, own in screens.items()}
    assert found == {"page": (1, 1, 7), "label_studio": (1, None, 4)}


@pytest.mark.parametrize("config", [template("biored")])
def test_one_change_in_two_genes_is_related_apart_on_both_screens(open_tab, studio):
    tab = open_tab("GJB2 c.35delG causes deafness, whereas c.35delG in PAX6 causes aniridia.")
    one, other = (mention["concepts"][0]["id"] for mention in tab.named("c.35delG"))
    assert (one, other) == ("c|DEL|35|G@NCBIGene:2706", "c|DEL|35|G@NCBIGene:5080")
    assert {one, other} <= {pair[end] for pair in tab.task["ranking"] for end in ("first", "second")}
    deafness = tab.named("deafness")[0]["concepts"][0]["id"]
    tab.relations = [{"type": "Association", "first": deafness, "second": one}]
    tab.submit()
    first = exported(studio)
    assert pairs(first) == {("Association", deafness, one)}
    assert [span.concepts for span in first.spans if span.label == "Variant"] == [("c|DEL|35|G",)] * 2
    save_in_the_editor(studio, tab)
    assert exported(studio) == first
    assert open_tab(tab.id).relations == tab.relations
