"""Pinning, blocking and forgetting, as the lead and the curators meet them."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from backend.loop import projects
from backend.loop.memory.rulings import block, forget, lift, pin, reset, restore
from backend.loop.memory.teaching import memory_without
from backend.loop.sharing.packaged import PackagedProject
from backend.loop.suggesters.from_file import SUGGESTED, suggestion_record
from backend.reports.known_terms import find_term, in_detail, list_terms, votes_on
from backend.reports.mends import list_guidelines
from backend.settings import Settings
from backend.store import Store
from corpora import Document, Span
from corpora.errors import UserError
from tests.backend.requests import FakeProject, config_with, marked, region
from tests.fixtures.make_release import RELEASES, project_in

ASTHMA = "Patients given aspirin developed asthma."
ROOM = [("room", "Disease")]


def states(project):
    return {(term.term, term.label): term.state for term in list_terms(project.store, project.stored)}


@pytest.mark.postgresql
def test_pin_overrules_the_votes_until_it_is_reset(project, store):
    project.annotate("The room.", *ROOM)
    pin(store, project.stored, "room")
    for _ in range(2):
        project.correct("Another room.", remove=["room"])
    assert project.suggested("A room.") == ROOM
    reset(store, project.stored, "room")
    assert project.suggested("A room.") == []


def test_rejection_counts_after_a_term_is_forgotten(project, store):
    for _ in range(3):
        project.correct(ASTHMA)
    forget(store, project.stored, "asthma")
    project.correct(ASTHMA, remove=["asthma"])
    assert project.suggested(ASTHMA) == [("aspirin", "Chemical")]
    assert states(project)["asthma", "Disease"] == "rejected"
    reset(store, project.stored, "asthma")
    assert find_term(store, project.stored, "asthma").votes_for == 3


def test_addition_counts_after_a_term_is_forgotten(project, store):
    old = project.annotate("The room.", *ROOM)
    forget(store, project.stored, "room")
    assert project.suggested("A room.") == []
    project.annotate("This room.", *ROOM)
    project.delete(old)
    assert project.suggested("A room.") == ROOM
    assert find_term(store, project.stored, "room").votes_for == 1


def test_saving_an_annotation_again_does_not_bring_back_what_was_forgotten(project, store):
    text = "The room and the hall."
    task, marks = project.add(text), [region(text, words, "Disease") for words in ("room", "hall")]
    annotation = project.submit(task, marks[:1])
    forget(store, project.stored, "room")
    project.submit(task, marks, id=annotation, action="ANNOTATION_UPDATED")
    assert project.suggested("A room, a hall.") == [("hall", "Disease")]


def test_term_that_the_first_release_forgot_starts_afresh(tmp_path):
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        database.execute("UPDATE terms SET ruling = 'forgotten' WHERE key = 'vrellosis'")
        [(votes,)] = database.execute("SELECT evidence FROM terms WHERE key = 'vrellosis'")
    assert json.loads(votes)["support"]
    with Store(Settings(home=home)) as store:
        project = project_in(store)
        term = find_term(store, project.stored, "vrellosis")
        assert (term.state, term.votes_for) == ("forgotten", 0)
        assert reset(store, project.stored, "vrellosis")[0].evidence.support == json.loads(votes)["support"]


def test_block_stops_the_model_and_outlasts_later_votes(project, store):
    project.setup()
    block(store, project.stored, "Asthma")
    project.annotate("She has asthma.", ("asthma", "Chemical"))
    assert project.suggested(ASTHMA) == [("aspirin", "Chemical")]
    reset(store, project.stored, "asthma")
    assert len(project.suggested(ASTHMA)) == 2
    assert "blocked" not in states(project).values()


def test_block_under_one_label_leaves_the_others_and_longer_terms(project, store):
    project.setup()
    block(store, project.stored, "cancer", "disease")
    block(store, project.stored, "aspirin", "Disease")
    assert project.suggested("Patients with cancer took aspirin for breast cancer.") == [
        ("aspirin", "Chemical"),
        ("breast cancer", "Disease"),
    ]


def test_rulings_hold_where_memory_is_off(project, store):
    project.setup({"no_memory": "Disease"})
    block(store, project.stored, "asthma")
    pin(store, project.stored, "patients", "Disease")
    assert project.suggested(ASTHMA) == [("Patients", "Disease"), ("aspirin", "Chemical")]


def test_pinned_short_form_that_nobody_marked_is_suggested_where_it_is_defined(client, store):
    project = FakeProject(client, store, config=config_with("Assay"))
    project.setup()
    pin(store, project.stored, "ZFA")
    assert project.suggested("A zeta fog assay (ZFA) was run.") == [("ZFA", "Assay")]


def test_capitals_are_not_taken_for_a_word_that_was_rejected(project, store):
    slip = project.annotate("It is all.", ("all", "Disease"))
    project.correct("They all left.", remove=["all"])
    project.delete(slip)
    assert [term.key for term in pin(store, project.stored, "ALL", "Disease")] == ["ALL"]


@pytest.mark.parametrize(
    ("words", "label", "message"),
    [
        ("zorblat", None, "Say which label you mean: Disability, Gene"),
        ("zorblat", "Protein", "no label 'Protein'"),
        ("without", "Negation", "only around other spans"),
        (" ... ", "Gene", "is no term"),
        ("word " * 17, "Gene", "is no term"),
    ],
)
def test_term_that_cannot_be_pinned_says_why(client, store, words, label, message):
    project = FakeProject(client, store, config=config_with("Disability", "Negation", "Gene"))
    project.setup()
    with pytest.raises(UserError, match=message):
        pin(store, project.stored, words, label)
    assert states(project) == {}


def test_memory_for_the_gate_lacks_held_out_lessons_and_keeps_the_rulings(project, store):
    project.annotate("The room, hall and attic.", *[(word, "Disease") for word in ("room", "hall", "attic")])
    held_out = project.add("The cellar.")
    project.submit(held_out, [region("The cellar.", "cellar", "Disease")])
    block(store, project.stored, "hall")
    forget(store, project.stored, "attic")
    pin(store, project.stored, "porch", "Disease")
    memory = memory_without(store, project.stored, {held_out})
    actions = [
        memory.treatment(key, "Disease").action for key in ("room", "hall", "attic", "cellar", "porch")
    ]
    assert actions == ["suggest", "suppress", None, None, "suggest"]


@pytest.mark.postgresql
def test_rulings_and_forgotten_votes_follow_a_renamed_label(project, store):
    project.annotate("The room.", *ROOM)
    forget(store, project.stored, "room")
    block(store, project.stored, "asthma", "Disease")
    project.config = config_with("Illness", "Chemical")
    project.setup()
    projects.configure(store, project.stored, {"renames": {"Disease": "Illness"}})
    assert states(project) == {("room", "Illness"): "forgotten", ("asthma", "Illness"): "blocked"}
    assert project.suggested("A room with asthma and gout.") == [("gout", "Illness")]


def test_vote_is_credited_to_whoever_marked_the_term(project, store):
    text = "The room and the hall."
    task, marks = project.add(text), [region(text, words, "Disease") for words in ("room", "hall")]
    annotation = project.submit(task, marks[:1], completed_by=3, updated_by=3)
    project.submit(task, marks, id=annotation, action="ANNOTATION_UPDATED", completed_by=3, updated_by=9)
    known = [find_term(store, project.stored, words) for words in ("room", "hall")]
    votes = [in_detail(store, project.stored, term, votes_on(store, project.stored, term)) for term in known]
    assert [vote.curator for [vote] in votes] == ["3", "9"]


@pytest.mark.parametrize("typed", ["aids", "AIDS", "Aids", "aIDs"])
def test_ruling_holds_in_any_letter_case(project, store, typed):
    text = "He has AIDS, or aids, or Aids."
    project.annotate("She has AIDS.", ("AIDS", "Disease"))
    block(store, project.stored, typed)
    assert project.suggested(text) == []
    assert states(project)["AIDS", "Disease"] == "blocked"
    pin(store, project.stored, typed.swapcase(), "Disease")
    assert project.suggested(text) == [("AIDS", "Disease"), ("aids", "Disease"), ("Aids", "Disease")]
    lift(store, project.stored, "AIDS", "Disease")
    assert states(project)["AIDS", "Disease"] == "taught"
    assert "pinned" not in states(project).values()


def test_ruling_in_one_letter_case_leaves_the_others_and_prevails_there(project, store):
    project.setup()
    block(store, project.stored, "all", "Disease")
    pin(store, project.stored, "ALL", "Disease", match_case=True)
    pin(store, project.stored, "Porch", "Disease", match_case=True)
    block(store, project.stored, "porch", "Disease", "MESH:D006073")
    assert project.suggested("They all saw ALL, Porch and a porch.") == [
        ("ALL", "Disease"),
        ("Porch", "Disease"),
    ]


def test_votes_decide_outside_the_letter_case_of_a_block(project, store):
    project.setup()
    block(store, project.stored, "Room", "Disease", match_case=True)
    project.annotate("The room.", *ROOM)
    assert project.suggested("Room 1 is a room.") == ROOM


def test_forgetting_and_blocking_are_made_and_undone_apart(project, store):
    project.annotate("The room.", *ROOM)
    block(store, project.stored, "room", "Disease", "MESH:D006073")
    block(store, project.stored, "room", "Disease")
    for step, state, votes in (
        (forget, "blocked", 0),
        (lift, "forgotten", 0),
        (pin, "pinned", 0),
        (restore, "pinned", 1),
        (lift, "taught", 1),
    ):
        step(store, project.stored, "room")
        term = find_term(store, project.stored, "room")
        assert (term.state, term.votes_for, term.blocked_concepts) == (state, votes, ("MESH:D006073",))
    assert lift(store, project.stored, "room", concept="MESH:D006073")[0].concepts.blocked == ()


def test_rulings_overrule_a_files_own_suggestions_and_votes_do_not(project, store):
    text = "AIDS, a cold and a porch in the room."
    spans = Span(0, 4, "Disease"), Span(8, 12, "Disease", concepts=("MESH:D003139",))
    task = project.add({"text": text, SUGGESTED: suggestion_record(Document(text, spans=spans))})
    project.annotate("The room.", *ROOM)
    assert "D003139" in json.dumps(project.predict(task))
    block(store, project.stored, "aids")
    block(store, project.stored, "cold", "Disease", "MESH:D003139")
    pin(store, project.stored, "porch", "Disease")
    assert marked(project.predict(task)["result"]) == [("cold", "Disease"), ("porch", "Disease")]
    assert "D003139" not in json.dumps(project.predict(task))


def test_earlier_releases_pin_on_a_short_form_keeps_its_letter_case(tmp_path):
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        database.execute(
            "UPDATE terms SET ruling = 'pinned', key = 'ALL', text = 'ALL' WHERE key = 'vrellosis'"
        )
    with Store(Settings(home=home)) as store:
        memory = memory_without(store, project_in(store).stored, ())
    assert [memory.treatment(words, "Disease").action for words in ("ALL", "all")] == ["suggest", None]


def test_earlier_releases_pinned_and_blocked_concepts_become_guidelines(tmp_path):
    home = shutil.copytree(RELEASES / "0.2.0", tmp_path / "home")
    concepts = json.dumps({"pinned": ["MESH:D006073"], "blocked": ["MESH:D001249"]})
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        [(row, words, label, studio_id)] = database.execute(
            "SELECT terms.rowid, text, label, studio_id FROM terms JOIN projects ON projects.id = project_id LIMIT 1"
        )
        database.execute("UPDATE terms SET ruling = 'pinned', concepts = ? WHERE rowid = ?", (concepts, row))
    with Store(Settings(home=home)) as store:
        project = projects.find(store, studio_id)
        treated = memory_without(store, project, ()).treatment(words, label)
        listed = [one.guideline.rule for one in list_guidelines(store, project)]
    assert (treated.action, treated.concepts, treated.blocked) == (
        "suggest",
        ("MESH:D006073",),
        ("MESH:D001249",),
    )
    assert [rule.action for rule in listed if (rule.words, rule.label) == (words, label)] == ["add", "unlink"]


def test_model_file_of_the_first_format_keeps_what_its_rulings_meant(tmp_path):
    known = [
        {"key": key, "label": "Disease", "text": key, "evidence": {}, "ruling": ruling}
        for key, ruling in (("ALL", "pinned"), ("room", "forgotten"))
    ]
    empty = dict.fromkeys(("labels", "relation_types", "learned", "dictionaries"), ())
    stored = {"format": 1, "settings": {}, "lists": {}, "terms": known} | empty
    (tmp_path / "project.json").write_text(json.dumps(stored))
    read = PackagedProject.read(tmp_path).terms
    assert [(term.ruling, term.spelling) for term in read] == [("pinned", "ALL"), (None, "")]
