"""The lead's mends and undos among the curators' work, with the process killed in the middle of some."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from backend.loop.mending import orders
from tests.backend.curation.decided import MENTIONS, Mark, mended
from tests.backend.curation.sessions import Session, choices, fates, mentions, picks, tasks
from tests.backend.lines import ASPIRIN, ASTHMA, GOUT
from tests.backend.page import as_the_editor_saves
from tests.backend.studio.mending.lead import Killed, Lead

# What the lead asks for, and what that makes of a mark.
MENDS = (
    ({"action": "remove", "words": "asthma"}, lambda mark: None if mark.words == "asthma" else mark),
    ({"action": "remove", "words": "gout"}, lambda mark: None if mark.words == "gout" else mark),
    (
        {"action": "relabel", "words": "gout", "to_label": "Chemical", "to_concept": ASPIRIN},
        lambda mark: Mark("gout", "Chemical", ASPIRIN) if mark.span == ("gout", "Disease") else mark,
    ),
    (
        {"action": "relink", "label": "Disease", "concept": ASTHMA, "to_concept": GOUT},
        lambda mark: mark._replace(concept=GOUT) if mark.concept == ASTHMA else mark,
    ),
)
edits = st.none() | st.tuples(tasks, picks, mentions, choices)


class MendedSession(Session):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.lead = Lead(self.studio)
        # Each mend, with what it has changed: by annotation, its task, and its results and readings around that.
        self.mends = []

    @rule(which=st.integers(0, len(MENDS) - 1), edit=edits, killed=st.booleans(), fate=fates)
    def mend(self, which, edit, killed, fate):
        """A curator's `edit` comes after the preview or, if the kill has let its webhook through, after that."""
        asked, cure = MENDS[which]
        self.sync()
        previewed, changed = self.lead.preview(**asked), {}
        at_preview = self._results()
        self.mends.append((previewed, changed))
        orders.confirm(self.project.store, self.project.stored, previewed)
        if killed and fate == "delivered":
            self._run(previewed, cure, changed, fate, dies_after=1)
        before = self._results()
        if edit:
            self.edit(*edit, "delivered")
        edited = {id for id, result in self._results().items() if result != before[id]}
        untouched = {id for id in at_preview if id not in edited and id not in changed}
        written = set(changed)
        if killed and fate != "delivered":
            self._run(previewed, cure, changed, fate, dies_after=1)
        self._run(previewed, cure, changed, fate)
        assert edited.isdisjoint(changed.keys() - written), "an edit after the preview was written over"
        for task, decided in self.model.items():
            if not (decided.has_work_on_an_older_text or decided.has_marks_on_lost_words):
                for id in untouched & decided.annotations.keys():
                    one = decided.annotations[id]
                    # The earlier of a curator's two annotations counts for nothing, and may be passed over.
                    marks = filter(None, one.reading if one is self._own(task, one.curator) else ())
                    assert all(cure(mark) == mark for mark in marks), "a mention was not mended"

    @precondition(lambda self: self.mends)
    @rule(pick=picks, killed=st.booleans(), fate=fates)
    def undo(self, pick, killed, fate):
        mend, changed = self.mends.pop(pick % len(self.mends))
        expected, self.studio.fate = self._results(), fate
        self.lead.api.dies_after = 1 if killed else None
        with suppress(Killed):
            self.lead.undo(mend)
        self.lead.api.dies_after = None
        self.lead.go_on(mend)
        for id, (task, text, before, after, reading) in changed.items():
            decided = self.model[task]
            if expected.get(id) == after and decided.text == text:
                expected[id], decided.annotations[id].reading = before, reading
                self._regroup(id, before)
                if decided.decision:
                    decided.decision.mends.pop((mend.id, id), None)
        assert self._results() == expected, "undo did not restore just what nobody had edited"

    def _run(self, mend, cure, changed, fate, dies_after=None):
        before, self.studio.fate, self.lead.api.dies_after = self._results(), fate, dies_after
        with suppress(Killed):
            self.lead.go_on(mend)
        self.lead.api.dies_after, after = None, self._results()
        for task, decided in self.model.items():
            for id in [id for id in decided.annotations if before[id] != after[id]]:
                annotation = decided.annotations[id]
                changed[id] = task, decided.text, before[id], after[id], annotation.reading
                changes = [
                    (n, old, cure(old))
                    for n, old in enumerate(annotation.reading)
                    if old and cure(old) != old
                ]
                for change in changes:
                    annotation.reading = mended(annotation.reading, *change)
                if decided.decision and id in decided.decision.annotations:
                    decided.decision.mends[mend.id, id] = annotation.curator, changes
                self._regroup(id, after[id])

    def _results(self):
        return {
            a["id"]: a["result"]
            for task in self.studio.back_up()["tasks"].values()
            for a in task["annotations"]
        }

    def _regroup(self, id, result):
        """As the editor will show the annotation when it is next opened."""
        named = {
            i["id"]: (i["value"]["text"], *i["value"]["labels"]) for i in result if i["type"] == "labels"
        }
        self.regions[id] = [
            [i for i in as_the_editor_saves(result) if named[i["id"]] in ways] for ways in MENTIONS
        ]
