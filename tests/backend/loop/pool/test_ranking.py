import pytest

from backend.domain.tasks import CachedPrediction, Task
from backend.loop.pool.ranking import rank
from backend.loop.projects import configure
from corpora import Document, Span
from corpora.errors import UserError

TEXT = "gout gout rash zinc"


def span(number, label="Disease", *, score=0.8):
    return Span(5 * number, 5 * number + 4, label, score=score)


def place(strategy, *spans, favoured=()):
    return rank(TEXT, CachedPrediction("", spans, 0.1, 0.1), strategy, favoured)


@pytest.mark.parametrize("strategy", ["least-confidence", "entropy"])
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
