import pytest

from backend.loop import projects
from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import Verdicts, adjudicate
from backend.loop.memory.rulings import block
from backend.reports.coverage import missing_work
from corpora import Span
from corpora.errors import UserError
from tests.backend.requests import config_with, mentions, region


def call_it(project, label):
    project.config = config_with(label, "Chemical")
    project.send(project.event("PROJECT_UPDATED"))


def rename(project, *pairs):
    return projects.configure(project.store, project.stored, {"rename": pairs}).settings.renames


def labels(project):
    return [label for document in project.exported() for _, label in mentions(document)]


@pytest.fixture
def renamed(project):
    project.annotate("Zetafog again.", ("Zetafog", "Disease"))
    call_it(project, "Illness")
    project.annotate("Vrellosis again.", ("Vrellosis", "Illness"))
    return project


def test_renamed_label_is_warned_of_until_its_names_are_joined(renamed, store):
    [warning] = missing_work(store, renamed.stored)
    assert "`curaloop project set 1 --rename Disease=Illness`" in warning
    rename(renamed, "disease=illness")
    assert labels(renamed) == ["Illness", "Illness"]
    assert {document.labels for document in renamed.exported()} == {("Illness", "Chemical")}
    assert missing_work(store, renamed.stored) == []


def test_terms_and_the_models_label_follow_a_rename(renamed):
    assert renamed.suggested("They had asthma and Zetafog.") == []
    for _ in range(2):
        rename(renamed, "Disease=Illness")
        assert renamed.suggested("They had asthma and Zetafog.") == [
            ("asthma", "Illness"),
            ("Zetafog", "Illness"),
        ]
    renamed.delete(2)
    assert ("Zetafog", "Illness") not in renamed.suggested("Zetafog")


@pytest.mark.parametrize("undo", ["Disease=Disease", "none"])
def test_rename_can_be_undone(renamed, undo):
    rename(renamed, "Disease=Illness")
    assert rename(renamed, undo) == {}
    assert labels(renamed) == ["Disease", "Illness"]
    assert renamed.suggested("Zetafog") == []


def test_label_can_be_renamed_again_and_back(renamed):
    rename(renamed, "Disease=Illness")
    for old, new in (("Illness", "Malady"), ("Malady", "Disease"), ("Disease", "disease")):
        call_it(renamed, new)
        rename(renamed, f"{old}={new}")
        assert labels(renamed) == [new, new]


def test_mention_marked_under_both_names_becomes_one_span(project):
    project.annotate("Zetafog again.", ("Zetafog", "Disease"), ("Zetafog", "Chemical"))
    rename(project, "Chemical=Disease")
    assert labels(project) == ["Disease"]


@pytest.mark.parametrize(
    ("pair", "message"),
    [("Desease=Illness", "never had a label 'Desease'"), ("Disease=Ilness", "not in the label config")],
)
def test_mistyped_rename_is_refused(renamed, pair, message):
    with pytest.raises(UserError, match=message):
        rename(renamed, pair)
    assert renamed.stored.settings.renames == {}


def test_decisions_and_blocked_terms_follow_a_rename_and_its_undoing(project, store):
    text = "Gout or asthma."
    task = project.add(text)
    project.submit(task, [region(text, "Gout", "Disease")])
    project.submit(task, [], completed_by=2)
    [work] = resolve(store, project.stored)
    spans = [*work.opinions[0].document.spans, Span(8, 14, "Disease")]
    adjudicate(
        store, project.stored, task, Verdicts(spans), settles=[o.id for o in work.opinions], author="lead"
    )
    block(store, project.stored, "asthma", "Disease")
    for label, pair in (("Illness", "Disease=Illness"), ("Disease", "Disease=Disease")):
        call_it(project, label)
        rename(project, pair)
        assert labels(project) == [label, label]
        assert project.suggested("They had asthma and diabetes.") == [("diabetes", label)]
