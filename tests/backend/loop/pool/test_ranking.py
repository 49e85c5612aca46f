import pytest

from backend.domain.tasks import CachedPrediction, Task
from backend.loop.pool.ranking import rank
from backend.loop.projects import configure
from corpora import Document, Span
from corpora.document import Candidate
from corpora.errors import UserError

TEXT = "gout gout rash zinc"


def span(number, label="Disease", *, id=None, score=0.8):
    """The nth word, with the probability of its best id."""
    candidates = () if id is None else (Candidate("MESH:D006073", score=id),)
    return Span(5 * number, 5 * number + 4, label, score=score, candidates=candidates)


def place(strategy, *spans, favoured=()):
    return rank(TEXT, CachedPrediction("", spans, 0.1, 0.1), strategy, favoured)


def test_unknown_concept_brings_a_document_forward():
    known, doubtful, unknown = (place("concepts", span(0, id=1), span(2, id=p)) for p in (1, 0.5, None))
    assert unknown < doubtful < known == place("entropy")


def test_repeated_term_is_one_unknown_concept():
    assert place("concepts", span(0, id=0.2), span(1, id=0.2)) == place("concepts", span(0, id=0.2))


def test_label_that_is_not_linked_has_no_unknown_concept():
    assert place("concepts", span(0, id=1), span(2, "Sign")) == place("entropy")


@pytest.mark.parametrize("strategy", ["least-confidence", "entropy", "diverse", "concepts"])
def test_doubt_about_a_favoured_label_comes_first(strategy):
    doubtful, sure = (span(3, "Chemical", score=score) for score in (0.5, 1))
    places = [place(strategy, span(0), *more, favoured=["Chemical"]) for more in ([doubtful], [sure], [])]
    assert places[0] < places[1] < places[2] == place(strategy, favoured=["Chemical"])


def test_project_puts_back_the_tasks_without_its_favoured_label(project, store, suggester):
    project.setup()
    tasks = [Task(1, Document("They had asthma."), "1"), Task(2, Document("They took aspirin."), "2")]
    before = suggester.ranks(project.stored, tasks)
    after = suggester.ranks(configure(store, project.stored, {"favour": "disease"}), tasks)
    assert after[1] == before[1]
    assert after[2] > before[2]


def test_misspelled_label_cannot_be_favoured(project, store):
    project.setup()
    with pytest.raises(UserError, match="The labels are: Disease, Chemical"):
        configure(store, project.stored, {"favour": "Diseaes"})
