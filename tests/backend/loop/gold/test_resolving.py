from datetime import datetime

import pytest

from backend.loop.gold.resolving import distinct_gold, resolve
from backend.loop.gold.settling import Verdicts, adjudicate
from backend.reports.publishing.export import Export
from corpora import Span
from corpora.errors import UserError
from tests.backend.requests import mentions, region

TEXT = "one two three four"


def mark(project, task, curator, words, **fields):
    return project.submit(
        task, [region(TEXT, w, "Disease") for w in words.split()], completed_by=curator, **fields
    )


def words(project, **typed):
    [document] = project.exported(**typed)
    return " ".join(mention for mention, _ in mentions(document))


@pytest.fixture
def shared(project):
    task = project.add(TEXT)
    for curator, marked in enumerate(["one two three", "one two", "one four"], 1):
        mark(project, task, curator, marked)
    return task


@pytest.mark.parametrize(
    ("rule", "kept"),
    [(None, "one four"), ("first", "one two three"), ("Majority", "one two"), ("agreed", "one")],
)
def test_rule_chooses_among_curators(project, shared, rule, kept):
    assert words(project, rule=rule) == kept


def test_export_says_when_a_rule_chose(project, shared, store):
    export = Export(store, project.stored)
    assert len(list(export.documents())) == 1
    assert export.notes() == [
        "Curators differ on 1 task(s) that nobody has settled; the rule 'latest' chose: 1."
    ]


def test_curator_with_two_annotations_has_one_vote(project, shared):
    mark(project, shared, 3, "four")
    mark(project, shared, 3, "four")
    assert words(project, rule="majority") == "one two"


def test_ground_truth_comes_before_the_rule(project, shared):
    mark(project, shared, 4, "three", ground_truth=True)
    mark(project, shared, 5, "one")
    assert words(project) == "three"


def test_decision_on_annotations_that_have_changed_is_refused(project, shared, store):
    [work] = resolve(store, project.stored)
    seen = [opinion.id for opinion in work.opinions]
    adjudicate(store, project.stored, shared, Verdicts([Span(4, 7, "Disease")]), settles=seen, author="lead")
    assert words(project) == "two"
    mark(project, shared, 4, "three")
    with pytest.raises(UserError, match="have changed"):
        adjudicate(store, project.stored, shared, Verdicts([]), settles=seen, author="lead")


@pytest.mark.postgresql
def test_gold_as_of_a_past_time(project, store):
    task = project.add(TEXT)
    annotation = mark(project, task, 1, "one")
    then = datetime.fromisoformat(project.now())
    mark(project, task, 1, "two", id=annotation)
    project.delete(annotation)
    [work] = resolve(store, project.stored, as_of=then)
    assert mentions(work.document) == [("one", "Disease")]
    assert project.exported() == []


def test_text_in_two_tasks_is_trained_on_once_and_exported_under_two_ids(project, store):
    for marked in ("one", "two"):
        mark(project, project.add({"text": TEXT, "id": "d"}), 1, marked)
    assert [mentions(work.document) for work in distinct_gold(store, project.stored).values()] == [
        [("two", "Disease")]
    ]
    assert [document.id for document in project.exported()] == ["d", "d-task3"]


def test_splits_do_not_move_as_the_project_grows(project):
    def splits():
        return {document.text: document.split for document in project.exported(splits="60/20/20")}

    for number in range(30):
        project.annotate(f"Text {number}.")
    before = splits()
    for number in range(30, 40):
        project.annotate(f"Text {number}.")
    assert before.items() < splits().items()
    assert set(before.values()) == {"train", "dev", "test"}
    assert {document.split for document in project.exported(split="dev")} == {"dev"}
