from dataclasses import replace

import pytest

from backend.domain.provenance import UNLISTED, UNRESOLVED
from backend.loop.versions.models import Models
from backend.reports.audit import SecondOpinion, audit, find_mistakes
from backend.reports.snapshot import read_snapshot
from benchmarks.accuracy.audit import ALL, corrupt, hits
from corpora import Document, Span, catalogue
from corpora.document import text_hash

LABELS = ("Disease", "Chemical")
TEXT = "She has lung cancer today."


def document(words=None, label="Disease", *, text=TEXT, labels=LABELS, **fields):
    spans = (Span(text.index(words), text.index(words) + len(words), label, **fields),) if words else ()
    return Document(text, spans=spans, labels=labels)


def findings(*documents, predicted=None):
    return find_mistakes(dict(enumerate(documents)), predicted or {}, term_labels=LABELS)


USUAL = document("lung cancer", concepts=("MESH:D008175",))


@pytest.mark.parametrize(
    ("usual", "odd", "kind", "words"),
    [
        (USUAL, document(), "unmarked", "lung cancer"),
        (document(), USUAL, "unusual", "lung cancer"),
        (USUAL, document("lung cancer", "Chemical"), "label", "lung cancer"),
        (USUAL, document("cancer"), "boundary", "cancer"),
        (USUAL, document("lung cancer", concepts=("MESH:D009369",)), "concept", "lung cancer"),
        (USUAL, document("lung cancer "), "shape", "lung cancer "),
        (USUAL, document("lung canc"), "shape", "lung canc"),
    ],
)
def test_the_odd_one_out_is_the_only_finding(usual, odd, kind, words):
    [found] = findings(*[usual] * 5, odd)
    assert (found.task_id, found.kinds[0], found.excerpt.mention) == (5, kind, words)


@pytest.mark.parametrize(
    "documents",
    [
        [USUAL, document("lung cancer", concepts=("D008175",)), document("lung cancer")],
        [USUAL, USUAL, document(labels=("Chemical",))],
        [USUAL, *[document("cancer", text="Any cancer.")] * 3],
        [replace(USUAL, spans=(Span(8, 19, "Disease"), Span(8, 19, "Chemical")))] * 2,
        [document("肺癌", text="患者有肺癌史")],
        [document("AS", text="He has AS."), document(text="Just as before.")],
    ],
    ids=["concept spelling", "label not annotated", "inside a longer span", "two labels", "unspaced", "case"],
)
def test_consistent_work_has_no_findings(documents):
    assert findings(*documents) == ()


def test_two_documents_that_differ_are_both_listed_and_point_at_each_other():
    assert [(f.task_id, f.other_task) for f in findings(USUAL, document())] == [(0, 1), (1, 0)]


def test_model_breaks_the_tie_and_only_a_sure_one_speaks_alone():
    sure, unsure = (document("lung cancer", score=score) for score in (0.99, 0.6))
    first, second = findings(USUAL, document(), predicted={0: sure, 1: sure})
    assert (first.task_id, set(first.kinds), second.task_id) == (1, {"model", "unmarked"}, 0)
    assert [f.kinds for f in findings(document(), document(), predicted={0: unsure, 1: sure})] == [("model",)]


def test_model_does_not_judge_a_text_that_it_trained_on(project, store):
    texts = "The patient was treated with cisplatin.", "Another patient was treated with cisplatin."
    for text in texts:
        project.annotate(text)
    models = Models(store)
    starter = models.open("starter")
    starter.card = replace(starter.card, trained_on=frozenset({text_hash(texts[0])}))
    snapshot = read_snapshot(store, project.stored)
    found = audit(store, snapshot, SecondOpinion(store, models), most_read=None)
    assert (found.read_by_model, [f.task_id for f in found.findings]) == (1, [3])
    assert audit(store, snapshot, SecondOpinion(store, models), most_read=0).findings == ()


def test_most_of_the_first_hundred_findings_are_planted_mistakes(real_data):
    documents, spoiled = corrupt(
        list(catalogue.load("bc5cdr", folder=real_data, split="dev")), ALL[:-1], seed=0
    )
    assert len(hits(find_mistakes(documents, {}, term_labels=LABELS)[:100], spoiled)) >= 80


@pytest.mark.parametrize(
    ("provenance", "said"),
    [({UNRESOLVED: ["D00650"]}, "“D00650”"), ({UNLISTED: ["MESH:D999999"]}, "may be newer")],
)
def test_doubtful_id_is_listed(provenance, said):
    [found] = findings(document("lung cancer", provenance=provenance))
    assert found.kinds == ("id",)
    assert said in found.reasons[0]


def test_label_that_was_put_back_is_listed():
    [found] = findings(document("lung cancer", provenance={"relabelled_from": "Chemical"}))
    assert (found.kinds, found.label) == (("label",), "Disease")
    assert "made this Chemical" in found.reasons[0]
