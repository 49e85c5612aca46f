import pytest

from backend.loop import projects
from backend.studio.curating.curator import Curator, describe
from backend.studio.setup.page_link import with_link, without_link
from corpora.errors import UserError
from tests.backend.lines import ASPIRIN, ASTHMA, FEVER
from tests.backend.requests import config_with

DEFINED = "🙂 We saw morning wheeze (MW) in 9. MW and morning wheeze went with asthma."


def offered(offers):
    return [[concept["id"] for concept in offer["concepts"]] for offer in offers]


def test_marked_words_bring_their_repeats_and_abbreviation_but_not_one_that_was_removed(open_tab):
    tab = open_tab(DEFINED)
    tab.remove(*(mention for mention in tab.mentions if tab.words(mention) != "asthma"))
    tab.mark("morning wheeze", "Disease")
    assert [words for words, *_ in tab.shown()] == ["morning wheeze", "MW", "MW", "morning wheeze", "asthma"]
    assert len({mention["term"] for mention in tab.mentions}) == 2
    removed = tab.named("MW")
    tab.remove(*removed)
    tab.mark("morning wheeze", "Disease", removed=removed)
    assert not tab.named("MW")


def test_stretched_mention_keeps_its_id_and_concept_and_another_label_nests(open_tab):
    tab = open_tab("Allergic asthma is common.")
    tab.remove(*tab.mentions)
    tab.mark("asthma", "Disease")
    tab.link("asthma", FEVER)
    [before] = tab.mentions
    tab.mark("Allergic asthma", "Disease")
    tab.mark("Allergic", "Chemical")
    [after] = tab.named("Allergic asthma")
    assert (after["id"], after["concepts"][0]["id"], len(tab.mentions)) == (before["id"], FEVER, 2)
    assert "new words suggest" in after["doubt"]
    assert after["runner_up"]["id"] == offered(tab.offers("Allergic asthma"))[0][0] != FEVER


def test_relabelled_mention_loses_an_id_that_its_label_cannot_have(open_tab):
    tab = open_tab()
    tab.relabel("Aspirin", "Disease")
    assert tab.shown()[0][:2] == ("Aspirin", "Disease")
    assert ASPIRIN not in tab.shown()[0]


def test_picker_offers_candidates_names_and_ids_that_the_label_can_have(open_tab):
    tab = open_tab()
    assert offered(tab.offers("asthma"))[0] == [ASTHMA]
    assert "Bronchial Asthma" in tab.offers("asthma")[0]["detail"]
    assert ["MESH:D001982"] in offered(tab.offers("asthma")), "the broader Bronchial Diseases"
    assert [FEVER] in offered(tab.offers("asthma", "feve"))
    assert offered(tab.offers("asthma", "d005334, D001249"))[0] == [ASTHMA, FEVER]
    assert [ASPIRIN] not in offered(tab.offers("asthma", ASPIRIN))
    with pytest.raises(ValueError, match="at most"):
        tab.offers("asthma", "a" * 10**6)


def test_blind_task_gets_no_suggestion_no_concept_and_no_ranking(open_tab, studio, store):
    suggested = open_tab()
    projects.configure(store, studio.project.stored, {"blind": 100})
    tab = open_tab(suggested.id)
    assert (tab.mentions, tab.relations, tab.task["ranking"], tab.task["blind"]) == ([], [], [], True)
    tab.mark("asthma", "Disease")
    assert tab.shown() == [("asthma", "Disease")] * 2
    assert (tab.offers("asthma"), offered(tab.offers("asthma", "asthma"))[0]) == ([], [ASTHMA])


def test_label_that_the_config_lacks_is_refused(open_tab):
    with pytest.raises(UserError, match="Gene cannot go"):
        open_tab().mark("gout", "Gene")


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        (
            config_with("Disease", extra='<Rating name="stars" toName="text" required="true"/>'),
            '<Rating name="stars">',
        ),
        (config_with("Disease", extra='<Rating name="stars" toName="text"/>'), None),
    ],
)
def test_only_a_required_control_that_the_page_lacks_stops_it(studio, problem):
    studio.project.setup()
    project = studio.project.stored
    found = describe(project, Curator("1", "", project.id, studio.same_project(None)))["problem"]
    assert problem in found if problem else found == ""


def test_link_in_the_instructions_is_added_once_and_taken_away_whole(studio, store):
    project = studio.same_project(None).model_copy(update={"expert_instruction": "<p>Mark <b>all</b>.</p>"})
    linked = project.model_copy(update={"expert_instruction": with_link(store.settings, project)})
    moved = store.settings.model_copy(update={"browser_url": "https://example.org"})
    assert with_link(store.settings, linked) == linked.expert_instruction
    assert with_link(moved, linked).count("/curate") == with_link(moved, linked).count("example.org") == 1
    assert without_link(linked) == project.expert_instruction
