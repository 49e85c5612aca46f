"""What a training learns of a project's relations, and how the gate weighs them."""

from dataclasses import replace
from itertools import count, islice

import pytest

import model
from backend.library.importing import import_corpus
from backend.loop import projects
from backend.loop.gold.held_out import is_held_out
from backend.loop.gold.resolving import resolve
from backend.loop.suggesters.relations import RelationStep, lines
from backend.loop.training import gate
from backend.loop.training.due import outlook
from backend.loop.training.effort import Effort
from backend.loop.training.sources import corpus_documents, linked
from backend.loop.training.training_set import training_set
from backend.reports.audit.relations import relation_doubts
from corpora import Document, Span
from corpora.document import Relation, RelationRule, text_hash
from corpora.scoring import Counts
from model.relations.family import RelationClass
from model.relations.relation_model import learn_relations
from tests.backend.lines import (
    ASPIRIN,
    ASTHMA,
    GOUT,
    HEPARIN,
    LinedTask,
    config_relating,
    pairs,
    suggest_always,
)
from tests.backend.requests import region
from tests.backend.trainings import train

DRUGS, ILLS = (
    ("Aspirin", "Heparin", "Morphine", "Caffeine"),
    ("asthma", "gout", "hypertension", "seizures", "pain"),
)


@pytest.fixture(autouse=True)
def _relations_alone(monkeypatch):
    """A training keeps its parent's network, which takes no time."""

    def train(documents, *, parent, corrections, **_):
        card = replace(parent.card, trained_on=frozenset(text_hash(d.text) for d in corrections))
        return parent.with_spans(card=card)

    monkeypatch.setattr(model, "train", train, raising=False)


def cures(number, *, held_out):
    """Texts in which the first drug treats the first illness, with those two."""

    def every():
        for n in count():
            drug, other, ill, second = DRUGS[n % 4], DRUGS[(n + 1) % 4], ILLS[n % 5], ILLS[(n + 2) % 5]
            parts = [f"{drug} relieved {ill} in ward {n}.", f"{other} was unrelated to {second}."]
            text = " ".join(parts[:: 1 if n % 3 else -1])
            if is_held_out(text_hash(text)) == held_out:
                yield text, drug, ill

    return list(islice(every(), number))


def one_correction(project, text="Aspirin caused asthma. Heparin was given for gout in ward {}."):
    return LinedTask(project, next(t for n in count() if not is_held_out(text_hash(t := text.format(n)))))


def taught(project):
    stored = project.stored
    return training_set(project.store, stored, linked(project.store, stored, ("Disease", "Chemical")))


@pytest.mark.slow
def test_update_learns_a_type_that_no_corpus_has_and_the_gate_promotes_it_for_that(project):
    project.config = config_relating("treats")
    for text, drug, ill in cures(16, held_out=False) + cures(gate.ENOUGH_HELD_OUT, held_out=True):
        task = LinedTask(project, text)
        assert task.shown() == []
        task.draw(drug, ill)
        task.save()
    outcome = train(project)
    before, after = (outcome.figures[side]["relations"] for side in ("serving", "candidate"))
    assert (outcome.outcome, before["tp"]) == ("promoted", 0)
    assert after["f1"] > 0.8
    new = LinedTask(project, "Morphine was unrelated to asthma. Heparin relieved gout in a clinic.")
    assert new.shown() == [("Heparin", "gout", "treats")]


def test_type_is_learned_and_drawn_for_a_label_that_has_no_vocabulary(project):
    project.config = config_relating("improves", labels=("Disease", "Chemical", "Outcome"))
    project.setup('{"relation": "improves=Chemical:Outcome"}')

    def marked(number):
        drug, other = DRUGS[number % 4], DRUGS[(number + 1) % 4]
        parts = [f"{drug} improved survival in ward {number}.", f"{other} was listed under sleep."]
        task = LinedTask(project, " ".join(parts[:: 1 if number % 3 else -1]))
        for words in ("survival", "sleep"):
            task.result.append(region(task.text, words, "Outcome"))
        task.draw("survival", drug)
        return task

    saved = [task.save() for task in map(marked, range(12))]
    assert list(relation_doubts(next(iter(resolve(project.store, project.stored))))) == []
    learned = learn_relations(corrections=taught(project).taught)
    step = RelationStep(learned, {"improves": "improves"}, {}, project.stored.schema.relation_rules)
    new = step.apply(replace(saved[1], relations=()))
    assert [(line.type, line.concepts) for line in lines(new)] == [("improves", (HEPARIN, "“survival”"))]


def test_model_learns_an_undirected_type_as_one_class_and_only_between_its_labels(project, suggester):
    project.config = config_relating("treats")
    project.setup('{"undirected": "treats", "relation": "treats=Chemical:Disease"}')
    for number, (text, drug, ill) in enumerate(cures(12, held_out=False)):
        task = LinedTask(project, text)
        task.draw(*(drug, ill)[:: 1 if number % 2 else -1])
        task.draw(*(other for other in DRUGS if other in text), "treats")
        task.save()
    learned = learn_relations(corrections=taught(project).taught)
    [family] = learned.families
    assert family.classes == (RelationClass("treats", False, (("Chemical", "Disease"),)),)
    [document] = suggester.pipeline(project.stored).suggest(
        [Document("Morphine was unrelated to asthma. Heparin relieved gout in a clinic.")]
    )
    step = RelationStep(learned, {"treats": "treats"}, {}, project.stored.schema.relation_rules)
    assert pairs(step.apply(document)) == {("treats", GOUT, HEPARIN)}
    assert [(p.first, p.second) for p in step.rank(document, 0.5)] == [(HEPARIN, GOUT)]
    other = replace(step, rules={"treats": RelationRule(joins=(("Disease", "Disease"),))})
    assert (other.apply(document).relations, other.rank(document, 0)) == ((), [])


@pytest.mark.slow
def test_change_of_a_line_alone_is_a_new_correction_with_something_to_learn(project, monkeypatch):
    project.config = config_relating("CID")
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA))
    task = one_correction(project)
    task.save()
    train(project)
    task.save()
    assert train(project).outcome == "not-due"
    task.erase("Aspirin", "asthma")
    task.save()
    assert outlook(project.store, project.stored).new_corrections == 1
    assert train(project).outcome != "not-due"


def test_training_gets_the_models_names_and_a_lost_pair_undecided_and_nothing_when_off(project, monkeypatch):
    project.config = config_relating("induces")
    project.setup('{"map": "induces=CID"}')
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA), ("CID", HEPARIN, GOUT))
    task = one_correction(project)
    task.remove("asthma")
    task.mark("caused", "Disease", ASTHMA)
    task.save()
    [document] = taught(project).taught
    assert pairs(document) == {("CID", HEPARIN, GOUT), ("related", ASPIRIN, ASTHMA)}
    assert document.relation_types == ("CID",)
    projects.configure(project.store, project.stored, {"relations": "off"})
    [document] = taught(project).taught
    assert (document.relations, document.relation_types) == ((), None)


@pytest.mark.parametrize(
    ("span_errors", "relation_errors", "passes"),
    [(5, 10, True), (5, 11, False), (7, 6, True), (3, 14, False)],
)
def test_gate_weighs_relations_beside_spans(span_errors, relation_errors, passes):
    serving = Effort((5, 0, 10), Counts(50, 0, 5).to_json())
    candidate = Effort((span_errors, 0, relation_errors), Counts(50, 0, span_errors).to_json())
    assert gate.is_no_worse(candidate, serving) == passes


def test_linked_corpus_teaches_only_the_projects_types_under_their_names(project, store):
    spans = (Span(0, 7, "Chemical", concepts=(ASPIRIN,)), Span(14, 18, "Disease", concepts=(GOUT,)))
    relations = tuple(Relation(name, (ASPIRIN, GOUT)) for name in ("TREATS", "Association"))
    import_corpus(store, "own", [Document("Aspirin eases gout.", id="1", spans=spans, relations=relations)])
    project.config = config_relating("treats", "CID")
    project.setup('{"corpus": "own"}')
    sources = linked(store, project.stored, ("Disease", "Chemical"))
    [document] = corpus_documents(store, sources, parent_labels=None)["own"]
    assert (pairs(document), document.relation_types) == ({("treats", ASPIRIN, GOUT)}, ("treats",))
