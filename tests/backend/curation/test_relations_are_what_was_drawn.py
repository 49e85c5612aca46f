"""Whatever a simulated curator does to the lines, and whenever they save, the export has what they decided."""

from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from backend.loop import projects
from tests.backend.lines import (
    ASPIRIN,
    ASTHMA,
    FEVER,
    GOUT,
    HEPARIN,
    LinedTask,
    config_relating,
    pairs,
    suggest_always,
)
from tests.backend.requests import FakeProject

TEXT = "Aspirin caused asthma. Heparin was given for gout."
DRUGS = {"Aspirin": ASPIRIN, "Heparin": HEPARIN}
SUGGESTED = {("Aspirin", "asthma"): ASTHMA, ("Heparin", "gout"): GOUT}
_PROJECT_IDS = count(1)

drugs, ills = st.sampled_from(sorted(DRUGS)), st.sampled_from(["asthma", "gout"])
types = st.sampled_from([(), ("CID",), ("treats",), ("CID", "treats")])
ids = st.sampled_from([(), (ASTHMA,), (GOUT,), (FEVER,), (ASTHMA, FEVER), (GOUT, FEVER)])


class Screen(RuleBasedStateMachine):
    def __init__(self, client, store):
        super().__init__()
        self.project = FakeProject(
            client, store, id=next(_PROJECT_IDS), config=config_relating("CID", "treats")
        )
        self.project.setup()
        projects.configure(store, self.project.stored, {"no_memory": "Disease"})
        self.task = LinedTask(self.project, TEXT)
        self.ids = {ill: (concept,) for (_, ill), concept in SUGGESTED.items()}
        self.lines, self.suggested = dict.fromkeys(SUGGESTED, ("CID",)), dict(SUGGESTED)
        # The types of each line that was last saved, with the one id that it was meant for, if there was one.
        self.saved, self.unseen = {ends: (("CID",), id) for ends, id in SUGGESTED.items()}, {}
        self.numbers = count()

    @rule(drug=drugs, ill=ills, types=types)
    def draw_retype_or_erase(self, drug, ill, types):
        if self.lines.pop((drug, ill), None):
            self.task.erase(drug, ill)
        if types:
            self.lines[drug, ill] = types
            self.task.draw(drug, ill, *types)

    @rule(ill=ills, ids=ids)
    def change_a_concept(self, ill, ids):
        self.ids[ill] = ids
        self.task.link(ill, *ids)

    @rule(ill=ills)
    def remove_a_mention_and_mark_it_again(self, ill):
        """Its saved lines count without being on the screen. One that was drawn since has never been sent."""
        self.task.remove(ill)
        self.task.text = self.project.data[self.task.id]["text"]
        self.task.mark(ill, "Disease", FEVER, id=f"again{next(self.numbers)}")
        self.change_a_concept(ill, self.ids[ill])
        self.lines = {ends: types for ends, types in self.lines.items() if ill not in ends}
        self.unseen |= {ends: meant for ends, meant in self.saved.items() if ill in ends}
        self.suggested = {ends: id for ends, id in self.suggested.items() if ill not in ends}

    @rule()
    def edit_the_text(self):
        data = self.project.data[self.task.id]
        data["text"] = f"Note. {data['text']}"

    @rule()
    def save(self):
        self.task.save()
        [document] = self.project.exported()
        shown = {ends: (types, self.suggested.get(ends)) for ends, types in self.lines.items()}
        related = {pair[1:] for pair in self._pairs(shown)}
        self.unseen = {
            ends: line
            for ends, line in self.unseen.items()
            if ends not in shown and related.isdisjoint(pair[1:] for pair in self._pairs({ends: line}))
        }
        self.saved = {
            ends: (types, id if len(self.ids[ends[1]]) > 1 else None)
            for ends, (types, id) in (shown | self.unseen).items()
        }
        self.unseen = {ends: self.saved[ends] for ends in self.unseen}
        drawn = self._pairs(self.saved)
        assert (pairs(document), document.relation_types) == (drawn, ("CID", "treats"))
        mentioned = {concept for ids in self.ids.values() for concept in ids}
        for _, drug, concept in self.task.lost():
            assert concept in mentioned and not any(pair[1:] == (drug, concept) for pair in drawn)

    def _pairs(self, lines):
        return {
            (type, DRUGS[drug], concept)
            for (drug, ill), (types, meant) in lines.items()
            for type in types
            for concept in [id for id in self.ids[ill] if id == meant] or self.ids[ill]
        }

    def teardown(self):
        self.save()


def test_exported_relations_are_those_drawn_and_not_erased(client, store, monkeypatch):
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA), ("CID", HEPARIN, GOUT))
    options = settings(max_examples=12, stateful_step_count=12, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Screen(client, store), settings=options)
