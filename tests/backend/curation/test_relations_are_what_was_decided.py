"""However often a decision is reopened and made again, the export has the relations that were decided.

Two simulated curators may mark two illnesses, link them, and relate aspirin to them from either end.
"""

from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from backend.loop.gold import resolving
from backend.loop.gold.resolving import resolve
from backend.loop.layers import relations
from backend.loop.projects import configure
from backend.reports.quality.disagreements import dispute
from tests.backend.related_task import ASPIRIN, RelatedTask
from tests.backend.requests import FakeProject

IDS = {"gout": "D006073", "rash": "D005076"}
_PROJECT_IDS = count(1)

curators, ills = st.sampled_from([1, 2]), st.sampled_from(sorted(IDS))
lines = st.sampled_from([None, "Aspirin Association {}", "{} Association Aspirin"])


class Deciding(RuleBasedStateMachine):
    """Which spans are in the gold and in question is taken from the product, since the other sessions test that."""

    def __init__(self, client, store, gold_rule):
        super().__init__()
        self.rule = gold_rule
        self.task = RelatedTask(FakeProject(client, store, id=next(_PROJECT_IDS)), "Association")
        self.marks = {curator: {ill: ill for ill in IDS} for curator in (1, 2)}
        self.lines = {1: {}, 2: {}}
        # What each curator had related when the lead last decided, and what the lead decided.
        self.seen, self.decided, self.last = None, set(), None

    @initialize(drawn=st.tuples(*[lines] * 4), side=curators)
    def both_relate_and_the_lead_decides(self, drawn, side):
        for curator, own in ((1, drawn[:2]), (2, drawn[2:])):
            self.lines[curator] = {ill: line for ill, line in zip(IDS, own, strict=True) if line}
            self._save(curator)
        configure(self.task.project.store, self.task.project.stored, {"gold_rule": self.rule})
        self.choose(side)

    @rule(curator=curators, ill=ills, line=lines)
    def draw_or_erase(self, curator, ill, line):
        self.marks[curator].setdefault(ill, ill)
        self.lines[curator] = {i: drawn for i, drawn in (self.lines[curator] | {ill: line}).items() if drawn}
        self._save(curator)

    @rule(curator=curators, ill=ills, then=st.none() | curators)
    def remove_a_mention(self, curator, ill, then):
        self.marks[curator].pop(ill, None)
        self.lines[curator].pop(ill, None)
        self._save(curator)
        if then:
            self.export_has_each_decided_relation_once()
            self.choose(then)

    @rule(curator=curators)
    def other_curator_removes_an_end_and_the_lead_takes_this_side(self, curator):
        for ill in sorted(self.decided & self.lines[curator].keys())[:1]:
            self.remove_a_mention(3 - curator, ill, curator)

    @rule(curator=curators, ill=ills)
    def fill_in_an_id(self, curator, ill):
        self.marks[curator][ill] = f"{ill}={IDS[ill]}"
        self._save(curator)

    @rule(side=curators)
    def choose(self, side):
        [task] = resolve(self.task.project.store, self.task.project.stored)
        if not (task.disputed or task.adjudication):
            return
        page, related = dispute(task), self._related()
        gone = {row.excerpt.mention for row in page.in_question if row.excerpt} - self._exported()[0]
        asked = {ill for ill in IDS if not page.reopened or self._is_open(ill) or ill in gone & related}
        self.task.choose(side)
        self.decided = (related & self._exported()[0]) - asked | (asked & self.lines[side].keys())
        self.seen = {curator: set(own) for curator, own in self.lines.items()}

    @invariant()
    def export_has_each_decided_relation_once(self):
        marked, related = self._exported()
        assert len(related) == len(set(related)), "a relation has two lines"
        assert set(related) == self._related() & marked, "the relations are not those decided"

    def _related(self):
        votes = {ill: [ill in self.lines[curator] for curator in (self.last, 3 - self.last)] for ill in IDS}
        by_rule = {ill for ill, own in votes.items() if (own[0] if self.rule == "latest" else all(own))}
        return {ill for ill in IDS if ill in (by_rule if self._is_new(ill) else self.decided)}

    def _is_new(self, ill):
        """Whether a curator has done something that the lead has not weighed."""
        return self.seen is None or any(
            (ill in own) not in (ill in self.decided, ill in self.seen[curator])
            for curator, own in self.lines.items()
        )

    def _is_open(self, ill):
        return self._is_new(ill) and (ill in self.lines[1]) != (ill in self.lines[2])

    def _exported(self):
        [document] = self.task.project.exported()
        words = {span.id: document.text[span.start : span.end] for span in document.spans}
        ends = [words[end] for relation in document.relations for end in relation.arguments]
        return set(words.values()), [end for end in ends if end in IDS]

    def _save(self, curator):
        drawn = (line.format(ill) for ill, line in self.lines[curator].items())
        self.task.save(curator, *drawn, spans=(ASPIRIN, *self.marks[curator].values()))
        self.last = curator


def play(client, store, rule, sessions, **options):
    options |= {
        "max_examples": sessions,
        "stateful_step_count": 8,
        "suppress_health_check": list(HealthCheck),
    }
    run_state_machine_as_test(seed(0)(lambda: Deciding(client, store, rule)), settings=settings(**options))


@pytest.mark.parametrize("rule", ["latest", pytest.param("agreed", marks=pytest.mark.slow)])
def test_exported_relations_are_those_decided(client, store, rule):
    play(client, store, rule, 8)


def relation_is_not_in_question_with_its_span(patch):
    patch.setattr(relations.Relations, "stranded", lambda *_: set())


def id_that_is_filled_in_makes_a_new_relation(patch):
    patch.setattr(relations, "filled_in", lambda seen, then, *_: then)


def line_from_the_other_end_is_another(patch):
    patch.setattr(resolving, "once_each", lambda document: document)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (relation_is_not_in_question_with_its_span, "not those decided"),
        (id_that_is_filled_in_makes_a_new_relation, "not those decided"),
        (line_from_the_other_end_is_another, "two lines"),
    ],
)
def test_sessions_find_a_fault_whose_fix_is_taken_out(client, store, monkeypatch, fault, complaint):
    fault(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        play(client, store, "latest", 60, phases=[Phase.generate], report_multiple_bugs=False)
