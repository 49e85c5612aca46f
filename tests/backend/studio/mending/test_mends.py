"""A mend changes what it lists and nothing else, in Label Studio and in the export, and can be undone."""

import pytest

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.loop.mending import orders
from backend.loop.mending.planning import Scope
from backend.loop.projects import configure
from backend.loop.training.due import outlook
from backend.reports.progress.outcomes import progress
from backend.reports.quality.agreement import agreement
from backend.reports.quality.disagreements import find_dispute
from backend.reports.snapshot import read_snapshot
from backend.studio.annotations import read_annotation
from backend.studio.api import StudioError
from backend.studio.label_config import parse
from corpora.errors import UserError
from tests.backend.curators import written
from tests.backend.lines import ASPIRIN, ASTHMA, FEVER, GOUT, HEPARIN, pairs
from tests.backend.page import StudioAs, Tab
from tests.backend.studio.mending.lead import Killed

TEXT = "Aspirin caused wheezing and gout. The asthma eased, and Gout did too."
DRUG, WHEEZE, ASTHMATIC, GOUTY = (
    f"Aspirin/Chemical={ASPIRIN}",
    f"wheezing={ASTHMA}",
    f"asthma={ASTHMA}",
    f"gout={GOUT}",
)
MARKS = DRUG, WHEEZE, GOUTY, ASTHMATIC
LINES = ("Aspirin", "CID", "wheezing"), ("Aspirin", "CID", "gout")


def exported(studio):
    return studio.project.exported(provenance=True)


def gold(studio):
    return [written(document) for document in studio.project.exported()]


def tasks(studio):
    return list(resolve(studio.project.store, studio.project.stored))


def settle(studio, task, curator):
    store, project = studio.project.store, studio.project.stored
    found = find_dispute(store, project, task)
    chosen = found.choice(next(a.id for a in found.annotations if a.author == str(curator)))
    adjudicate(store, project, task, chosen, author="lead", settles=found.revisions, replaces=found.replaces)


@pytest.mark.parametrize(
    ("asked", "marks", "related", "gone_and_moved"),
    [
        ({"action": "remove", "words": "GOUT"}, [DRUG, WHEEZE, ASTHMATIC], {ASTHMA}, (1, 0)),
        ({"action": "remove", "words": "wheezing"}, [DRUG, GOUTY, ASTHMATIC], {ASTHMA, GOUT}, (0, 0)),
        ({"action": "remove", "concept": "D001249"}, [DRUG, GOUTY], {GOUT}, (1, 0)),
        (
            {"action": "relink", "concept": "Asthma", "to_concept": "fever"},
            [DRUG, f"wheezing={FEVER}", GOUTY, f"asthma={FEVER}"],
            {FEVER, GOUT},
            (0, 1),
        ),
        (
            {"action": "relink", "words": "wheezing", "to_concept": FEVER},
            [DRUG, f"wheezing={FEVER}", GOUTY, ASTHMATIC],
            {ASTHMA, GOUT},
            (0, 0),
        ),
        (
            {"action": "relink", "words": "gout", "to_concept": ASTHMA},
            [DRUG, WHEEZE, f"gout={ASTHMA}", ASTHMATIC],
            {ASTHMA},
            (0, 1),
        ),
        (
            {"action": "relabel", "words": "asthma", "to_label": "chemical"},
            [DRUG, WHEEZE, GOUTY, "asthma/Chemical"],
            {ASTHMA, GOUT},
            (0, 0),
        ),
        ({"action": "add", "words": "gout"}, [*MARKS, f"Gout={GOUT}"], {ASTHMA, GOUT}, (0, 0)),
    ],
)
@pytest.mark.parametrize("webhooks", [True, False])
def test_mend_reaches_every_annotation_and_its_undoing_restores_them(
    studio, lead, asked, marks, related, gone_and_moved, webhooks
):
    task = studio.save(TEXT, *MARKS, lines=LINES).task
    studio.save(task, *MARKS, by=2, lines=[("Aspirin", "CID", "asthma"), LINES[1]])
    studio.reachable, before = webhooks, (studio.results(), exported(studio))
    done = lead.mend(**asked)
    assert (done.annotations, done.left, done.mend.state) == (2, [], "done")
    assert (done.mend.figures["relations_gone"], done.mend.figures["relations_moved"]) == gone_and_moved
    [work] = tasks(studio)
    assert not work.disputed
    config = parse(studio.project.config)
    for document in (
        work.document,
        *(read_annotation(r, work.document, config) for r in studio.results().values()),
    ):
        assert (written(document), pairs(document)) == (marks, {("CID", ASPIRIN, id) for id in related})
    assert studio.sync().stored == 0
    assert lead.undo(done.mend).annotations == 2
    assert (studio.results(), exported(studio)) == before
    with pytest.raises(UserError, match="undone already"):
        lead.undo(done.mend)


def test_one_of_several_ids_is_replaced_and_a_choice_is_set(studio, lead):
    studio.save(TEXT, f"wheezing={ASTHMA}|{GOUT}", DRUG)
    lead.mend("relink", concept=GOUT, to_concept=FEVER)
    assert lead.preview("relink", concept=GOUT, to_concept=FEVER).figures["mentions"] == 0
    lead.mend("choose", "wheezing", choice="assertion", answer="absent")
    [document] = studio.project.exported()
    [result] = studio.results().values()
    for found in (document, read_annotation(result, document, parse(studio.project.config))):
        assert [(s.concepts, s.attributes.get("assertion")) for s in found.spans if s.label == "Disease"] == [
            ((ASTHMA, FEVER), "no")
        ]


def test_lead_is_credited_with_just_the_mended_mentions_and_other_ids_stay_derived(studio, lead):
    studio.save(TEXT, DRUG, WHEEZE, GOUTY, "Gout")
    [[drug, _, *gouts]] = [document.spans for document in exported(studio)]
    assert gouts[1].provenance["derived"]
    lead.mend("relink", "wheezing", to_concept=FEVER)
    lead.mend("add", "asthma", label="Disease")
    [[same, wheezing, gout, added, repeat]] = [document.spans for document in exported(studio)]
    assert (same, [gout, repeat]) == (drug, gouts)
    assert {
        "curators": ["curator-A"],
        "concepts_by": ["curator-B"],
        "mend": 1,
    }.items() <= wheezing.provenance.items()
    assert {"curators": ["curator-B"], "mend": 2}.items() <= added.provenance.items()


def test_agreement_time_and_the_latest_curator_are_as_before(studio, lead):
    def measured():
        snapshot = read_snapshot(studio.project.store, studio.project.stored)
        opinions = [(o.author, o.made_at, o.seconds) for work in snapshot.works for o in work.opinions]
        return agreement(snapshot.works).to_json(), opinions, progress(studio.project.store, snapshot)

    first = studio.save(TEXT, GOUTY, WHEEZE, DRUG)
    studio.save(first.task, ASTHMATIC, DRUG, by=2)
    before = measured()
    assert lead.mend("remove", "gout").annotations == 1
    assert (measured(), gold(studio)) == (before, [[DRUG, ASTHMATIC]])


def test_page_opens_the_annotation_that_counts_though_a_mend_saved_another_later(suggester, studio, lead):
    task = studio.save(TEXT, GOUTY).task
    studio.save(task, ASTHMATIC)
    lead.mend("remove", "gout")
    assert Tab(suggester, studio, task).shown() == [("asthma", "Disease", ASTHMA)]


def test_outvoted_mention_is_found_by_its_concept(studio, lead):
    first = studio.save(TEXT, GOUTY)
    studio.save(first.task, DRUG, by=2)
    assert lead.mend("remove", concept=GOUT).mentions == 1


@pytest.mark.parametrize(
    ("asked", "marks", "related"),
    [
        ({"action": "remove", "words": "wheezing"}, [DRUG, GOUTY, ASTHMATIC], {ASTHMA}),
        ({"action": "remove", "concept": ASTHMA}, [DRUG, GOUTY], set()),
        ({"action": "add", "words": "eased", "label": "Disease"}, [*MARKS, "eased"], {ASTHMA}),
        (
            {"action": "relink", "concept": ASPIRIN, "to_concept": HEPARIN},
            [f"Aspirin/Chemical={HEPARIN}", WHEEZE, GOUTY, ASTHMATIC],
            {ASTHMA},
        ),
        (
            {"action": "relabel", "words": "gout", "to_label": "Chemical"},
            [DRUG, WHEEZE, "gout/Chemical", ASTHMATIC],
            {ASTHMA},
        ),
    ],
)
def test_decision_follows_a_mend_and_stays_settled(studio, lead, asked, marks, related):
    task = studio.save(TEXT, *MARKS, lines=LINES[:1]).task
    studio.save(task, DRUG, f"gout={FEVER}", "Gout=-", by=2, lines=LINES[1:])
    settle(studio, task, curator=1)
    before = exported(studio)
    done = lead.mend(**asked)
    [work] = tasks(studio)
    assert (written(work.document), {end for _, _, end in pairs(work.document)}) == (marks, related)
    assert work.adjudication
    assert not work.open
    lead.undo(done.mend)
    assert exported(studio) == before


def test_rejected_relation_does_not_come_back_under_a_new_concept(studio, lead):
    task = studio.save(TEXT, *MARKS).task
    studio.save(task, *MARKS, by=2, lines=LINES)
    settle(studio, task, curator=1)
    lead.mend("relink", concept=GOUT, to_concept=FEVER)
    [work] = tasks(studio)
    assert (pairs(work.document), work.open) == (set(), False)


def test_annotation_that_changed_has_a_draft_or_is_gone_is_left_and_named(studio, lead):
    edited, drafted, deleted, retyped, fine = (studio.save(f"{TEXT} {n}", GOUTY) for n in range(5))
    previewed = lead.preview("remove", "gout")
    studio.reachable = False
    studio.save(edited.task, GOUTY, DRUG, id=edited.id)
    StudioAs(studio, 1).draft(drafted.task, [], drafted.id)
    studio.delete(deleted.id)
    studio.save(deleted.task, GOUTY, by=9)
    studio.held["tasks"][retyped.task]["data"] = {"text": f"Note. {TEXT}"}
    before = studio.results()
    done = lead.confirm(previewed)
    assert studio.results() == before | {fine.id: []}
    assert (done.mentions, done.annotations) == (1, 1)
    causes = ("edited after the preview", "draft", "no longer in", "text has been edited")
    for one, annotation, cause in zip(done.left, (edited, drafted, deleted, retyped), causes, strict=True):
        assert (one["task"], one["annotation"], cause in one["reason"]) == (
            annotation.task,
            annotation.id,
            True,
        )
    assert lead.mend("remove", "gout", scope=Scope(only={(edited.task, 28, 32)})).annotations == 1


def test_undo_names_what_was_edited_and_can_be_tried_again_after_a_later_mend_is_undone(studio, lead):
    edited, _ = studio.save(f"{TEXT} 1", GOUTY, WHEEZE), studio.save(f"{TEXT} 2", GOUTY, DRUG)
    first, second = lead.mend("remove", "gout"), lead.mend("remove", "aspirin")
    studio.save(edited.task, ASTHMATIC, id=edited.id)
    assert len(lead.undo(first.mend).left) == 2
    lead.undo(second.mend)
    assert [one["annotation"] for one in lead.undo(first.mend).left] == [edited.id]
    assert gold(studio) == [[ASTHMATIC], [DRUG, GOUTY]]


def test_preview_that_was_made_while_another_mend_ran_still_applies(studio, lead):
    studio.save(TEXT, *MARKS)
    before = studio.results(), exported(studio)
    previews = [lead.preview("remove", words) for words in ("gout", "asthma", "gout")]
    assert [len(lead.confirm(one).left) for one in previews] == [0, 0, 1]
    assert gold(studio) == [[DRUG, WHEEZE]]
    for one in reversed(previews):
        lead.undo(one)
    assert (studio.results(), exported(studio)) == before


@pytest.mark.parametrize("webhooks", [True, False])
@pytest.mark.parametrize("undone", [True, False])
def test_mend_goes_on_or_is_undone_after_a_kill(studio, lead, webhooks, undone):
    for number in range(3):
        studio.save(f"{TEXT} {number}", GOUTY, DRUG)
    studio.reachable, lead.api.dies_after, before = webhooks, 2, exported(studio)
    previewed = lead.preview("remove", "gout")
    with pytest.raises(Killed):
        lead.confirm(previewed)
    if undone:
        assert (lead.undo(previewed).annotations, exported(studio)) == (2, before)
    else:
        assert (lead.go_on(previewed).annotations, gold(studio)) == (3, [[DRUG]] * 3)
        assert [work.opinions[0].mend.number for work in tasks(studio)] == [1] * 3


def test_training_waits_for_the_end_of_a_mend(studio, lead):
    for number in range(2):
        studio.save(f"{TEXT} {number}", GOUTY)
    configure(lead.store, studio.project.stored, {"retrain_after": 1})
    lead.api.dies_after, previewed = 1, lead.preview("remove", "gout")
    with pytest.raises(Killed):
        lead.confirm(previewed)
    assert outlook(lead.store, studio.project.stored).cause is None
    lead.go_on(previewed)
    assert outlook(lead.store, studio.project.stored).cause == "2 new corrections"


def test_outage_holds_a_mend_up_and_loses_nothing(studio, lead):
    studio.save(TEXT, GOUTY)
    studio.reachable, lead.api.loses_replies, previewed = False, True, lead.preview("remove", "gout")
    with pytest.raises(StudioError):
        lead.confirm(previewed)
    assert "did not save" in orders.numbered(lead.store, studio.project.stored, 1).problem
    done = lead.go_on(previewed)
    assert (done.annotations, done.mend.problem, gold(studio)) == (1, "", [[]])


def test_mend_does_not_say_that_a_curator_looked_for_a_later_label(studio, lead):
    studio.save(TEXT, GOUTY, DRUG)
    studio.project.config = studio.project.config.replace("</Labels>", '<Label value="Gene"/></Labels>')
    studio.sync()
    lead.mend("relabel", "aspirin", to_label="Gene")
    [document] = studio.project.exported()
    assert (written(document), document.labels) == (["Aspirin/Gene", GOUTY], ("Disease", "Chemical"))


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        ({"action": "remove", "label": "Disease"}, "words or a concept"),
        ({"action": "remove", "words": "--"}, "is no term"),
        ({"action": "relabel", "words": "gout", "to_label": "Gene"}, "has no label"),
        ({"action": "relink", "words": "gout", "to_concept": "gowt"}, "neither an id"),
        ({"action": "add", "words": "eased"}, "Say which label"),
        ({"action": "add", "concept": GOUT}, "words alone"),
        (
            {"action": "choose", "words": "gout", "choice": "assertion", "answer": "maybe"},
            "assertion=Present",
        ),
    ],
)
def test_mend_that_makes_no_sense_is_refused(studio, lead, asked, complaint):
    studio.save(TEXT, GOUTY)
    with pytest.raises(UserError, match=complaint):
        lead.preview(**asked)
