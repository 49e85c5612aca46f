"""A project whose one question is whether a paper is relevant."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from backend.domain.schema import Schema
from backend.loop.memory.term_memory import TermMemory
from backend.loop.pool import shortlist
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.training import gate
from backend.loop.training.due import outlook
from backend.reports.progress.completion import completion
from backend.reports.progress.outcomes import progress
from backend.reports.progress.screening import left_to_find, screened
from backend.reports.snapshot import read_snapshot
from backend.studio.setup.templates import template
from model.training import train_choices
from tests.backend.page import Tab
from tests.backend.pools import about
from tests.backend.requests import config_with
from tests.backend.trainings import train


@pytest.fixture
def config():
    return template("screening")


def answered(verdict, id="whole"):
    return [
        {
            "id": id,
            "from_name": "screening",
            "to_name": "text",
            "type": "choices",
            "value": {"choices": [verdict]},
        }
    ]


def screen(project, documents, verdict):
    for document in documents:
        project.submit(project.add(document.text), answered(verdict))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("verdict", ["Exclude", "Unsure", "Include"], ("Include", "Exclude")),
        ("exclude", ["Yes", "No"], ("No", "Yes")),
        ("randomised", ["Yes", "No"], None),
    ],
)
def test_the_screening_choice_is_known_by_its_words(name, options, expected):
    listed = "".join(f'<Choice value="{option}"/>' for option in options)
    found = Schema(
        (), config=config_with("Gene", extra=f'<Choices name="{name}" toName="text">{listed}</Choices>')
    )
    assert (found.screening and (found.screening.relevant, found.screening.irrelevant)) == expected


def test_a_paper_that_is_not_relevant_counts_against_the_pools_subject(pool, monkeypatch):
    monkeypatch.setattr(shortlist, "_LENGTH", 10)
    monkeypatch.setattr(shortlist, "_LEAST_LENGTH", 10)
    screen(pool.project, about("gout", 4), "Relevant")
    screen(pool.project, about("rash", 12), "Not relevant")
    pool.add([*about("rash", 100, start=12), *about("gout", 10, start=4), *about("flu", 100)])
    pool.work()
    assert pool.subjects == ["gout"] * 5


@pytest.mark.postgresql
def test_screening_is_learned_orders_suggests_and_estimates(pool):
    project = pool.project
    screen(project, about("gout", 30), "Relevant")
    assert outlook(project.store, project.stored).cause
    assert "different answers" in train(project).detail
    screen(project, about("rash", 30), "Not relevant")
    assert train(project).outcome == "promoted"

    tasks = [project.add(about(subject, 1, start=50)[0].text) for subject in ("gout", "flu", "rash")]
    shown = list(map(project.predict, tasks))
    assert shown == sorted(shown, key=lambda prediction: prediction["score"])
    assert [[item["value"] for item in p["result"]] for p in shown] == [[{"choices": ["Relevant"]}], [], []]
    project.submit(tasks[0], answered("Not relevant", shown[0]["result"][0]["id"]))
    snapshot = read_snapshot(project.store, project.stored)
    assert progress(project.store, snapshot).overall.to_json()["choices"]["counts"]["changed"] == 1
    assert project.exported()[-1].answers == {"screening": "Not relevant"}

    pool.add([*about("rash", 40, start=60), *about("gout", 7, start=60)])
    found = screened(snapshot, completion(project.store, project.stored))
    assert (found.relevant, found.irrelevant, found.waiting) == (30, 31, 49)
    assert found.left == left_to_find([1] * 30 + [0] * 31, 49)
    pool.set(queue=12)
    pool.work()
    assert pool.subjects[:7] == ["gout"] * 7

    project.config = config_with("Disease")
    assert project.suggested("Aspirin-induced asthma.") == [("asthma", "Disease")]


def test_gate_refuses_a_model_that_puts_the_relevant_papers_last(starter):
    def papers(subject, verdict, start):
        found = about(subject, 6, start=start)
        return [replace(d, labels=(), answers={"screening": verdict}, choices=("screening",)) for d in found]

    def taught(relevant, other):
        learned = train_choices(
            starter, [*papers(relevant, "Relevant", 0), *papers(other, "Not relevant", 0)]
        )
        return Pipeline.of(Schema((), config=template("screening")), "v1", learned)

    right, wrong = taught("gout", "rash"), taught("rash", "gout")
    held_out = [*papers("gout", "Relevant", 50), *papers("rash", "Not relevant", 50)]
    judged = partial(gate.judge, held_out=held_out, corrections=(), rulings=TermMemory())
    assert (judged(wrong, right).passed, judged(right, wrong).passed) == (True, False)
    assert "first in 0% of 36 pairs, against 100%" in judged(right, wrong).reason


def test_the_page_saves_a_verdict_with_no_mentions(pool, suggester):
    tab = Tab(suggester, pool.studio, pool.studio.add("Aspirin-induced asthma."))
    assert (tab.mentions, tab.answers) == ([], {})
    tab.answers = {"screening": ["Relevant"]}
    tab.submit()
    assert pool.project.exported()[0].answers == {"screening": "Relevant"}


@pytest.mark.parametrize("read", [200, 600])
def test_the_estimate_is_near_the_truth_for_a_noisy_ranking(read):
    relevant = np.arange(3000) < 150
    in_order = relevant[np.argsort(-np.random.default_rng(0).normal(1.8 * relevant))]
    assert left_to_find(in_order[:read], 3000 - read) == pytest.approx(in_order[read:].sum(), rel=0.4)
