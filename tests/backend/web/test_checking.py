import pytest
from flask import request

from backend.loop import projects
from backend.loop.checking import sample
from backend.loop.suggesters import pipeline
from backend.reports.facts.precision import precision_report
from backend.reports.facts.project import ProjectFacts
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up, restore
from backend.store.review import fact_answers
from backend.studio.curating.curator import Curator
from backend.web.curate.sessions import Sessions
from corpora import Document
from corpora.document import Relation
from corpora.errors import UserError
from tests.backend.lines import ASPIRIN, ASTHMA
from tests.backend.tagged import Tagged

SURE, DOUBTFUL = 0.937, 0.563


def papers(numbers):
    """The even ones are right, and the model is sure of them."""
    return [
        Document(f"Aspirin {'eased' if n % 2 else 'caused'} asthma in ward {n}.", id=str(n)) for n in numbers
    ]


class Scoring:
    def suggest(self, documents, types, **_):
        scores = (SURE if "caused" in document.text else DOUBTFUL for document in documents)
        return [(Relation("CID", (ASPIRIN, ASTHMA), attributes={"score": score}),) for score in scores]


class Checker:
    """A simulated curator on the page."""

    def __init__(self, client, id):
        self._client, self._id = client, id
        self.send("post", "next")

    def send(self, method, path, **body):
        self.reply = self._client.open(
            f"/projects/1/check/{path}", method=method, json=body, headers={"Id": self._id}
        )
        assert self.reply.status_code == 200, self.reply.json
        self.turn, self.fact = self.reply.json, self.reply.json["fact"]

    def answer(self, verdict=None, *, times=1):
        seen = []
        for _ in range(times):
            seen.append(number := int(self.fact["document"]))
            said = {"number": self.fact["number"], "verdict": verdict or ("right", "wrong")[number % 2]}
            self.send("post", f"answers/{self.fact['lot']}", **said)
        return seen

    def take_back(self):
        self.send("delete", f"answers/{self.turn['last']['lot']}")


@pytest.fixture
def pool(project, suggester, monkeypatch):
    def curator(_, studio_id):
        return Curator(id := request.headers["Id"], f"Name {id}", project.stored.id, None)

    pool = Tagged(project, suggester, monkeypatch)
    monkeypatch.setattr(pipeline, "relation_model", lambda *_: Scoring())
    monkeypatch.setattr(Sessions, "curator", curator)
    monkeypatch.setattr(sample, "_BATCH", 4)
    monkeypatch.setattr(sample, "_AHEAD", 2)
    pool.tag(*papers(range(12)))
    return pool


def report(pool):
    return precision_report(pool.store, pool.project.stored)


def table(pool, **options):
    found = ProjectFacts(pool.store, pool.project.stored, pool=True, **options)
    return sorted(int(fact.document) for fact in found), " ".join([found.basis, *found.warnings])


def test_curator_sees_the_evidence_and_nothing_of_the_score(pool, client):
    checker = Checker(client, "7")
    for _ in range(2):
        fact = checker.fact
        assert [end["name"] for end in fact["ends"]] == ["Aspirin", "Asthma"]
        assert [part for part in fact["evidence"] if part[1]] == [
            ["Aspirin", "Chemical"],
            ["asthma", "Disease"],
        ]
        assert "".join(words for words, _ in fact["text"]) == papers([int(fact["document"])])[0].text
        assert not any(hint in checker.reply.text for hint in ("score", "threshold", "0.9", "0.5"))
        checker.answer()


def test_answers_give_the_precision_and_the_facts_that_reach_it(pool, client):
    with pytest.raises(UserError, match=r"not known.*/projects/1/check"):
        table(pool, precision=0.9)
    checker = Checker(client, "7")
    seen = checker.answer(times=4)
    found, told = table(pool, precision=0.9)
    assert not found and "No predicted facts are known" in told and "More answers" in told
    assert table(pool)[0] == [n for n in range(12) if n % 2 == 0 or n not in seen]

    assert (sorted(seen + checker.answer(times=8)), checker.fact) == (list(range(12)), None)
    assert [(own.threshold, own.low, own.high) for own in report(pool).estimates] == [
        (0.9, 1, 1),
        (0.5, 0.5, 0.5),
    ]
    found, told = table(pool, precision=0.9)
    assert found == list(range(0, 12, 2)) and "0.9 or more is at least 100%" in told
    page = client.get("/projects/1/facts").text
    assert "50% to 50%" in page and "Checked by Name 7 (12)" in page


def test_answers_are_taken_back_one_by_one_and_only_ones_own(pool, client):
    checker, other = Checker(client, "7"), Checker(client, "8")
    first, second = checker.answer("unsure", times=2)
    other.send("delete", f"answers/{checker.turn['last']['lot']}")
    assert report(pool).curators == {"7": 2}
    for number in (second, first):
        checker.take_back()
        assert checker.fact["document"] == str(number)
    assert (checker.turn["last"], report(pool).curators) == (None, {})


def test_two_curators_get_different_facts_and_a_contradiction_is_unsure(pool, client):
    checker, other = Checker(client, "7"), Checker(client, "8")
    assert checker.fact != other.fact
    other.fact = checker.fact
    checker.answer("right")
    other.answer("wrong")
    assert (report(pool).answers, report(pool).unsure, len(table(pool)[0])) == (1, 1, 12)


@pytest.mark.parametrize(
    "change", [lambda pool: pool.tag(again=True), lambda pool: pool.tag(*papers([12, 13]))]
)
def test_estimate_goes_with_its_tagging_but_no_fact_is_asked_twice(pool, client, change):
    checker = Checker(client, "7")
    seen = checker.answer(times=6)
    change(pool)
    assert (report(pool).estimates, report(pool).earlier) == ([], 6)
    assert "not known for the present model and pool" in client.get("/projects/1/facts").text
    with pytest.raises(UserError, match="6 answers about an earlier model or pool"):
        table(pool, precision=0.1)
    while checker.fact:
        seen += checker.answer()
    assert sorted(seen) == list(range(pool.tagging.documents))
    assert (report(pool).estimates[-1].answers, report(pool).earlier) == (len(seen), 0)


def test_half_tagged_pool_has_no_estimate(pool, client):
    checker = Checker(client, "7")
    checker.answer(times=2)
    pool.add(papers([12]))
    assert report(pool).estimates == []
    checker.answer()
    assert checker.fact is None and "Only a part" in checker.turn["obstacle"]
    assert (checker.turn["notice"], checker.turn["yours"]) == ("", 3)


def test_fact_leaves_the_sample_when_its_document_is_curated(pool, client):
    pool.work()
    checker = Checker(client, "7")
    [number] = checker.answer()
    for done in (number, checker.fact["document"]):
        pool.curate(pool.task_with(f"ward {done}."))
    checker.answer()
    assert "not stored" in checker.turn["notice"]
    assert (report(pool).answers, sum(report(pool).curators.values())) == (0, 1)


@pytest.mark.postgresql
def test_answers_are_restored_and_are_purged_with_their_project(pool, client, store, tmp_path):
    Checker(client, "7").answer(times=3)
    before, project = report(pool), pool.project.stored
    back_up(store, tmp_path / "backup")
    with Store(Settings(home=tmp_path / "new", database_url=None)) as restored:
        restore(restored, tmp_path / "backup")
        assert precision_report(restored, projects.find(restored, 1)) == before
    projects.purge(store, 1)
    with store.read() as session:
        assert (before.answers, fact_answers.every(session, project.id)) == (3, [])
