"""Whatever people do, and whatever becomes of the webhooks, the export is what they decided or says why not."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from backend.loop.gold import resolving, voting
from backend.loop.intake import derivation
from backend.loop.layers import concepts
from backend.loop.layers.opinions import saved
from backend.studio import annotations, picker, rewriting
from backend.studio.writer import Conflict
from corpora.concepts import concept_set, verdict_of
from corpora.formats.label_studio import regions
from tests.backend.curation.mending import MendedSession
from tests.backend.curation.sessions import Session

RULES = ("latest", "first", "majority", "agreed")


def play(client, suggester, rule, *, sessions, kind=MendedSession):
    options = {
        "max_examples": sessions,
        "stateful_step_count": 15,
        "suppress_health_check": list(HealthCheck),
        "phases": [Phase.generate],  # Shrinking a failed session takes minutes.
        "report_multiple_bugs": False,
    }
    # Each rule has a seed of its own, so that the rules do not all see the same sessions.
    factory = seed(RULES.index(rule))(lambda: kind(client, suggester, rule))
    run_state_machine_as_test(factory, settings=settings(**options))


@pytest.mark.parametrize(
    ("rule", "sessions"),
    [("latest", 6), *(pytest.param(rule, 8, marks=pytest.mark.slow) for rule in RULES[1:])],
)
def test_export_is_what_was_decided_or_names_the_task(client, suggester, rule, sessions):
    play(client, suggester, rule, sessions=sessions)


def test_no_concept_from_the_page_outlasts_a_new_label_in_label_studio(client, suggester):
    session = Session(client, suggester, "latest")
    session.save_on_the_page(task=1, curator=1, changes={1: (0, 2)}, fate="delivered")
    session.relabel(task=1, pick=0, fate="delivered")
    [document] = session.project.exported()
    assert [verdict_of(span) for span in document.spans if span.label == "Chemical"] == [("-",)]


def test_tab_on_a_skip_does_not_supersede_what_its_curator_submitted_meanwhile(client, suggester):
    session = Session(client, suggester, "latest")
    session.skip(task=1, curator=1, fate="delivered")
    session.open_the_page(task=1, curator=1)
    session.submit(task=1, curator=1, reading=(None, None, None), fate="delivered")
    with pytest.raises(Conflict, match="saved meanwhile"):
        session.tab[0].submit()


def any_edit_voids_a_decision(patch):
    recall = resolving.precedent

    def only_if_unedited(decision, history, text):
        return recall(decision, history, text) if history[-1].id in decision.settles else None

    patch.setattr(resolving, "precedent", only_if_unedited)


def first_curator_loses_their_place_by_editing(patch):
    patch.setattr(voting, "_in_order_of_creation", lambda revisions: sorted(revisions, key=saved))


def concept_is_that_of_whoever_saved_last(patch):
    patch.setattr(concepts.Concepts, "write", lambda _, gold, poll: gold)


def no_concept_is_an_empty_box(patch):
    patch.setattr(concepts, "verdict_set", concept_set)


def second_annotation_wins_silently(patch):
    resolve = resolving._gold

    def silent(*arguments):
        task = resolve(*arguments)
        return replace(task, caveats=tuple(caveat for caveat in task.caveats if caveat != "twice"))

    patch.setattr(resolving, "_gold", silent)


def spans_keep_their_offsets_in_an_edited_text(patch):
    patch.setattr(regions, "follow", lambda quotes, text: {})


def id_follows_its_mention_to_another_label(patch):
    patch.setattr(derivation, "outlives_relabelling", lambda *_: True)
    patch.setattr(derivation, "rightful_label", lambda *_: None)


def key_left_in_the_picker_chooses_a_candidate(patch):
    def sought(details):
        words, listed = picker.sought(details), picker.listed(details)
        return listed[1] if words == "2" and len(listed) > 1 else words

    patch.setattr(annotations, "picker", SimpleNamespace(**vars(picker) | {"sought": sought}))


def page_leaves_the_old_concept_in_its_box(patch):
    patch.setattr(rewriting, "_is_same_box", lambda span, before: True)


def mend_makes_its_annotation_the_latest(patch):
    patch.setattr(resolving, "at_own_time", lambda revision, _: revision)


def decision_does_not_follow_a_mend(patch):
    patch.setattr(resolving, "following_mends", lambda *unchanged: unchanged)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "rule", "complaint"),
    [
        (any_edit_voids_a_decision, "latest", "is not what was decided|wrong tasks are open"),
        (first_curator_loses_their_place_by_editing, "first", "is not what was decided"),
        (concept_is_that_of_whoever_saved_last, "majority", "is not what was decided"),
        (id_follows_its_mention_to_another_label, "latest", "is not what was decided"),
        (key_left_in_the_picker_chooses_a_candidate, "latest", "is not what was decided"),
        (decision_does_not_follow_a_mend, "latest", "is not what was decided|wrong tasks are open"),
        (mend_makes_its_annotation_the_latest, "latest", "is not what was decided"),
        (no_concept_is_an_empty_box, "latest", "is not what was decided"),
        (page_leaves_the_old_concept_in_its_box, "latest", "is not what was decided|page shows|not saved"),
        (second_annotation_wins_silently, "latest", "a double is not reported"),
        (spans_keep_their_offsets_in_an_edited_text, "latest", "on other words|readable work|page shows"),
    ],
)
def test_sessions_find_a_fault_whose_fix_is_taken_out(client, suggester, monkeypatch, fault, rule, complaint):
    fault(monkeypatch)
    # Mends would only thin out the steps that find the other faults.
    kind = MendedSession if "mend" in fault.__name__ else Session
    with pytest.raises(AssertionError, match=complaint):
        play(client, suggester, rule, sessions=60, kind=kind)
